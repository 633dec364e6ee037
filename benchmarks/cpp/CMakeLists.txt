if(TARGET MLIRExecutionEngineShared)
  mgb_add_tool(mgb-bench-linalg Timing.cpp mgb-bench-linalg.cpp
    LINK MgbPipelines MLIRExecutionEngineShared NO_INSTALL)
  set_target_properties(mgb-bench-linalg PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

mgb_add_library(MgbCallers MODULE Callers.cpp Timing.cpp
  LINK MgbCAPI NO_MLIR NO_INSTALL)
set_target_properties(MgbCallers PROPERTIES EXCLUDE_FROM_ALL ON)

# The hand-written kernels use AVX-512.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  return()
endif()

add_executable(mgb-bench EXCLUDE_FROM_ALL
  HandWritten.cpp Timing.cpp Workloads.cpp mgb-bench.cpp)
mgb_configure_target(mgb-bench)
target_link_libraries(mgb-bench PRIVATE MgbCAPI)
set_source_files_properties(HandWritten.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-mavx512f;-mprfchw")
