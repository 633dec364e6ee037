//===- HostCode.h - Machine code for this process ---------------*- C++ -*-===//

#ifndef MGB_LIB_JIT_HOSTCODE_H
#define MGB_LIB_JIT_HOSTCODE_H

#include "Mgb/Jit/Backend.h"

namespace mlir::mgb {

/// Takes the host's code from `Stage::LLVMDialect` to a later stage.
/// `libraries` are modules of bitcode that define some of what it calls.
FailureOr<std::string>
lowerFromLLVMDialect(ModuleOp module, Stage stage,
                     ArrayRef<std::string> libraries = {});

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_HOSTCODE_H
