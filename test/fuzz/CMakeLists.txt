# libFuzzer targets, for test/python/on_demand/fuzz.py. Other presets than asan
# never build them, and only show their sources to clang-tidy.

add_custom_target(mgb-fuzzers)

# mgb_add_fuzzer(<name> <argument>...), with the arguments of mgb_set_up_target.
function(mgb_add_fuzzer name)
  set(target mgb-fuzz-${name})
  mgb_add_tool(${target} NO_INSTALL ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  # Left to itself, clang would load libstdc++ before the sanitizer, which must be first.
  target_link_options(${target} PRIVATE -fsanitize=fuzzer -nostdlib++)
  target_link_libraries(${target} PRIVATE stdc++)
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(mgb-fuzzers ${target})
endfunction()

mgb_add_fuzzer(ir IrFuzzer.cpp LINK MgbPipelines)
mgb_add_fuzzer(npy NpyFuzzer.cpp LINK MgbRunner)
mgb_add_fuzzer(cache CacheFuzzer.cpp LINK MgbJit)
mgb_add_fuzzer(plugin NO_MLIR PluginFuzzer.cpp LINK MgbTestLayersOnCpu)
