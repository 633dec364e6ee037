# Libraries that stand in for CUDA's and HIP's, built on the vendors' headers.

file(GLOB wheels ${PROJECT_SOURCE_DIR}/.venv/lib/*/site-packages/nvidia/cu*/include)
find_path(MGB_CUDA_INCLUDE_DIR cuda.h HINTS ${wheels})
find_path(MGB_HIP_INCLUDE_DIR hip/hip_runtime_api.h)

if(NOT MGB_CUDA_INCLUDE_DIR OR NOT MGB_HIP_INCLUDE_DIR)
  add_test(NAME drivers COMMAND ${CMAKE_COMMAND} -E echo
    "The headers of CUDA or HIP are missing: see `make devices`")
  set_tests_properties(drivers PROPERTIES SKIP_REGULAR_EXPRESSION missing)
  return()
endif()

function(mgb_add_stand_in target source name version include)
  mgb_add_library(${target} SHARED NO_MLIR NO_INSTALL ${source} Machine.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${include})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    SOVERSION ${version}
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/stand-ins)
  # Both define the controls, and each must call its own.
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
endfunction()

mgb_add_stand_in(MgbCudaStandIn Cuda.cpp cuda 1 ${MGB_CUDA_INCLUDE_DIR})
mgb_add_stand_in(MgbHipStandIn Hip.cpp amdhip64 6 ${MGB_HIP_INCLUDE_DIR})
target_compile_definitions(MgbHipStandIn PRIVATE __HIP_PLATFORM_AMD__)

mgb_add_tool(mgb-driver-tests NO_MLIR NO_INSTALL
  DriverTest.cpp
  LINK MgbRuntime GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
target_compile_definitions(mgb-driver-tests PRIVATE
  MGB_CUDA_STAND_IN="$<TARGET_FILE:MgbCudaStandIn>"
  MGB_HIP_STAND_IN="$<TARGET_FILE:MgbHipStandIn>")
add_dependencies(mgb-driver-tests MgbCudaStandIn MgbHipStandIn)
add_test(NAME drivers COMMAND mgb-driver-tests)
