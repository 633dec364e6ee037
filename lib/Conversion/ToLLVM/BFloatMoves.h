//===- BFloatMoves.h - Moving bf16 as its bits ------------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TOLLVM_BFLOATMOVES_H
#define MGB_LIB_CONVERSION_TOLLVM_BFLOATMOVES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// Makes the LLVM ops that only move bf16 values move i16 instead. LLVM passes
/// a bf16 between blocks as an f32 and rounds it back, which changes NaNs and
/// subnormals, or calls a library function that may be missing.
void moveBFloatAsBits(ModuleOp module);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TOLLVM_BFLOATMOVES_H
