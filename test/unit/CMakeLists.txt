find_package(GTest REQUIRED)

mgb_add_tool(mgb-runtime-tests NO_MLIR NO_INSTALL
  Runtime/CallTest.cpp
  Runtime/CpuCountTest.cpp
  Runtime/OverlapTest.cpp
  Runtime/PreparedCallTest.cpp
  Runtime/RegistryTest.cpp
  Runtime/ThreadPoolTest.cpp
  ${PROJECT_SOURCE_DIR}/lib/Runtime/CpuCount.cpp
  LINK MgbRuntime GTest::gmock GTest::gtest_main)
add_test(NAME runtime COMMAND mgb-runtime-tests)
add_subdirectory(Runtime/StandIn)
add_subdirectory(TensorRT)

mgb_add_tool(mgb-jit-tests NO_INSTALL
  Jit/BackendTest.cpp
  Jit/ExternalTest.cpp
  Jit/OpenCLTest.cpp
  LINK MgbJit GTest::gtest_main)
add_test(NAME jit COMMAND mgb-jit-tests)
set_tests_properties(jit PROPERTIES TIMEOUT 120)
set_property(TEST jit PROPERTY ENVIRONMENT
  OCL_ICD_VENDORS=${PROJECT_SOURCE_DIR}/.venv/opt/pocl/etc/OpenCL/vendors
  POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache)
