mgb_add_library(MgbJit
  Executable.cpp
  Program.cpp
  Specialize.cpp
  LINK MgbExport MgbPipelines MgbRuntime sleef m)
# Only generated code calls the runtime and the maths libraries.
target_link_options(MgbJit INTERFACE LINKER:--no-as-needed)
