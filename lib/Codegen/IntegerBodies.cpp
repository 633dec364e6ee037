//===- IntegerBodies.cpp - Integer operations that never trap -------------===//

#include "Bodies.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::mgb {

static Expr signedMin(Expr like) {
  return like.constant(APInt::getSignedMinValue(like.getBitWidth()));
}

static Expr asUnsigned(Expr x) {
  return {x.getBuilder(), x, /*isUnsigned=*/true};
}

/// `y`, or 1 where dividing `x` by it would trap. That gives the remainder that
/// is wanted in both cases, and the wrapped quotient of MIN / -1.
static Expr safeDivisor(Expr x, Expr y) {
  Expr traps = y == 0;
  if (!x.isUnsigned())
    traps = traps | ((x == signedMin(x)) & (y == -1));
  return select(traps, 1, y);
}

/// Whether the truncated quotient that leaves `remainder` is above the floor.
static Expr roundedUp(Expr remainder, Expr y) {
  return (remainder != 0) & ((remainder ^ y) < 0);
}

Expr emitTruncDiv(Expr x, Expr y) {
  Expr quotient = x / safeDivisor(x, y);
  return select(y == 0, 0, quotient);
}

Expr emitTruncMod(Expr x, Expr y) { return x % safeDivisor(x, y); }

Expr emitFloorDiv(Expr x, Expr y) {
  Expr quotient = emitTruncDiv(x, y);
  if (x.isUnsigned())
    return quotient;
  return select(roundedUp(emitTruncMod(x, y), y), quotient - 1, quotient);
}

Expr emitFloorMod(Expr x, Expr y) {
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
  return select(asUnsigned(count) < width, shifted, 0);
}

Expr emitShiftLeft(Expr x, Expr count) {
  return shiftOrZero(count, [&](Expr inRange) { return x << inRange; });
}

Expr emitShiftRight(Expr x, Expr count) {
  if (x.isUnsigned())
    return shiftOrZero(count, [&](Expr inRange) { return x >> inRange; });
  return x >> min(asUnsigned(count), x.getBitWidth() - 1);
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
  Expr halves = asUnsigned(x.wrap(product.getLow())) >> (width - 2);
  Expr rounded = (x.wrap(product.getHigh()) << 1) + ((halves + 1) >> 1);
  // Only MIN * MIN reaches MIN, by wrapping from MAX + 1.
  return select(rounded == signedMin(x), ~rounded, rounded);
}

} // namespace mlir::mgb
