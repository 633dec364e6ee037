# What MGB_SANITIZER adds to each target. MLIR and LLVM stay as they were built.

set(MGB_SANITIZER "" CACHE STRING "Instrument mgb with clang's: address or thread")

# The code that threads share. A pass has its context to itself.
set(mgb_threaded_targets
  "^(Mgb(Runtime|Jit|CAPI|.*StandIn|PrecompiledForThreads)|_core|mgb-.*-tests)$")
set(mgb_threaded_sources_MgbCodegen Builtins.cpp LibraryTable.cpp)
set(mgb_threaded_sources_MgbDialect Target.cpp)

if(MGB_SANITIZER STREQUAL "address")
  set(mgb_sanitizer_runtime asan)
  # The check of function types reads before a callee, which for code from the
  # JIT may be unmapped.
  set(mgb_sanitizer_flags -fsanitize=address,undefined -fno-sanitize=function)
  set(mgb_sanitizer_compile_flags
    -fsanitize=fuzzer-no-link
    -fno-sanitize-recover=all
    -fsanitize-address-outline-instrumentation # Compiles faster.
    -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/SanitizerIgnoreList.txt
    -D_GLIBCXX_ASSERTIONS
    # LLVM's allocator, inlined here, would poison slabs that libMLIR's copy of
    # it then hands out without a word to the sanitizer.
    -D__asan_poison_memory_region=__asan_unpoison_memory_region)
elseif(MGB_SANITIZER STREQUAL "thread")
  set(mgb_sanitizer_runtime tsan)
  set(mgb_sanitizer_flags -fsanitize=thread)
  set(mgb_sanitizer_compile_flags -O1 -gline-tables-only)
elseif(MGB_SANITIZER)
  message(FATAL_ERROR "MGB_SANITIZER is '${MGB_SANITIZER}': expected address or thread")
endif()

# The runtime is shared, so that Python and mlir-opt can preload it.
if(MGB_SANITIZER)
  set(name libclang_rt.${mgb_sanitizer_runtime}-${CMAKE_SYSTEM_PROCESSOR}.so)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
    OUTPUT_VARIABLE MGB_SANITIZER_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  if(NOT EXISTS ${MGB_SANITIZER_LIBRARY})
    message(FATAL_ERROR "${name} is missing: run `scripts/setup.sh sanitizers`")
  endif()
  cmake_path(GET MGB_SANITIZER_LIBRARY PARENT_PATH folder)
  set(MGB_SANITIZER_LINK_FLAGS ${mgb_sanitizer_flags} -shared-libsan -Wl,-rpath,${folder})
endif()

# mgb_sanitize_target(<target>)
function(mgb_sanitize_target target)
  if(NOT MGB_SANITIZER)
    return()
  endif()
  target_link_options(${target} PRIVATE ${MGB_SANITIZER_LINK_FLAGS})
  set(flags ${mgb_sanitizer_flags} ${mgb_sanitizer_compile_flags})
  if(MGB_SANITIZER STREQUAL "address" OR target MATCHES "${mgb_threaded_targets}")
    target_compile_options(${target} PRIVATE ${flags})
  elseif(DEFINED mgb_threaded_sources_${target})
    set_source_files_properties(${mgb_threaded_sources_${target}} PROPERTIES
      COMPILE_OPTIONS "${flags}" SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()
