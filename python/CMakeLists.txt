# The package is importable from ${PROJECT_BINARY_DIR}/python.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

if(MGB_SANITIZER)
  set(keep_symbols NOSTRIP)
endif()
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${keep_symbols}
  native/Arrays.cpp
  native/Builder.cpp
  native/Compiler.cpp
  native/Device.cpp
  native/DeviceArrays.cpp
  native/Dispatcher.cpp
  native/Export.cpp
  native/External.cpp
  native/Guards.cpp
  native/Module.cpp
  native/Plan.cpp
  native/Pool.cpp
  native/Signature.cpp
  native/TorchHost.cpp
  native/Tree.cpp)
# It alone defines NumPy's API, so it must include NumPy's headers first.
set_source_files_properties(native/Module.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
mgb_configure_target(_core)
target_link_libraries(_core PRIVATE MgbCAPI MgbRuntime Python::NumPy)
install(TARGETS _core LIBRARY DESTINATION mgb COMPONENT Python EXCLUDE_FROM_ALL)

set(package ${PROJECT_BINARY_DIR}/python/mgb)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/mgb mgb/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/mgb/${entry} ${package}/${entry}
    SYMBOLIC)
endforeach()

if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/cmake/Wheel.cmake)
endif()
