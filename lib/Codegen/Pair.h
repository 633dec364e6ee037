//===- Pair.h - Floats with their rounding errors ---------------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_PAIR_H
#define MGB_LIB_CODEGEN_PAIR_H

#include "Expr.h"

namespace mlir::mgb {

/// The number `high` + `low`, where `low` is much the smaller, but may be many
/// ulps of `high`. The functions here use FMA, and give NaN for infinities.
struct Pair {
  Expr high;
  Expr low;

  Expr round() const { return high + low; }
};

/// x + y exactly, given that x is a multiple of y's ulp.
Pair exactSum(Operand x, Expr y);

/// x y exactly.
Pair exactProduct(Expr x, Expr y);

/// x y + z, given that z is 0 or outweighs the product.
Pair exactMulAdd(Expr x, Operand y, Expr z);

Pair operator*(Pair x, Expr y);
Pair operator*(Pair x, Pair y);

/// A constant of `like`'s type, from its two parts.
Pair constantPair(Expr like, ArrayRef<double> parts);

/// `count` `unit` + x, given that the product is 0 or outweighs x, and that
/// `count` has few digits.
Pair addMultiple(Expr count, Pair unit, Pair x);

/// x - `quotient` y, which says what a division lost.
Expr remainderOf(Expr quotient, Operand x, Pair y);

/// x / y and the square root of x. Divisors must be below 2^126 in f32, and
/// 2^1022 in f64. The results have some four bits more than a float.
Pair divide(Operand x, Pair y);
Pair squareRoot(Expr x);

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_PAIR_H
