# Halide's own package on PyPI has the library. Its LLVM stays hidden inside it.
file(GLOB wheels ${PROJECT_SOURCE_DIR}/.venv/lib/*/site-packages/halide)
find_library(MGB_HALIDE_LIBRARY Halide REQUIRED HINTS ${wheels} PATH_SUFFIXES lib64 lib)
find_path(MGB_HALIDE_INCLUDE_DIR Halide.h REQUIRED HINTS ${wheels} PATH_SUFFIXES include)

target_sources(MgbJit PRIVATE Elements.cpp HalideBackend.cpp Translator.cpp)
target_link_libraries(MgbJit PUBLIC ${MGB_HALIDE_LIBRARY})
# Set for these files alone, so that the option rebuilds nothing else. Halide
# reports errors by exceptions.
set_source_files_properties(Elements.cpp HalideBackend.cpp Translator.cpp
  TARGET_DIRECTORY MgbJit PROPERTIES
  COMPILE_OPTIONS "-fexceptions;-isystem${MGB_HALIDE_INCLUDE_DIR}"
  SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(../Backend.cpp TARGET_DIRECTORY MgbJit PROPERTIES
  COMPILE_DEFINITIONS MGB_ENABLE_HALIDE)
