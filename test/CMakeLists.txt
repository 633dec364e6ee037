find_program(MGB_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
if(TARGET MgbPlugin)
  set(MGB_HAS_PLUGIN True)
else()
  set(MGB_HAS_PLUGIN False)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${MGB_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME package COMMAND ${CMAKE_COMMAND}
  -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
  -DBUILD_DIR=${PROJECT_BINARY_DIR}
  -DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/Package
  -DGENERATOR=${CMAKE_GENERATOR}
  -DC_COMPILER=${CMAKE_C_COMPILER}
  -DCXX_COMPILER=${CMAKE_CXX_COMPILER}
  -DMLIR_DIR=${MLIR_DIR}
  -DREADELF=${CMAKE_READELF}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/Package/Relocate.cmake)
set_tests_properties(package PROPERTIES ENVIRONMENT MGB_CACHE_DIR=)

add_subdirectory(unit)
add_subdirectory(fuzz)

# Python runs the sanitizer's library first, and never frees all that it holds.
if(MGB_SANITIZER AND MGB_BUILD_PYTHON)
  set(selection "")
  if(MGB_SANITIZER STREQUAL "thread")
    set(selection -k "thread or concurren or fork")
  endif()
  add_test(NAME python COMMAND ${PROJECT_SOURCE_DIR}/.venv/bin/pytest
    --capture=sys ${selection}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST python PROPERTY ENVIRONMENT
    LD_PRELOAD=${MGB_SANITIZER_LIBRARY}
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
    PYTHONMALLOC=malloc
    MGB_BUILD_DIR=${PROJECT_BINARY_DIR})
endif()
