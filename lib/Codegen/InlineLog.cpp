//===- InlineLog.cpp - Logarithms -----------------------------------------===//

#include "InlineMath.h"

#include "Coefficients.h"

#include <cmath>
#include <numbers>

namespace mlir::mgb {

using std::numbers::sqrt2;

InlineMath::Octaves InlineMath::splitOctavesByBits(Expr x) const {
  Type type = x.getElementType();
  int fractionBits = x.getFractionBits();
  int bias = x.getExponentBias();
  double integerUlp = std::ldexp(1, fractionBits);
  Expr isSubnormal = x < std::ldexp(1, 1 - bias);
  Expr normal = select(isSubnormal, x * integerUlp, x);

  // This addition carries into the exponent from sqrt(2) upwards.
  Expr lowest = x.constant(sqrt2 / 2).toBits();
  Expr bits = normal.toBits() + (x.constant(1).toBits() - lowest);
  Expr f = ((bits & (integerUlp - 1)) + lowest).fromBits(type) - 1;

  // Converts by the reverse of `nearestExponent`: AVX2 has no i64 conversion.
  Expr encoded = (bits >> fractionBits) | x.constant(integerUlp).toBits();
  double offset = integerUlp + bias;
  Expr k = encoded.fromBits(type) -
           select(isSubnormal, offset + fractionBits, x.constant(offset));

  Expr outsideDomain = select(x == 0, -kInfinity, x.constant(std::nan("")));
  return {f, select(x > 0, select(x < kInfinity, k, x), outsideDomain)};
}

InlineMath::Octaves InlineMath::splitOctaves(Expr x) const {
  if (!hasAvx512 || !isa<VectorType>(x.getType()))
    return splitOctavesByBits(x);
  Expr mantissa = avx512::getMantissa(x);
  Expr exponent = avx512::getExponent(x);
  Expr isHigh = mantissa >= sqrt2;
  return {select(isHigh, mantissa * 0.5, mantissa) - 1,
          select(isHigh, exponent + 1, exponent)};
}

/// log(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2 s = f - h + s h for
/// h = f^2 / 2. So the rounding of s reaches only terms of third order, which
/// this adds to `rest`.
static Expr addThirdOrder(Expr f, Expr h, Expr rest, Fma fma) {
  Expr s = f / (2 + f);
  Expr sSquared = s * s;
  Expr series = mulAdd(sSquared, polynomial(sSquared, kLogF64, fma), h, fma);
  return mulAdd(s, series, rest, fma);
}

Expr InlineMath::logOf(Octaves x) const {
  auto [f, k] = x;
  if (!f.isF64())
    return mulAdd(k, kLn2F32[0], mulAdd(f * f, polynomial(f, kLogF32), f));
  Expr h = 0.5 * f * f;
  Expr small = addThirdOrder(f, h, k * kShortLn2F64[1], fma);
  return mulAdd(k, kShortLn2F64[0], f + (small - h));
}

Expr InlineMath::log(Expr x) const { return logOf(splitOctaves(x)); }

Expr InlineMath::logOfTwice(Expr x) const {
  auto [f, k] = splitOctaves(x);
  return logOf({f, k + 1});
}

Pair InlineMath::log1pOfReduced(Expr f) const {
  if (!f.isF64())
    return {f, f * f * polynomial(f, kLogF32)};
  Expr half = f * 0.5;
  auto [high, low] = exactMulAdd(-half, f, f);
  return {high, addThirdOrder(f, half * f, low, fma)};
}

/// `value`, unless the logarithm is infinite, which pairs turn into NaN.
static Expr keepInfinite(Expr f, Expr k, Expr value) {
  return select(abs(k) == kInfinity, f + k, value);
}

/// The logarithm in the base in which e and 2 have the given logarithms.
Expr InlineMath::logInBase(Expr x, ArrayRef<double> ofE,
                           ArrayRef<double> ofTwo) const {
  auto [f, k] = splitOctaves(x);
  Pair natural = log1pOfReduced(f);
  Pair fraction = natural * constantPair(x, ofE);
  return keepInfinite(f, k,
                      addMultiple(k, constantPair(x, ofTwo), fraction).round());
}

Expr InlineMath::log2(Expr x) const {
  return logInBase(x, forType(x, kLog2eF32, kLog2eF64), {1, 0});
}

Expr InlineMath::log10(Expr x) const {
  return logInBase(x, forType(x, kLog10eF32, kLog10eF64),
                   forType(x, kLog10Of2F32, kLog10Of2F64));
}

/// Near 0, x is f itself. Elsewhere, what 1 + x loses counts in first order.
Expr InlineMath::log1p(Expr x) const {
  Pair sum = exactSum(1, x);
  auto [f, k] = splitOctaves(sum.high);
  Expr isSmall = (k == 0) & (x > -1);
  auto [high, low] = log1pOfReduced(select(isSmall, x, f));
  low = select(isSmall, low, low + sum.low / sum.high);
  Pair ln2 = constantPair(x, forType(x, kLn2F32, kLn2F64));
  return copySign(keepInfinite(f, k, addMultiple(k, ln2, {high, low}).round()),
                  x);
}

/// log(x) / 2 = atanh(s) + k ln 2 / 2, with the ten more bits that a power
/// needs. Only terms of fifth order are rounded.
Pair InlineMath::halfLog(Octaves x) const {
  auto [f, k] = x;
  Pair divisor = exactSum(2, f);
  Expr s = f / divisor.high;
  Expr reciprocal = mulAdd(s, -0.5, 0.5);
  Expr sLow = remainderOf(s, f, divisor) * reciprocal;
  Pair square = exactProduct(s, s);
  Pair cube = square * s;
  Expr z = square.high;

  ArrayRef<double> third = forType(f, kThirdF32, kThirdF64);
  auto [high, low] = exactMulAdd(cube.high, third[0], s);
  Expr slope = mulAdd(mulAdd(z, z, z), sLow, sLow);
  low = mulAdd(cube.low, third[0], low + slope);
  Expr series = polynomial(z, forType(f, kAtanhF32, kAtanhF64));
  low = mulAdd(cube.high, mulAdd(z, series, third[1]), low);

  ArrayRef<double> ln2 = forType(f, kLn2F32, kLn2F64);
  Pair sum =
      addMultiple(k, constantPair(f, {ln2[0] / 2, ln2[1] / 2}), {high, low});
  return exactSum(sum.high, sum.low);
}

} // namespace mlir::mgb
