mgb_add_library(MgbExport
  Header.cpp
  Kernels.cpp
  LLVMIR.cpp
  Object.cpp
  Toolkit.cpp
  LINK MgbPipelines)
# Where to find ld.lld without ROCm.
set_source_files_properties(Toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS MGB_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
