//===- InlineTrig.cpp - Trigonometric functions and inverses --------------===//

#include "InlineTrig.h"

#include "Coefficients.h"

#include <cmath>
#include <numbers>

namespace mlir::mgb {

using std::numbers::inv_pi;

/// x^3 P(x^2) + `rest`, given z = x^2.
static Expr addOddSeries(Expr x, Expr z, ArrayRef<double> series,
                         Operand rest) {
  return fma(x * z, polynomial(z, series, Fma::Yes), rest);
}

/// Adding this rounds to an integer, which the sum's low bits then hold.
static double getRounder(Expr like) {
  return std::ldexp(1.5, like.getFractionBits());
}

//===----------------------------------------------------------------------===//
// Sine, cosine and tangent
//===----------------------------------------------------------------------===//

/// Up to here, the parts of pi suffice for the arguments nearest its multiples.
static double getReductionLimit(Expr like) {
  return like.isF64() ? 0x1p20 : 0x1p18;
}
static constexpr double kTanReductionLimit = 0x1p12;

/// sin(a - n pi), negated if `count` is odd. With 2 ulp to spend, f32 needs
/// only this one polynomial, whose rounding errors may pass ±1.
static Expr sinOfHalfTurns(Expr a, Expr n, Expr count) {
  Expr r = a;
  for (double part : kHalfTurnF32)
    r = fma(n, -part, r);
  Expr sine = atLeast(atMost(addOddSeries(r, r * r, kSinF32, r), 1), -1);
  return (sine.toBits() ^ (count << 31)).fromBits(a.getElementType());
}

namespace {
/// The angle `rest` + `count` pi / 2. Only the low bits of `count` are valid.
struct QuarterTurns {
  Pair rest;
  Expr count;
};
} // namespace

static QuarterTurns splitQuarterTurns(Expr a) {
  ArrayRef<double> parts = forType(a, kQuarterTurnF32, kQuarterTurnF64);
  Expr encoded = fma(a, 2 * inv_pi, getRounder(a));
  Expr n = encoded - getRounder(a);
  auto [high, low] = exactMulAdd(n, -parts[1], fma(n, -parts[0], a));
  return {{high, fma(n, -parts[2], low)}, encoded.toBits()};
}

/// The series of the cosine or of the sine, which is one term shorter.
static Expr chooseSeries(Expr isCosine, Expr z, Masks masks) {
  if (masks == Masks::No) {
    Expr ofCosine = polynomial(z, kCosF64, Fma::Yes);
    return select(isCosine, ofCosine, polynomial(z, kSinF64, Fma::Yes));
  }
  size_t term = std::size(kSinF64);
  Expr sum = select(isCosine, kCosF64[term], z.constant(0));
  while (term-- > 0)
    sum =
        fma(sum, z, select(isCosine, kCosF64[term], z.constant(kSinF64[term])));
  return sum;
}

/// The cosine of the rest is 1 + z P(z), and its sine r + (r z P(z) + rLow).
static Expr sinOf(QuarterTurns angle, Masks masks) {
  auto [r, rLow] = angle.rest;
  Expr isCosine = (angle.count & 1) != 0;
  Expr z = fma(r, r, (r + r) * rLow);
  Expr factor = select(isCosine, z, r * z);
  Expr series = chooseSeries(isCosine, z, masks);
  Expr sum = fma(factor, series, select(isCosine, 1, rLow));
  Expr value = select(isCosine, sum, r + sum);
  Expr sign = (angle.count << 62).fromBits(r.getElementType());
  return withSignFlippedBy(value, sign);
}

InlineResult emitSin(Expr x, Masks masks) {
  Expr a = abs(x);
  Expr ofSize = [&] {
    if (x.isF64())
      return sinOf(splitQuarterTurns(a), masks);
    Expr encoded = fma(a, inv_pi, getRounder(a));
    return sinOfHalfTurns(a, encoded - getRounder(a), encoded.toBits());
  }();
  return {withSignFlippedBy(ofSize, x), a > getReductionLimit(x)};
}

InlineResult emitCos(Expr x, Masks masks) {
  Expr a = abs(x);
  Expr value = [&] {
    if (x.isF64()) {
      auto [rest, count] = splitQuarterTurns(a);
      return sinOf({rest, count + 1}, masks);
    }
    Expr encoded = fma(a, inv_pi, 0.5) + getRounder(a);
    return sinOfHalfTurns(a, encoded - getRounder(a) - 0.5, encoded.toBits());
  }();
  return {value, a > getReductionLimit(x)};
}

/// After an odd number of quarter turns, the tangent is -1 / tan(r).
InlineResult emitTanF32(Expr x) {
  Expr a = abs(x);
  auto [rest, count] = splitQuarterTurns(a);
  auto [r, rLow] = rest;
  Expr z = r * r;
  Pair tangent = exactSum(r, addOddSeries(r, z, kTanF32, fma(rLow, z, rLow)));
  Expr quotient = -1 / tangent.high;
  Expr turned = fma(remainderOf(quotient, -1, tangent), -quotient, quotient);
  Expr ofSize = select((count & 1) != 0, turned, tangent.high);
  return {withSignFlippedBy(ofSize, x), a > kTanReductionLimit};
}

//===----------------------------------------------------------------------===//
// Inverses
//===----------------------------------------------------------------------===//

/// `turns` pi / 2 + `factor` `angle`, for a `factor` that is a power of two.
static Expr addQuarterTurns(Expr turns, Expr factor, Pair angle) {
  Pair quarter = constantPair(turns, forType(turns, kHalfPiF32, kHalfPiF64));
  return addMultiple(turns, quarter, {factor * angle.high, factor * angle.low})
      .round();
}

/// asin(a) for a up to 1/2. Where `isSteep`, it is acos(a) / 2 instead, which
/// is the arcsine of sqrt((1 - a) / 2).
static Pair asinOfReduced(Expr a, Expr isSteep) {
  Expr folded = fma(a, -0.5, 0.5);
  Pair root = squareRoot(folded);
  Expr s = select(isSteep, root.high, a);
  Expr z = select(isSteep, folded, a * a);
  if (!a.isF64())
    return {s, s * z * polynomial(z, kAsinF32, Fma::Yes)};
  return {s, addOddSeries(s, z, kAsinF64, select(isSteep, root.low, 0))};
}

Expr emitAsin(Expr x) {
  Expr a = abs(x);
  Expr isSteep = a > 0.5;
  Expr turns = select(isSteep, 1, a.constant(0));
  Expr factor = select(isSteep, -2, a.constant(1));
  return copySign(addQuarterTurns(turns, factor, asinOfReduced(a, isSteep)), x);
}

Expr emitAcos(Expr x) {
  Expr a = abs(x);
  Expr isSteep = a > 0.5;
  Expr sign = copySign(1, x);
  Expr turns = select(isSteep, 1 - sign, 1);
  Expr factor = sign * select(isSteep, 2, a.constant(-1));
  return addQuarterTurns(turns, factor, asinOfReduced(a, isSteep));
}

/// The angle of the point (`run`, `rise`), neither of which is negative, but
/// measured from the other side where `isBehind`.
static Expr angleOf(Expr rise, Expr run, std::optional<Expr> isBehind = {}) {
  Expr isSteep = rise > run;
  Expr shorter = select(isSteep, run, rise);
  Expr longer = select(isSteep, rise, run);
  // Near the diagonal, measure from there. The difference is then exact.
  Expr isDiagonal = shorter + shorter > longer;
  Expr numerator = select(isDiagonal, shorter - longer, shorter);
  Pair t = divide(numerator, exactSum(longer, select(isDiagonal, shorter, 0)));
  Expr z = t.high * t.high;
  Expr series = rise.isF64() ? addOddSeries(t.high, z, kAtanF64, t.low)
                             : t.high * z * polynomial(z, kAtanF32, Fma::Yes);

  Expr turns = select(isDiagonal, 0.5, select(isSteep, 1, z.constant(0)));
  Expr goesBack = isSteep;
  if (isBehind) {
    turns = select(*isBehind, 2 - turns, turns);
    goesBack = isSteep ^ *isBehind;
  }
  return addQuarterTurns(turns, select(goesBack, -1, z.constant(1)),
                         {t.high, series});
}

Expr emitAtan(Expr x) {
  return copySign(angleOf(atMost(abs(x), 0x1p60), x.constant(1)), x);
}

InlineResult emitAtan2(Expr y, Expr x) {
  Expr rise = abs(y);
  Expr reach = rise + abs(x);
  Expr run = select(reach == 0, 1, abs(x));
  // The library takes what would overflow, or underflow in f64's remainder.
  Expr isExtreme = reach > (x.isF64() ? 0x1p1020 : 0x1p126);
  if (x.isF64())
    isExtreme = isExtreme | ((rise < 0x1p-960) & (rise > 0));
  return {copySign(angleOf(rise, run, hasSignBit(x)), y), isExtreme};
}

} // namespace mlir::mgb
