# The logic beneath the TensorRT adapter. It needs none of TensorRT's headers:
# for the adapter itself, see test/python/test_tensorrt.py.

set(source ${CMAKE_CURRENT_SOURCE_DIR}/plugins.mlir)
set(fixed ${PROJECT_SOURCE_DIR}/lib/Export/TensorRT/Project)
add_custom_command(OUTPUT project/Plugins.cpp project/kernels.o cpu.o
  COMMAND mgb-translate --mgb-to-tensorrt --output-dir=project ${source}
  COMMAND mgb-translate --mgb-to-object -o cpu.o ${source}
  DEPENDS mgb-translate ${source}
  VERBATIM)

mgb_add_library(MgbTestLayers NO_MLIR NO_INSTALL
  ${fixed}/Attributes.cpp ${fixed}/DeviceBuffer.cpp ${fixed}/Layer.cpp
  project/Plugins.cpp
  LINK MgbRuntime GTest::gmock GTest::gtest_main)
target_include_directories(MgbTestLayers PUBLIC ${fixed})

# With the CPU's code in place of the GPU's, layers give results to check.
add_library(MgbTestLayersOnCpu INTERFACE)
target_link_libraries(MgbTestLayersOnCpu INTERFACE
  ${CMAKE_CURRENT_BINARY_DIR}/cpu.o MgbTestLayers)
mgb_add_tool(mgb-layer-tests NO_MLIR NO_INSTALL
  AttributesTest.cpp LayerTest.cpp LINK MgbTestLayersOnCpu)
add_test(NAME layers COMMAND mgb-layer-tests)

if(TARGET MgbCudaStandIn)
  mgb_add_tool(mgb-device-layer-tests NO_MLIR NO_INSTALL
    DeviceTest.cpp project/kernels.o LINK MgbTestLayers MgbCudaStandIn)
  add_test(NAME device-layers COMMAND mgb-device-layer-tests)
endif()
