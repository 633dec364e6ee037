# What clang-tidy needs beyond the default build. `make tidy` builds mgb-lint-inputs.

add_library(MgbSkipSystemHeaders MODULE SkipSystemHeaders.cpp)
mgb_configure_target(MgbSkipSystemHeaders)
# The headers are those of Debian's clang-tidy-22, wherever MLIR is from.
target_include_directories(MgbSkipSystemHeaders SYSTEM PRIVATE /usr/lib/llvm-22/include)

# generate(<output> <tool> <input> <flag>...)
function(generate output tool input)
  set(path ${PROJECT_SOURCE_DIR}/${input})
  add_custom_command(OUTPUT ${output}
    COMMAND ${tool} ${ARGN} ${path} -o ${output}
    DEPENDS ${tool} ${path}
    VERBATIM)
  target_sources(mgb-lint-inputs PRIVATE ${output})
endfunction()

add_custom_target(mgb-lint-inputs DEPENDS MgbSkipSystemHeaders)
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
set(nn mlir-tblgen examples/compiler/Nn.td ${includes})
generate(NnDialect.h.inc ${nn} -gen-dialect-decls)
generate(NnDialect.cpp.inc ${nn} -gen-dialect-defs)
generate(NnOps.h.inc ${nn} -gen-op-decls)
generate(NnOps.cpp.inc ${nn} -gen-op-defs)
generate(externals.h mgb-translate test/Tools/export-externals.mlir --mgb-to-header)
generate(layer_norm.h mgb-translate examples/layer_norm.mlir --mgb-to-header)
generate(softmax.h mgb-translate examples/softmax.mlir --mgb-to-header)

# Tests compile these files themselves. This target is never built: it only puts
# them in compile_commands.json.
set(sources
  examples/call_softmax.c
  examples/compiler/LowerToMgb.cpp
  examples/compiler/nn-opt.cpp
  test/Export/Inputs/layer_norm_main.c
  test/Package/Inputs/c-api/square.c
  test/Package/Inputs/targets/lower.c
  test/Tools/Inputs/externals.c
  test/python/on_demand/Runner.cpp
  test/python/on_demand/sweep.c)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(MgbCompiledByTests OBJECT ${sources})
mgb_configure_target(MgbCompiledByTests)
target_include_directories(MgbCompiledByTests SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR}/include)
target_link_libraries(MgbCompiledByTests PRIVATE Mgb::Upstream)
