//===- Lanes.h - Code that cares how many lanes a value has -----*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_LANES_H
#define MGB_LIB_CODEGEN_LANES_H

#include "Expr.h"

namespace mlir::mgb {

/// The length of a 1-D vector; 1 for a scalar.
int64_t getLaneCount(Expr x);

/// Applies `emit`, which takes and gives vectors of exactly `lanes`, to scalars
/// or vectors of any length, cutting and padding them as needed.
Expr mapInPieces(ArrayRef<Expr> operands, int64_t lanes,
                 function_ref<Expr(ValueRange)> emit);

/// `select(isRare, emitRare(), usual)`, but `emitRare`'s code runs only if some
/// lane needs it.
Expr selectRarely(Expr isRare, function_ref<Expr()> emitRare, Expr usual);

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_LANES_H
