if(TARGET MLIRExecutionEngineShared)
  mgb_add_tool(mgb-bench-linalg Timing.cpp mgb-bench-linalg.cpp
    LINK MgbPipelines MLIRExecutionEngineShared NO_INSTALL)
  set_target_properties(mgb-bench-linalg PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

set(layer_norm ${PROJECT_SOURCE_DIR}/examples/layer_norm.mlir)
add_custom_command(OUTPUT layer_norm.o layer_norm.h
  COMMAND mgb-translate --mgb-to-object ${layer_norm} -o layer_norm.o
  COMMAND mgb-translate --mgb-to-header ${layer_norm} -o layer_norm.h
  DEPENDS mgb-translate ${layer_norm}
  VERBATIM)
mgb_add_tool(mgb-bench-export Timing.cpp mgb-bench-export.cpp layer_norm.o
  LINK MgbCAPI NO_MLIR NO_INSTALL)
target_include_directories(mgb-bench-export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(mgb-bench-export PRIVATE MGB_LAYER_NORM="${layer_norm}")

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
