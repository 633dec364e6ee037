//===- InlineExp.cpp - Exponential and hyperbolic functions ---------------===//

#include "InlineMath.h"

#include "Coefficients.h"

#include <cmath>
#include <numbers>

namespace mlir::mgb {

using std::numbers::ln2;
using std::numbers::log2e;

/// The power of two whose biased exponent is in the low bits of `bits`.
static Expr powerOfTwo(Expr bits, Expr like) {
  return (bits << like.getFractionBits()).fromBits(like.getElementType());
}

static ArrayRef<double> getShortLn2(Expr like) {
  return forType(like, kShortLn2F32, kShortLn2F64);
}

/// Just past the overflow of exp, yet before its exponent rounds up again.
static double getExpLimit(Expr like) { return like.isF64() ? 710 : 89; }

/// Rounds x * factor by adding a number so large that its ulp is 1.
InlineMath::Exponent InlineMath::nearestExponent(Expr x, double factor) const {
  double offset =
      std::ldexp(1.5, x.getFractionBits()) + 2 * x.getExponentBias();
  Expr encoded = mulAdd(x, factor, offset);
  return {encoded - offset, encoded};
}

/// Rounds once, also where the result overflows or is subnormal.
Expr InlineMath::evaluate(Scaled number) const {
  auto [fraction, exponent] = number;
  if (hasAvx512 && isa<VectorType>(fraction.getType()))
    return avx512::scale(fraction, exponent.value);
  // The power may be out of range, but each half of it is a normal number.
  Expr whole = exponent.encoded.toBits();
  Expr half = whole >> 1;
  Expr exact = fraction * powerOfTwo(half, fraction);
  return exact * powerOfTwo(whole - half, fraction);
}

/// exp(x - n ln 2), given `rHigh`, which lacks the low part of n ln 2.
Expr InlineMath::expOfReduced(Expr rHigh, Expr n) const {
  double ln2Low = getShortLn2(n)[1];
  if (!n.isF64()) {
    Expr r = mulAdd(n, -ln2Low, rHigh);
    return mulAdd(polynomial(r, kExpF32), r, 1);
  }
  // The bound is 1 ulp, so the linear term must not see r's rounding.
  Expr rLow = n * -ln2Low;
  Expr r = rHigh + rLow;
  Expr rest = mulAdd(r * r, polynomial(r, kExpF64), rLow);
  return 1 + (rHigh + rest);
}

/// exp(x) = exp(r) 2^n, where r = x - n ln 2 is at most ln 2 / 2 in size.
InlineMath::Scaled InlineMath::scaledExp(Expr x) const {
  // Well past overflow and underflow, yet within the range of `evaluate`.
  double limit = x.getExponentBias();
  Expr clamped = atLeast(atMost(x, limit), -limit);
  Exponent n = nearestExponent(clamped, log2e);
  Expr rHigh = mulAdd(n.value, -getShortLn2(x)[0], clamped);
  if (x.isF64() || fma == Fma::No)
    return {expOfReduced(rHigh, n.value), n};
  // FMA's smaller rounding errors leave room for a shorter polynomial.
  Expr r = mulAdd(n.value, -getShortLn2(x)[1], rHigh);
  return {mulAdd(polynomial(r, kExpShortF32), r, 1), n};
}

Expr InlineMath::exp(Expr x) const { return evaluate(scaledExp(x)); }

Expr InlineMath::halfExp(Expr x) const {
  auto [fraction, exponent] = scaledExp(x);
  return evaluate({fraction * 0.5, exponent});
}

/// exp(-x^2), without rounding x^2, whose error would grow a hundredfold.
InlineMath::Scaled InlineMath::scaledGaussian(Expr x) const {
  Exponent n = nearestExponent(x * x, -log2e);
  Expr whole = n.value * -getShortLn2(x)[0];
  if (fma == Fma::Yes)
    return {expOfReduced(mulAdd(-x, x, whole), n.value), n};
  // The upper half of an f32's digits has an exact square.
  Expr high = (x.toBits() & -(1 << 12)).fromBits(x.getElementType());
  Expr rest = mulAdd(x - high, x + high, n.value * getShortLn2(x)[1]);
  Expr r = mulAdd(-high, high, whole) - rest;
  return {mulAdd(polynomial(r, kExpF32), r, 1), n};
}

Expr InlineMath::exp2(Expr x) const {
  double limit = 1.5 * x.getExponentBias();
  Expr clamped = atLeast(atMost(x, limit), -limit);
  Exponent n = nearestExponent(clamped, 1);
  Expr r = clamped - n.value;
  if (!x.isF64())
    return evaluate({mulAdd(polynomial(r, kExp2F32), r, 1), n});
  return evaluate({1 + mulAdd(r, kLn2F64[0], r * polynomial(r, kExp2F64)), n});
}

/// exp(x + xLow - n ln 2) - 1. Only terms of third order are rounded.
Pair InlineMath::expm1OfReduced(Expr x, Expr n,
                                std::optional<Expr> xLow) const {
  ArrayRef<double> parts = forType(x, kLn2F32, kLn2F64);
  Expr r = mulAdd(n, -parts[0], x);
  Expr rLow = xLow ? mulAdd(n, -parts[1], *xLow) : n * -parts[1];
  auto [high, low] = exactMulAdd(r * 0.5, r, r);
  Expr cube = r * r * r;
  low = mulAdd(cube, polynomial(r, forType(x, kExpm1F32, kExpm1F64)), low);
  return {high, mulAdd(rLow, 1 + high + low, low)};
}

/// `x.high` must be no larger in size than the exponent bias.
Expr InlineMath::exp(Pair x) const {
  Exponent n = nearestExponent(x.high, log2e);
  Pair excess = expm1OfReduced(x.high, n.value, x.low);
  auto [high, low] = exactSum(1, excess.high);
  return evaluate({high + (low + excess.low), n});
}

/// (exp(x) - 1) / 2 = s expm1(r) + (s - 1/2), where s = 2^(n - 1). Halving
/// keeps s finite from x = -40 to the limit of exp.
Pair InlineMath::halfExpm1(Expr x) const {
  Exponent n = nearestExponent(x, log2e);
  Pair excess = expm1OfReduced(x, n.value);
  Expr s = powerOfTwo(n.encoded.toBits() - (x.getExponentBias() + 1), x);
  Pair offset = exactSum(s, x.constant(-0.5));
  auto [high, low] = exactMulAdd(s, excess.high, offset.high);
  return {high, mulAdd(s, excess.low, low + offset.low)};
}

/// `value`, or x where that is tiny, since halving x may round or lose a sign.
static Expr keepTiny(Expr x, Expr value) {
  return select(abs(x) < 0x1p-60, x, value);
}

Expr InlineMath::expm1(Expr x) const {
  Expr half = halfExpm1(atLeast(atMost(x, getExpLimit(x)), -40)).round();
  return keepTiny(x, half + half);
}

/// With h = expm1(a) / 2, exp(-a) / 2 = 1/2 - h / (2 h + 1). So sinh(a) is
/// h + h / (2 h + 1), which does not cancel.
InlineResult InlineMath::sinh(Expr x) const {
  Expr a = abs(x);
  Pair rough = halfExpm1(a);
  Pair h = exactSum(rough.high, rough.low);
  Pair whole = exactSum(1, h.high + h.high);
  Pair quotient = divide(h.high, {whole.high, mulAdd(h.low, 2, whole.low)});
  Expr reciprocal = mulAdd(quotient.high, -2, 1);
  Pair sum = exactSum(h.high, quotient.high);
  Expr low = mulAdd(h.low, reciprocal, quotient.low) + h.low;
  return {keepTiny(x, copySign(sum.high + (sum.low + low), x)),
          a > getExpLimit(x) - 3};
}

/// cosh(a) = e + 1 / (4 e), where e = exp(a) / 2.
InlineResult InlineMath::cosh(Expr x) const {
  Expr a = abs(x);
  Exponent n = nearestExponent(a, log2e);
  Pair excess = expm1OfReduced(a, n.value);
  Expr s = powerOfTwo(n.encoded.toBits() - (x.getExponentBias() + 1), x);
  Pair rough = exactMulAdd(s, excess.high, s);
  Expr low = mulAdd(s, excess.low, rough.low);
  Pair e = exactSum(rough.high, low);
  Pair quotient = divide(0.25, e);
  Pair sum = exactSum(e.high, quotient.high);
  return {sum.high + (sum.low + (e.low + quotient.low)),
          a > getExpLimit(x) - 3};
}

/// With a = r + n ln 2 and t = tanh(r), exp(2 a) = 4^n (1 + t) / (1 - t).
/// Rounding n down gives t itself for the results that would cancel.
Expr InlineMath::tanhF32(Expr a) const {
  if (hasAvx512)
    return avx512::evaluate(kTanhPieces, a);
  // Just under ln 2 / 2, so that n is never negative.
  Exponent n = nearestExponent(a - 0.34375, log2e);
  Expr r = mulAdd(n.value, -ln2, a);
  Expr rSquared = r * r;
  Expr t = mulAdd(r * rSquared, polynomial(rSquared, kTanhF32), r);

  Expr encoded = n.encoded.toBits();
  Expr fourToN = powerOfTwo(encoded + encoded - 3 * a.getExponentBias(), a);
  Expr below = 1 - t;
  Expr large = mulAdd(below / mulAdd(fourToN, 1 + t, below), -2, 1);
  return select(n.value > 0, large, t);
}

/// tanh(a) = h / (h + 1), where h = expm1(2 a) / 2.
Expr InlineMath::tanhF64(Expr a) const {
  Expr h = halfExpm1(a + a).round();
  return divide(h, exactSum(1, h)).round();
}

Expr InlineMath::tanh(Expr x) const {
  Expr a = atMost(abs(x), x.isF64() ? 20 : kTanhPieces.limit);
  return copySign(x.isF64() ? tanhF64(a) : tanhF32(a), x);
}

} // namespace mlir::mgb
