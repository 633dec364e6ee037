# A compiler with a dialect of its own, which leaves fusion and code to mgb.
cmake_minimum_required(VERSION 3.25)
project(Nn LANGUAGES C CXX)

set(NN_MGB_SOURCE_DIR "" CACHE PATH "Build this mgb, in place of an installed one")
enable_testing()

find_package(MLIR REQUIRED CONFIG PATHS /usr/lib/llvm-22)
if(NN_MGB_SOURCE_DIR)
  add_subdirectory(${NN_MGB_SOURCE_DIR} mgb)
else()
  find_package(Mgb 0.1 REQUIRED)
endif()

function(generate output flag)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${output}
    COMMAND mlir-tblgen ${flag} ${includes} ${PROJECT_SOURCE_DIR}/Nn.td -o ${output}
    DEPENDS Nn.td
    VERBATIM)
  target_sources(nn-opt PRIVATE ${output})
endfunction()

add_executable(nn-opt LowerToMgb.cpp nn-opt.cpp)
generate(NnDialect.h.inc -gen-dialect-decls)
generate(NnDialect.cpp.inc -gen-dialect-defs)
generate(NnOps.h.inc -gen-op-decls)
generate(NnOps.cpp.inc -gen-op-defs)
target_include_directories(nn-opt SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(nn-opt PRIVATE Mgb::Pipelines)

add_test(NAME compile
  COMMAND nn-opt ${PROJECT_SOURCE_DIR}/block.mlir --nn-compile -o block.llvm.mlir)
add_test(NAME run COMMAND mlir-runner block.llvm.mlir --entry-point-result=void
  --shared-libs=$<TARGET_FILE:mlir_runner_utils>)
set_tests_properties(compile PROPERTIES FIXTURES_SETUP compiled)
# The numbers are NumPy's.
set_tests_properties(run PROPERTIES FIXTURES_REQUIRED compiled
  PASS_REGULAR_EXPRESSION "0.77202.*1.5440.*0.14089.*1.7138.*-0.2506")
