//===- IntegerBodies.cpp - Integer operations that never trap -------------===//

#include "Bodies.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

namespace mlir::mgb {

static Expr signedMin(Expr like) {
  return like.constant(APInt::getSignedMinValue(like.getBitWidth()));
}

/// The value of `y`, if that is a constant above 0.
static std::optional<APInt> getPositiveConstant(Expr y) {
  APInt number;
  if (!matchPattern(Value(y), m_ConstantInt(&number)) ||
      (y.isUnsigned() ? number.isZero() : number.isNonPositive()))
    return std::nullopt;
  return number;
}

static std::optional<unsigned> getExactLog2(Expr y) {
  std::optional<APInt> number = getPositiveConstant(y);
  if (!number || !number->isPowerOf2())
    return std::nullopt;
  return number->logBase2();
}

/// `y`, or 1 where dividing by it could trap, which gives the remainder that is
/// wanted. It does not depend on the dividend, so that it can leave a loop.
static Expr safeDivisor(Expr y) {
  if (getPositiveConstant(y))
    return y;
  Expr mayTrap = y == 0;
  if (!y.isUnsigned())
    mayTrap = mayTrap | (y == -1);
  return select(mayTrap, 1, y);
}

/// Whether the truncated quotient that leaves `remainder` is above the floor.
static Expr roundedUp(Expr remainder, Expr y) {
  return (remainder != 0) & ((remainder ^ y) < 0);
}

Expr emitTruncDiv(Expr x, Expr y) {
  Expr quotient = x / safeDivisor(y);
  if (!x.isUnsigned())
    quotient = select(y == -1, -x, quotient);
  return select(y == 0, 0, quotient);
}

Expr emitTruncMod(Expr x, Expr y) { return x % safeDivisor(y); }

Expr emitFloorDiv(Expr x, Expr y) {
  if (std::optional<unsigned> shift = getExactLog2(y))
    return x >> *shift;
  Expr quotient = emitTruncDiv(x, y);
  if (x.isUnsigned())
    return quotient;
  return select(roundedUp(emitTruncMod(x, y), y), quotient - 1, quotient);
}

Expr emitFloorMod(Expr x, Expr y) {
  if (getExactLog2(y))
    return x & (y - 1);
  Expr remainder = emitTruncMod(x, y);
  if (x.isUnsigned())
    return remainder;
  return select(roundedUp(remainder, y), remainder + y, remainder);
}

/// Square and multiply, unrolled: it vectorises, and a constant exponent folds
/// to the products that it needs.
Expr emitIntegerPow(Expr base, Expr exponent) {
  Expr power = select((exponent & 1) != 0, base, 1);
  Expr square = base;
  for (unsigned bit = 1; bit < base.getBitWidth(); ++bit) {
    square = square * square;
    Expr mask = exponent.constant(APInt::getOneBitSet(base.getBitWidth(), bit));
    power = select((exponent & mask) != 0, power * square, power);
  }
  if (base.isUnsigned())
    return power;
  // The powers of 1 and -1 depend on the exponent's lowest bit alone.
  return select((exponent < 0) & (abs(base) != 1), 0, power);
}

/// Zero if `count` is the width or more, and otherwise `shift(count)`.
static Expr shiftOrZero(Expr count, function_ref<Expr(Expr)> shift) {
  unsigned width = count.getBitWidth();
  Expr shifted = shift(count & (width - 1));
  return select(count.asUnsigned() < width, shifted, 0);
}

Expr emitShiftLeft(Expr x, Expr count) {
  return shiftOrZero(count, [&](Expr inRange) { return x << inRange; });
}

Expr emitShiftRight(Expr x, Expr count) {
  if (x.isUnsigned())
    return shiftOrZero(count, [&](Expr inRange) { return x >> inRange; });
  return x >> min(count.asUnsigned(), x.getBitWidth() - 1);
}

Expr emitRoundingMulHigh(Expr x, Expr y) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  unsigned width = x.getBitWidth();
  if (x.isUnsigned()) {
    auto product = arith::MulUIExtendedOp::create(b, x, y);
    return x.wrap(product.getHigh()) +
           (x.wrap(product.getLow()) >> (width - 1));
  }
  auto product = arith::MulSIExtendedOp::create(b, x, y);
  Expr halves = x.wrap(product.getLow()).asUnsigned() >> (width - 2);
  Expr rounded = (x.wrap(product.getHigh()) << 1) + ((halves + 1) >> 1);
  // Only MIN * MIN reaches MIN, by wrapping from MAX + 1.
  return select(rounded == signedMin(x), ~rounded, rounded);
}

} // namespace mlir::mgb
