//===- MaskedMoves.h - Masked accesses that LLVM does badly -----*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TOLLVM_MASKEDMOVES_H
#define MGB_LIB_CONVERSION_TOLLVM_MASKEDMOVES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// Where the target has no instruction for a masked access, LLVM emits a branch
/// for each lane. This makes it one loop, through a padded copy on the stack.
///
/// It also makes a store of one known lane scalar: LLVM 22 for x86 writes too
/// many bytes there if the value has just been truncated.
void expandMaskedMoves(ModuleOp module);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TOLLVM_MASKEDMOVES_H
