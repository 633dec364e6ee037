//===- Bodies.h - Element bodies that take more than one op -----*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_BODIES_H
#define MGB_LIB_CODEGEN_BODIES_H

#include "Expr.h"

namespace mlir::mgb {

// Integers. Division by zero gives 0, and MIN / -1 wraps.
Expr emitTruncDiv(Expr x, Expr y);
Expr emitTruncMod(Expr x, Expr y);
Expr emitFloorDiv(Expr x, Expr y);
Expr emitFloorMod(Expr x, Expr y);
Expr emitIntegerPow(Expr base, Expr exponent);
Expr emitShiftLeft(Expr x, Expr count);
Expr emitShiftRight(Expr x, Expr count);
Expr emitRoundingMulHigh(Expr x, Expr y);

// f32 and f64.
Expr emitFloorDivide(Expr x, Expr y);
Expr emitRemainder(Expr x, Expr y);
/// Small constant exponents multiply, where that keeps the bound.
Expr emitFloatPow(Expr x, Expr y);
Expr emitHypot(Expr x, Expr y);
Expr emitErfinv(Expr x);
Expr emitErfcinv(Expr x);

/// Converts to the float `type`, rounding once.
Expr convertFloat(Expr x, Type type);

/// Extends f16 and bf16 to f32, and leaves other types alone.
Expr widenNarrowFloat(Expr x);

/// Truncates a float to the mgb-level integer `type`. Saturates; NaN gives 0.
Expr emitSaturatingCast(Expr x, IntegerType type);

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_BODIES_H
