//===- Pair.cpp - Floats with their rounding errors -----------------------===//

#include "Pair.h"

namespace mlir::mgb {

/// `numerator` / x within 6%, for a power of two. The bits of a float are close
/// to its logarithm, so this is one subtraction.
static Expr roughlyDivide(double numerator, Expr x) {
  Expr twoLogarithms =
      x.constant(0.95 * numerator).toBits() + x.constant(1).toBits();
  return (twoLogarithms - x.toBits()).fromBits(x.getElementType());
}

Pair exactSum(Operand x, Expr y) {
  Expr high = x + y;
  return {high, (x - high) + y};
}

Pair exactProduct(Expr x, Expr y) {
  Expr high = x * y;
  return {high, fma(x, y, -high)};
}

Pair exactMulAdd(Expr x, Operand y, Expr z) {
  Expr high = fma(x, y, z);
  return {high, fma(x, y, z - high)};
}

Pair operator*(Pair x, Expr y) {
  auto [high, low] = exactProduct(x.high, y);
  return {high, fma(x.low, y, low)};
}

Pair operator*(Pair x, Pair y) {
  auto [high, low] = x * y.high;
  return {high, fma(x.high, y.low, low)};
}

Pair constantPair(Expr like, ArrayRef<double> parts) {
  return {like.constant(parts[0]), like.constant(parts[1])};
}

Pair addMultiple(Expr count, Pair unit, Pair x) {
  Expr high = fma(count, unit.high, x.high);
  Expr lost = fma(count, unit.high, -high) + x.high;
  return {high, lost + fma(count, unit.low, x.low)};
}

Expr remainderOf(Expr quotient, Operand x, Pair y) {
  Expr negated = -quotient;
  return fma(negated, y.low, fma(negated, y.high, x));
}

Pair divide(Operand x, Pair y) {
  Expr quotient = x / y.high;
  Expr remainder = remainderOf(quotient, x, y);
  return {quotient, remainder * roughlyDivide(1, y.high)};
}

Pair squareRoot(Expr x) {
  Expr root = sqrt(x);
  Expr remainder = fma(-root, root, x);
  return {root, remainder * roughlyDivide(0.5, root)};
}

} // namespace mlir::mgb
