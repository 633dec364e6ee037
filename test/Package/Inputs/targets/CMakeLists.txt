# Uses each part of the package that examples/compiler does not.
cmake_minimum_required(VERSION 3.25)
project(Targets LANGUAGES C CXX)

find_package(Mgb 0.1 REQUIRED)

add_executable(lower lower.c)
target_link_libraries(lower PRIVATE Mgb::CAPIDialect)

enable_testing()
set(arguments ${PROJECT_SOURCE_DIR}/square.mlir
  "--pass-pipeline=builtin.module(mgb-convert-to-affine)")
add_test(NAME c-api COMMAND lower)
add_test(NAME tool COMMAND Mgb::mgb-opt ${arguments})
if(TARGET Mgb::Plugin)
  add_test(NAME plugin COMMAND mlir-opt
    --load-dialect-plugin=$<TARGET_FILE:Mgb::Plugin>
    --load-pass-plugin=$<TARGET_FILE:Mgb::Plugin> ${arguments})
endif()
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES
  PASS_REGULAR_EXPRESSION "affine.for.*arith.mulf")

add_test(NAME run COMMAND Mgb::mgb-run ${PROJECT_SOURCE_DIR}/square.mlir --check)
add_test(NAME lsp COMMAND Mgb::mgb-lsp-server --version)
add_test(NAME tablegen COMMAND mlir-tblgen -gen-op-decls -o Ops.h.inc
  -I${Mgb_INCLUDE_DIR} -I${MLIR_INCLUDE_DIRS}
  ${Mgb_INCLUDE_DIR}/Mgb/Dialect/Ops.td)
