# A C project that uses mgb on a machine without MLIR.
cmake_minimum_required(VERSION 3.25)
project(Square LANGUAGES C)

set(CMAKE_DISABLE_FIND_PACKAGE_MLIR ON)
find_package(Mgb 0.1 REQUIRED COMPONENTS CAPI Runtime)

add_executable(square square.c)
target_link_libraries(square PRIVATE Mgb::CAPI Mgb::Runtime)

enable_testing()
add_test(NAME square COMMAND square)
set_tests_properties(square PROPERTIES PASS_REGULAR_EXPRESSION "^f32: 1 4 9\n")
