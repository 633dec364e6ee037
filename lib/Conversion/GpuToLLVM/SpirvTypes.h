//===- SpirvTypes.h - Types that SPIR-V handles only in part ----*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_GPUTOLLVM_SPIRVTYPES_H
#define MGB_LIB_CONVERSION_GPUTOLLVM_SPIRVTYPES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// Makes f16 and bf16 integers, and orders bools as integers. LLVM's backend
/// would end the process at either.
void fitTypesToSpirv(ModuleOp kernels);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_GPUTOLLVM_SPIRVTYPES_H
