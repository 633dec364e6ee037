//===- InlineMath.cpp - Maths functions as inline code --------------------===//

#include "InlineMath.h"

#include "Coefficients.h"
#include "Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

#include <cmath>
#include <numbers>

namespace mlir::mgb {

using std::numbers::ln2;
using std::numbers::log2e;

static bool isF64(Expr x) { return x.getElementType().isF64(); }

static int getFractionBits(Expr x) {
  return static_cast<int>(APFloat::semanticsPrecision(x.getFloatSemantics())) -
         1;
}

static int getExponentBias(Expr x) {
  return APFloat::semanticsMaxExponent(x.getFloatSemantics());
}

/// The power of two whose biased exponent is in the low bits of `bits`.
static Expr powerOfTwo(Expr bits, Expr like) {
  return (bits << getFractionBits(like)).fromBits(like.getElementType());
}

/// Unlike `min` and `max`, these are one x86 instruction. NaN passes through.
static Expr atMost(Expr x, double limit) { return select(x > limit, limit, x); }
static Expr atLeast(Expr x, double limit) {
  return select(x < limit, limit, x);
}

/// ln 2 as a sum, whose first term times any exponent is exact.
static std::pair<double, double> splitLn2(Expr like) {
  return isF64(like) ? std::pair(kLn2HighF64, kLn2LowF64)
                     : std::pair(kLn2HighF32, kLn2LowF32);
}

/// AVX-512's x * 2^n, for vectors.
static Expr emitScalef(Expr x, Expr n) {
  constexpr int kCurrentRoundingMode = 4;
  ImplicitLocOpBuilder &b = x.getBuilder();
  int64_t bits = std::clamp<int64_t>(
      llvm::PowerOf2Ceil(getLaneCount(x) * x.getBitWidth()), 128, 512);
  int64_t lanes = bits / x.getBitWidth();
  StringAttr intrinsic = b.getStringAttr(llvm::formatv(
      "llvm.x86.avx512.mask.scalef.p{0}.{1}", isF64(x) ? 'd' : 's', bits));

  return mapInPieces({x, n}, lanes, [&](ValueRange piece) {
    Value allLanes =
        arith::ConstantIntOp::create(b, -1, std::max<int64_t>(lanes, 8));
    SmallVector<Value> arguments = {piece[0], piece[1], piece[0], allLanes};
    if (bits == 512)
      arguments.push_back(
          arith::ConstantIntOp::create(b, kCurrentRoundingMode, 32));
    return x.wrap(LLVM::CallIntrinsicOp::create(b, piece[0].getType(),
                                                intrinsic, arguments)
                      .getResult(0));
  });
}

InlineMath::InlineMath(TargetAttr target)
    : fma(static_cast<Fma>(target.hasFeature("fma") ||
                           llvm::Triple(target.getTriple()).isAArch64())),
      hasScalef(target.hasFeature("avx512vl")) {}

/// Rounds x * factor by adding a number so large that its ulp is 1.
InlineMath::Exponent InlineMath::nearestExponent(Expr x, double factor) const {
  double offset = std::ldexp(1.5, getFractionBits(x)) + 2 * getExponentBias(x);
  Expr encoded = mulAdd(x, factor, offset);
  return {encoded - offset, encoded};
}

/// Rounds once, also where the result overflows or is subnormal.
Expr InlineMath::evaluate(Scaled number) const {
  auto [fraction, exponent] = number;
  if (hasScalef && isa<VectorType>(fraction.getType()))
    return emitScalef(fraction, exponent.value);
  // The power may be out of range, but each half of it is a normal number.
  Expr whole = exponent.encoded.toBits();
  Expr half = whole >> 1;
  Expr exact = fraction * powerOfTwo(half, fraction);
  return exact * powerOfTwo(whole - half, fraction);
}

/// exp(x) = exp(r) 2^n, where r = x - n ln 2 is at most ln 2 / 2 in size.
InlineMath::Scaled InlineMath::scaledExp(Expr x) const {
  // Well past overflow and underflow, yet within the range of `evaluate`.
  double limit = getExponentBias(x);
  Expr clamped = atLeast(atMost(x, limit), -limit);
  Exponent n = nearestExponent(clamped, log2e);
  auto [ln2High, ln2Low] = splitLn2(x);
  Expr rHigh = mulAdd(n.value, -ln2High, clamped);

  if (isF64(x)) {
    // The bound is 1 ulp, so the linear term must not see r's rounding.
    Expr rLow = n.value * -ln2Low;
    Expr r = rHigh + rLow;
    Expr rest = mulAdd(r * r, polynomial(r, kExpF64), rLow);
    return {1 + (rHigh + rest), n};
  }
  Expr r = mulAdd(n.value, -ln2Low, rHigh);
  // Without FMA, rounding errors use up the room for the shorter polynomial.
  Expr slope =
      fma == Fma::Yes ? polynomial(r, kExpShortF32) : polynomial(r, kExpF32);
  return {mulAdd(slope, r, 1), n};
}

Expr InlineMath::exp(Expr x) const { return evaluate(scaledExp(x)); }

Expr InlineMath::halfExp(Expr x) const {
  auto [fraction, exponent] = scaledExp(x);
  return evaluate({fraction * 0.5, exponent});
}

/// log(x 2^exponent) = log(1 + f) + k ln 2, with 1 + f in [sqrt(1/2), sqrt(2)).
Expr InlineMath::logOfScaled(Expr x, int exponent) const {
  Type type = x.getElementType();
  int fractionBits = getFractionBits(x);
  int bias = getExponentBias(x);
  double integerUlp = std::ldexp(1, fractionBits);
  Expr isSubnormal = x < std::ldexp(1, 1 - bias);
  Expr normal = select(isSubnormal, x * integerUlp, x);

  // This addition carries into the exponent from sqrt(2) upwards.
  Expr lowest = x.constant(std::numbers::sqrt2 / 2).toBits();
  Expr bits = normal.toBits() + (x.constant(1).toBits() - lowest);
  Expr f = ((bits & (integerUlp - 1)) + lowest).fromBits(type) - 1;

  // Converts by the reverse of `nearestExponent`: AVX2 has no i64 conversion.
  Expr encoded = (bits >> fractionBits) | x.constant(integerUlp).toBits();
  double offset = integerUlp + bias - exponent;
  Expr k = encoded.fromBits(type) -
           select(isSubnormal, offset + fractionBits, x.constant(offset));

  Expr finite = isF64(x) ? logF64(f, k) : logF32(f, k);
  Expr outsideDomain = select(x == 0, -kInfinity, x.constant(std::nan("")));
  return select(x > 0, select(x < kInfinity, finite, x), outsideDomain);
}

Expr InlineMath::logF32(Expr f, Expr k) const {
  return mulAdd(k, ln2, mulAdd(f * f, polynomial(f, kLogF32), f));
}

/// log(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2 s = f - h + s h for
/// h = f^2 / 2. So the rounding of s reaches only terms of third order.
Expr InlineMath::logF64(Expr f, Expr k) const {
  Expr s = f / (2 + f);
  Expr sSquared = s * s;
  Expr h = 0.5 * f * f;
  Expr series = mulAdd(sSquared, polynomial(sSquared, kLogF64), h);
  Expr small = mulAdd(s, series, k * kLn2LowF64);
  return mulAdd(k, kLn2HighF64, f + (small - h));
}

Expr InlineMath::log(Expr x) const { return logOfScaled(x, 0); }

Expr InlineMath::logOfTwice(Expr x) const { return logOfScaled(x, 1); }

/// With |x| = r + n ln 2 and t = tanh(r), exp(2 |x|) = 4^n (1 + t) / (1 - t).
/// Rounding n down gives t itself for the results that would cancel.
Expr InlineMath::tanh(Expr x) const {
  Expr a = atMost(abs(x), 10);
  // Just under ln 2 / 2, so that n is never negative.
  Exponent n = nearestExponent(a - 0.34375, log2e);
  Expr r = mulAdd(n.value, -ln2, a);
  Expr rSquared = r * r;
  Expr t = mulAdd(r * rSquared, polynomial(rSquared, kTanhF32), r);

  Expr encoded = n.encoded.toBits();
  Expr fourToN = powerOfTwo(encoded + encoded - 3 * getExponentBias(x), x);
  Expr below = 1 - t;
  Expr large = mulAdd(below / mulAdd(fourToN, 1 + t, below), -2, 1);
  return copySign(select(n.value > 0, large, t), x);
}

/// The eighth root of erfc is close to a short polynomial. Squaring it three
/// times in the form w = m (1 - erfc^(1/m)) neither cancels nor magnifies
/// errors, and the last step cannot exceed 1.
Expr InlineMath::erf(Expr x) const {
  Expr a = atMost(abs(x), 4);
  Expr w = mulAdd(a, polynomial(a, kErfF32), a);
  for (double m : {8, 4, 2})
    w = mulAdd(w * (-0.5 / m), w, w);
  return copySign(w, x);
}

/// exp(-x^2), without rounding x^2, whose error would grow a hundredfold.
InlineMath::Scaled InlineMath::scaledGaussian(Expr x) const {
  Exponent n = nearestExponent(x * x, -log2e);
  Expr whole = n.value * -kLn2HighF32;
  Expr r = [&] {
    if (fma == Fma::Yes)
      return mulAdd(n.value, -kLn2LowF32, mulAdd(-x, x, whole));
    // The upper half of the digits has an exact square.
    Expr high = (x.toBits() & -(1 << 12)).fromBits(x.getElementType());
    Expr rest = mulAdd(x - high, x + high, n.value * kLn2LowF32);
    return mulAdd(-high, high, whole) - rest;
  }();
  return {mulAdd(polynomial(r, kExpF32), r, 1), n};
}

/// erfc(a) is exp(-a^2) / (1 + 2 a) times a factor between 1 and 1.3.
Expr InlineMath::erfc(Expr x) const {
  Expr a = atMost(abs(x), 11);
  auto [gaussian, exponent] = scaledGaussian(a);
  Expr q = a / (a + 2);
  Expr numerator =
      mulAdd(gaussian * q, polynomial(q - 0.5, kErfcF32), gaussian);
  Expr tail = evaluate({numerator / mulAdd(a, 2, 1), exponent});
  return select(x < 0, 2 - tail, tail);
}

/// SLEEF's fmod fails on huge quotients. C's, which `arith.remf` calls lane by
/// lane, is exact on all, and one FMA is exact on those that fit the fraction.
Expr InlineMath::fmod(Expr x, Expr y) const {
  if (fma == Fma::No)
    return x % y;
  Expr a = abs(x);
  Expr b = abs(y);
  Expr quotient = (a / b).apply<math::TruncOp>();
  Expr rest = mulAdd(-quotient, b, a);
  // The division may have rounded up to an integer.
  Expr remainder = copySign(select(rest < 0, rest + b, rest), x);
  // A zero divisor and NaN, which masked lanes often hold, already give NaN.
  Expr isHuge = (quotient >= std::ldexp(1, getFractionBits(x))) & (b > 0);
  return selectRarely(
      isHuge | (b == kInfinity), [&] { return x % y; }, remainder);
}

} // namespace mlir::mgb
