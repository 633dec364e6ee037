//===- ElementBody.cpp - What an operator does to one element -------------===//

#include "Mgb/Codegen/ElementBody.h"

#include "Bodies.h"
#include "Expr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::mgb {

/// A bool counts as unsigned, so that false < true and true converts to 1.
static Expr makeExpr(ImplicitLocOpBuilder &b, Value value, Type elementType) {
  return {b, value,
          elementType.isUnsignedInteger() || elementType.isInteger(1)};
}

/// `y` is the second operand of a binary mode.
static Expr emitPrimitive(Mode mode, Expr x, Expr y) {
  // clang-format off
  switch (mode) {
  case Mode::NEGATE:       return -x;
  case Mode::ABS:          return abs(x);
  case Mode::ADD:          return x + y;
  case Mode::SUB:          return x - y;
  case Mode::MUL:          return x * y;
  case Mode::TRUE_DIV:     return x / y;
  case Mode::MAX:          return max(x, y);
  case Mode::MIN:          return min(x, y);

  case Mode::LT:           return x < y;
  case Mode::LEQ:          return x <= y;
  case Mode::GT:           return x > y;
  case Mode::GEQ:          return x >= y;
  case Mode::EQ:           return x == y;
  case Mode::NEQ:          return x != y;

  case Mode::NOT:          return ~x;
  case Mode::AND:          return x & y;
  case Mode::OR:           return x | y;
  case Mode::XOR:          return x ^ y;
  case Mode::SHL:          return emitShiftLeft(x, y);
  case Mode::SHR:          return emitShiftRight(x, y);
  case Mode::RMULH:        return emitRoundingMulHigh(x, y);

  case Mode::TRUNC_DIV:    return emitTruncDiv(x, y);
  case Mode::TRUNC_MOD:    return emitTruncMod(x, y);
  case Mode::FLOOR_DIVIDE: return emitFloorDivide(x, y);
  case Mode::REMAINDER:    return emitRemainder(x, y);
  case Mode::FLOOR_DIV:
    return x.isFloat() ? (x / y).apply<math::FloorOp>() : emitFloorDiv(x, y);
  case Mode::MOD:
    return x.isFloat() ? x % y : emitFloorMod(x, y);
  case Mode::POW:
    return x.isFloat() ? emitFloatPow(x, y) : emitIntegerPow(x, y);

  case Mode::CEIL:         return x.apply<math::CeilOp>();
  case Mode::FLOOR:        return x.apply<math::FloorOp>();
  case Mode::TRUNC:        return x.apply<math::TruncOp>();
  case Mode::ROUND:        return x.apply<math::RoundOp>();
  case Mode::ROUND_EVEN:   return x.apply<math::RoundEvenOp>();
  case Mode::COPYSIGN:     return copySign(x, y);
  case Mode::SIGNBIT:      return hasSignBit(x);

  case Mode::SQRT:         return sqrt(x);
  case Mode::CBRT:         return x.apply<math::CbrtOp>();
  case Mode::HYPOT:        return emitHypot(x, y);
  case Mode::EXP:          return x.apply<math::ExpOp>();
  case Mode::EXP2:         return x.apply<math::Exp2Op>();
  case Mode::EXPM1:        return x.apply<math::ExpM1Op>();
  case Mode::LOG:          return x.apply<math::LogOp>();
  case Mode::LOG2:         return x.apply<math::Log2Op>();
  case Mode::LOG10:        return x.apply<math::Log10Op>();
  case Mode::LOG1P:        return x.apply<math::Log1pOp>();

  case Mode::SIN:          return x.apply<math::SinOp>();
  case Mode::COS:          return x.apply<math::CosOp>();
  case Mode::TAN:          return x.apply<math::TanOp>();
  case Mode::ASIN:         return x.apply<math::AsinOp>();
  case Mode::ACOS:         return x.apply<math::AcosOp>();
  case Mode::ATAN:         return x.apply<math::AtanOp>();
  case Mode::ATAN2:        return x.apply<math::Atan2Op>(y);
  case Mode::SINH:         return x.apply<math::SinhOp>();
  case Mode::COSH:         return x.apply<math::CoshOp>();
  case Mode::TANH:         return x.apply<math::TanhOp>();
  case Mode::ASINH:        return x.apply<math::AsinhOp>();
  case Mode::ACOSH:        return x.apply<math::AcoshOp>();
  case Mode::ATANH:        return x.apply<math::AtanhOp>();

  case Mode::ERF:          return x.apply<math::ErfOp>();
  case Mode::ERFC:         return x.apply<math::ErfcOp>();
  case Mode::ERFINV:       return emitErfinv(x);
  case Mode::ERFCINV:      return emitErfcinv(x);

  default:                 llvm_unreachable("a composite mode has no body");
  }
  // clang-format on
}

Value emitElemwise(ImplicitLocOpBuilder &b, Mode mode, Type elementType,
                   ValueRange operands) {
  if (mode == Mode::SELECT)
    return arith::SelectOp::create(b, operands[0], operands[1], operands[2]);

  auto widened = llvm::map_to_vector<2>(operands, [&](Value operand) {
    return widenNarrowFloat(makeExpr(b, operand, elementType));
  });
  Expr result = emitPrimitive(mode, widened.front(), widened.back());
  return result.isFloat() ? convertFloat(result, elementType) : result;
}

static Expr castInteger(Expr x, Type to) {
  unsigned width = to.getIntOrFloatBitWidth();
  if (isa<FloatType>(to)) {
    Type wide = width < 32 ? x.getBuilder().getF32Type() : to;
    return convertFloat(x.toFloat(wide), to);
  }
  Type signless = x.getBuilder().getIntegerType(width);
  if (width == x.getBitWidth())
    return x;
  if (width < x.getBitWidth())
    return x.convert<arith::TruncIOp>(signless);
  return x.isUnsigned() ? x.convert<arith::ExtUIOp>(signless)
                        : x.convert<arith::ExtSIOp>(signless);
}

Value emitCast(ImplicitLocOpBuilder &b, Value value, Type from, Type to) {
  if (from == to)
    return value;
  Expr x = makeExpr(b, value, from);
  if (to.isInteger(1))
    return widenNarrowFloat(x) != 0;
  if (!x.isFloat())
    return castInteger(x, to);
  if (auto integerType = dyn_cast<IntegerType>(to))
    return emitSaturatingCast(widenNarrowFloat(x), integerType);
  return convertFloat(x, to);
}

Value emitConstant(ImplicitLocOpBuilder &b, TypedAttr value, Type like) {
  if (auto integer = dyn_cast<IntegerAttr>(value)) {
    APInt bits = integer.getValue();
    value = b.getIntegerAttr(b.getIntegerType(bits.getBitWidth()), bits);
  }
  if (auto vectorType = dyn_cast<VectorType>(like))
    value = SplatElementsAttr::get(vectorType.clone(value.getType()),
                                   Attribute(value));
  return arith::ConstantOp::create(b, value);
}

} // namespace mlir::mgb
