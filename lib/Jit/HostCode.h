//===- HostCode.h - Machine code for this process ---------------*- C++ -*-===//

#ifndef MGB_LIB_JIT_HOSTCODE_H
#define MGB_LIB_JIT_HOSTCODE_H

#include "Mgb/Jit/Backend.h"

namespace mlir::mgb {

/// Takes the host's code from `Stage::LLVMDialect` to a later stage.
FailureOr<std::string> lowerFromLLVMDialect(ModuleOp module, Stage stage);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_HOSTCODE_H
