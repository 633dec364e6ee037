mgb_add_library(MgbExport
  Kernels.cpp
  LLVMIR.cpp
  Toolkit.cpp
  LINK MgbDialect)
# Where to find ld.lld without ROCm.
set_source_files_properties(Toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS MGB_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
