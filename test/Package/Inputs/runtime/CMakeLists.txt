# A C project that uses mgb's runtime on a machine without MLIR.
cmake_minimum_required(VERSION 3.25)
project(Deployed LANGUAGES C)

set(CMAKE_DISABLE_FIND_PACKAGE_MLIR ON)
find_package(Mgb 0.1 REQUIRED COMPONENTS Runtime)

add_executable(threads threads.c)
target_link_libraries(threads PRIVATE Mgb::Runtime)

enable_testing()
add_test(NAME runtime COMMAND threads)
set_tests_properties(runtime PROPERTIES
  ENVIRONMENT MGB_NUM_THREADS=3
  PASS_REGULAR_EXPRESSION "^3 threads")
