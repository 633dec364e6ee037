//===- FloatBodies.cpp - Float operations that have no math op ------------===//

#include "Bodies.h"
#include "Coefficients.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace mlir::mgb {

/// Whether C's `remainder` of a division by `y` has the wrong sign for NumPy.
static Expr opposesDivisor(Expr remainder, Expr y) {
  return (remainder != 0) & ((remainder < 0) ^ (y < 0));
}

Expr emitRemainder(Expr x, Expr y) {
  Expr remainder = x % y;
  return copySign(
      select(opposesDivisor(remainder, y), remainder + y, remainder), y);
}

Expr emitFloorDivide(Expr x, Expr y) {
  Expr remainder = x % y;
  Expr truncated = (x - remainder) / y;
  Expr quotient =
      select(opposesDivisor(remainder, y), truncated - 1, truncated);
  // The quotient is an integer but for rounding errors. Ties go down.
  Expr floor = quotient.apply<math::FloorOp>();
  Expr nearest = select(quotient - floor > 0.5, floor + 1, floor);
  Expr ratio = x / y;
  return select(y == 0, ratio,
                select(quotient == 0, copySign(0, ratio), nearest));
}

/// The hypotenuse of finite f64 legs.
static Expr hypotF64(Expr longer, Expr shorter) {
  // Powers of two keep the squares, and their rounding errors, in range.
  Expr scale = select(longer > 0x1p400, 0x1p-700,
                      select(longer < 0x1p-400, 0x1p700, longer.constant(1)));
  Expr x = longer * scale;
  Expr y = shorter * scale;
  Expr xSquared = x * x;
  Expr root = sqrt(mulAdd(y, y, xSquared, Fma::Yes));

  // The root may be off by more than an ulp. Take a Newton step on
  // root^2 - x^2 - y^2, with the squares' rounding errors counted in.
  Expr rootSquared = root * root;
  Expr lost = mulAdd(root, root, -rootSquared, Fma::Yes) -
              mulAdd(x, x, -xSquared, Fma::Yes);
  Expr excess = mulAdd(-y, y, rootSquared - xSquared, Fma::Yes) + lost;
  return select(root == 0, 0, root - excess / (root + root)) / scale;
}

Expr emitHypot(Expr x, Expr y) {
  Expr a = abs(x);
  Expr b = abs(y);
  Expr eitherInfinite = (a == kInfinity) | (b == kInfinity);
  if (x.isF64())
    return select(eitherInfinite, kInfinity, hypotF64(max(a, b), min(a, b)));

  // The squares of f32 values are exact in f64.
  Type f64 = x.getBuilder().getF64Type();
  Expr wideA = convertFloat(a, f64);
  Expr wideB = convertFloat(b, f64);
  Expr root = sqrt(wideA * wideA + wideB * wideB);
  return select(eitherInfinite, kInfinity,
                convertFloat(root, x.getElementType()));
}

/// erfinv(x), given also 1 - x^2, which keeps the digits that x loses near 1.
static Expr erfinvWithComplement(Expr x, Expr oneMinusSquare) {
  bool isF64 = x.isF64();
  auto evaluate = [&](Expr at, ArrayRef<double> f32, ArrayRef<double> f64) {
    return polynomial(at, isF64 ? f64 : f32, Fma::No);
  };
  Expr w = -oneMinusSquare.apply<math::LogOp>();
  Expr a = abs(x);
  Expr centre = a + a * evaluate(w - 2, kErfinvCentreF32, kErfinvCentreF64);
  Expr s = sqrt(w);
  Expr tail =
      s + evaluate(1 / sqrt(s) - 0.4375, kErfinvTailF32, kErfinvTailF64);
  return copySign(select(w < 6, centre, tail), x);
}

Expr emitErfinv(Expr x) { return erfinvWithComplement(x, (1 - x) * (1 + x)); }

Expr emitErfcinv(Expr x) { return erfinvWithComplement(1 - x, x * (2 - x)); }

Expr widenNarrowFloat(Expr x) {
  if (!x.isFloat() || x.getBitWidth() >= 32)
    return x;
  return x.convert<arith::ExtFOp>(x.getBuilder().getF32Type());
}

Expr convertFloat(Expr x, Type type) {
  if (x.getElementType() == type)
    return x;
  Expr wide = widenNarrowFloat(x);
  if (wide.getElementType() == type)
    return wide;
  return wide.getBitWidth() < type.getIntOrFloatBitWidth()
             ? wide.convert<arith::ExtFOp>(type)
             : wide.convert<arith::TruncFOp>(type);
}

Expr emitSaturatingCast(Expr x, IntegerType type) {
  unsigned width = type.getWidth();
  bool isUnsigned = type.isUnsigned();
  APInt largest =
      isUnsigned ? APInt::getMaxValue(width) : APInt::getSignedMaxValue(width);
  APFloat highest(x.getFloatSemantics());
  bool largestIsExact =
      highest.convertFromAPInt(largest, /*IsSigned=*/false,
                               APFloat::rmTowardZero) == APFloat::opOK;
  double high = highest.convertToDouble();
  double low = isUnsigned ? 0 : -std::ldexp(1, width - 1);

  // Each select is one x86 max or min instruction. The first drops NaN.
  Expr clamped = select(x > low, x, low);
  clamped = select(clamped < high, clamped, high);
  if (!isUnsigned)
    clamped = select(isNan(x), 0, clamped);

  Type signless = x.getBuilder().getIntegerType(width);
  Expr result = isUnsigned ? clamped.convert<arith::FPToUIOp>(signless)
                           : clamped.convert<arith::FPToSIOp>(signless);
  if (largestIsExact)
    return result;
  return select(x > high, result.constant(largest), result);
}

} // namespace mlir::mgb
