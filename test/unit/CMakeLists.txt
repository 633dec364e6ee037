find_package(GTest REQUIRED)

mgb_add_tool(mgb-runtime-tests NO_MLIR NO_INSTALL
  Runtime/CallTest.cpp
  Runtime/OverlapTest.cpp
  Runtime/ThreadPoolTest.cpp
  LINK MgbRuntime GTest::gtest_main)
add_test(NAME runtime COMMAND mgb-runtime-tests)
add_subdirectory(Runtime/StandIn)

mgb_add_tool(mgb-jit-tests NO_INSTALL
  Jit/BackendTest.cpp
  LINK MgbJit GTest::gtest_main)
add_test(NAME jit COMMAND mgb-jit-tests)
set_tests_properties(jit PROPERTIES TIMEOUT 120)
