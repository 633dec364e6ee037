//===- InlineTrig.h - Trigonometric functions and inverses ------*- C++ -*-===//
//
// In f32 and f64, for targets with FMA.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_CODEGEN_INLINETRIG_H
#define MGB_LIB_CODEGEN_INLINETRIG_H

#include "InlineMath.h"

namespace mlir::mgb {

/// Whether the target selects with mask registers, which is cheaper than an
/// FMA.
enum class Masks : bool { No, Yes };

InlineResult emitSin(Expr x, Masks masks);
InlineResult emitCos(Expr x, Masks masks);
InlineResult emitTanF32(Expr x);

Expr emitAsin(Expr x);
Expr emitAcos(Expr x);
Expr emitAtan(Expr x);
InlineResult emitAtan2(Expr y, Expr x);

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_INLINETRIG_H
