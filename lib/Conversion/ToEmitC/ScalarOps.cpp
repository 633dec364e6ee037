//===- ScalarOps.cpp - Arithmetic in C ------------------------------------===//

#include "ScalarOps.h"

#include "Mgb/Dialect/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;
using emitc::CmpPredicate;

namespace {

class ScalarEmitter {
public:
  ScalarEmitter(CBuilder &c, Operation *op, ValueRange operands)
      : c(c), op(op), operands(operands),
        type(getCType(op->getResult(0).getType())) {}

  Value emitConstant(Attribute value);
  Value emitIntegerOp();
  Value emitFloatOp();
  Value emitCast();
  Value emitBitcast();

private:
  Value x() const { return operands[0]; }
  Value y() const { return operands[1]; }

  template <typename OpT>
  Value onUnsigned() {
    return c.resize(c.binary<OpT>(c.asUnsigned(x()), c.asUnsigned(y())), type);
  }

  template <typename OpT>
  Value onSigned() {
    Value lhs = c.asSigned(x());
    // A literal may be a mere `int`.
    if (c.getInteger(lhs))
      lhs = emitc::CastOp::create(c, lhs.getType(), lhs);
    return c.resize(c.binary<OpT>(lhs, c.asSigned(y())), type);
  }

  /// The prelude has a `macro` that does so for the signed type of an index.
  template <typename OpT>
  Value wrapping(StringRef macro) {
    return type.isSignedInteger() ? c.evaluate(type, macro, operands)
                                  : onUnsigned<OpT>();
  }

  template <typename BitwiseOp, typename LogicalOp>
  Value bitwise() {
    return type.isInteger(1) ? c.binary<LogicalOp>(x(), y())
                             : c.resize(c.binary<BitwiseOp>(x(), y()), type);
  }

  template <typename OpT>
  Value rounded(StringRef name) {
    return mustRound() ? callIntrinsic(name) : c.binary<OpT>(x(), y());
  }

  /// No pragma stops CUDA from contracting or approximating an operator.
  bool mustRound() const {
    auto flags = cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
    return c.isCuda() &&
           !(flags && bitEnumContainsAll(flags.getValue(),
                                         arith::FastMathFlags::contract));
  }

  Value callIntrinsic(StringRef name) {
    return c.evaluate(type, (type.isF32() ? "__f" : "__d") + name + "_rn",
                      operands);
  }

  Value callMaths(StringRef name) {
    return c.evaluate(type, name + (type.isF32() ? "f" : ""), operands);
  }

  Value negate(Value condition) {
    return emitc::LogicalNotOp::create(c, condition.getType(), condition);
  }

  Value emitXor();
  Value compare(arith::CmpIPredicate predicate);
  Value compare(arith::CmpFPredicate predicate);
  Value choose(arith::CmpIPredicate takesFirst) {
    return c.select(compare(takesFirst), x(), y());
  }

  CBuilder &c;
  Operation *op;
  ValueRange operands;
  Type type;
};

} // namespace

Value ScalarEmitter::emitConstant(Attribute value) {
  if (auto number = dyn_cast<IntegerAttr>(value))
    return c.integer(type, number.getValue());
  if (auto number = dyn_cast<FloatAttr>(value))
    return c.floating(type, number.getValue());
  if (value != c.getZeroAttr(op->getResult(0).getType()))
    return {};
  return c.literal(type, cast<emitc::OpaqueType>(type).getValue() + "{}");
}

Value ScalarEmitter::compare(arith::CmpIPredicate predicate) {
  using enum arith::CmpIPredicate;
  auto withSign = [&](CmpPredicate order) {
    return c.compare(order, c.asSigned(x()), c.asSigned(y()));
  };
  auto withoutSign = [&](CmpPredicate order) {
    return c.compare(order, c.asUnsigned(x()), c.asUnsigned(y()));
  };
  switch (predicate) {
  case eq:
    return c.compare(CmpPredicate::eq, x(), y());
  case ne:
    return c.compare(CmpPredicate::ne, x(), y());
  case slt:
    return withSign(CmpPredicate::lt);
  case sle:
    return withSign(CmpPredicate::le);
  case sgt:
    return withSign(CmpPredicate::gt);
  case sge:
    return withSign(CmpPredicate::ge);
  case ult:
    return withoutSign(CmpPredicate::lt);
  case ule:
    return withoutSign(CmpPredicate::le);
  case ugt:
    return withoutSign(CmpPredicate::gt);
  case uge:
    return withoutSign(CmpPredicate::ge);
  }
  llvm_unreachable("unknown predicate");
}

Value ScalarEmitter::compare(arith::CmpFPredicate predicate) {
  using enum arith::CmpFPredicate;
  switch (predicate) {
  case AlwaysFalse:
  case AlwaysTrue:
    return c.integer(type, APInt(1, predicate == AlwaysTrue));
  case OEQ:
    return c.compare(CmpPredicate::eq, x(), y());
  case UNE:
    return c.compare(CmpPredicate::ne, x(), y());
  case OLT:
    return c.compare(CmpPredicate::lt, x(), y());
  case OLE:
    return c.compare(CmpPredicate::le, x(), y());
  case OGT:
    return c.compare(CmpPredicate::gt, x(), y());
  case OGE:
    return c.compare(CmpPredicate::ge, x(), y());
  case ONE:
    return c.binary<emitc::LogicalOrOp>(compare(OLT), compare(OGT));
  case ORD:
    return c.binary<emitc::LogicalOrOp>(compare(OLT), compare(OGE));
  case UEQ:
    return negate(compare(ONE));
  case ULT:
    return negate(compare(OGE));
  case ULE:
    return negate(compare(OGT));
  case UGT:
    return negate(compare(OLE));
  case UGE:
    return negate(compare(OLT));
  case UNO:
    return negate(compare(ORD));
  }
  llvm_unreachable("unknown predicate");
}

Value ScalarEmitter::emitXor() {
  if (!type.isInteger(1))
    return c.binary<emitc::BitwiseXorOp>(x(), y());
  std::optional<APInt> mask = c.getInteger(y());
  return mask && mask->isOne() ? negate(x())
                               : c.compare(CmpPredicate::ne, x(), y());
}

Value ScalarEmitter::emitIntegerOp() {
  using namespace arith;
  using enum CmpIPredicate;
  using namespace emitc;
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](AddIOp) { return wrapping<AddOp>("mgb_add"); })
      .Case([&](SubIOp) { return wrapping<SubOp>("mgb_sub"); })
      .Case([&](MulIOp) { return wrapping<MulOp>("mgb_mul"); })
      .Case([&](DivSIOp) { return onSigned<DivOp>(); })
      .Case([&](DivUIOp) { return onUnsigned<DivOp>(); })
      .Case([&](RemSIOp) { return onSigned<RemOp>(); })
      .Case([&](RemUIOp) { return onUnsigned<RemOp>(); })
      .Case([&](ShLIOp) { return onUnsigned<BitwiseLeftShiftOp>(); })
      .Case([&](ShRSIOp) { return onSigned<BitwiseRightShiftOp>(); })
      .Case([&](ShRUIOp) { return onUnsigned<BitwiseRightShiftOp>(); })
      .Case([&](AndIOp) { return bitwise<BitwiseAndOp, LogicalAndOp>(); })
      .Case([&](OrIOp) { return bitwise<BitwiseOrOp, LogicalOrOp>(); })
      .Case([&](XOrIOp) { return emitXor(); })
      .Case([&](MinSIOp) { return choose(slt); })
      .Case([&](MinUIOp) { return choose(ult); })
      .Case([&](MaxSIOp) { return choose(sgt); })
      .Case([&](MaxUIOp) { return choose(ugt); })
      .Case(
          [&](CmpIOp comparison) { return compare(comparison.getPredicate()); })
      .Default(Value());
}

Value ScalarEmitter::emitFloatOp() {
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::AddFOp) { return rounded<emitc::AddOp>("add"); })
      .Case([&](arith::SubFOp) { return rounded<emitc::SubOp>("sub"); })
      .Case([&](arith::MulFOp) { return rounded<emitc::MulOp>("mul"); })
      .Case([&](arith::DivFOp) { return rounded<emitc::DivOp>("div"); })
      .Case([&](arith::NegFOp) {
        return emitc::UnaryMinusOp::create(c, type, x());
      })
      .Case([&](arith::CmpFOp comparison) {
        return compare(comparison.getPredicate());
      })
      .Case([&](math::SqrtOp) {
        return c.isCuda() ? callIntrinsic("sqrt") : callMaths("sqrt");
      })
      .Case([&](arith::MaxNumFOp) { return callMaths("fmax"); })
      .Case([&](arith::MinNumFOp) { return callMaths("fmin"); })
      .Case([&](math::AbsFOp) { return callMaths("fabs"); })
      .Case([&](math::RoundEvenOp) { return callMaths("rint"); })
      .Case<math::CeilOp, math::CopySignOp, math::FloorOp, math::FmaOp,
            math::RoundOp, math::TruncOp>(
          [&](auto) { return callMaths(op->getName().stripDialect()); })
      .Default(Value());
}

Value ScalarEmitter::emitBitcast() {
  if (x().getType() == type)
    return x();
  return c.evaluate(type,
                    (isa<FloatType>(type) ? "mgb_from_bits" : "mgb_to_bits") +
                        Twine(type.getIntOrFloatBitWidth()),
                    x());
}

Value ScalarEmitter::emitCast() {
  using namespace arith;
  return TypeSwitch<Operation *, Value>(op)
      .Case<ExtSIOp, IndexCastOp, SIToFPOp>(
          [&](auto) { return c.resize(c.asSigned(x()), type); })
      .Case<ExtUIOp, IndexCastUIOp, TruncIOp, UIToFPOp>(
          [&](auto) { return c.resize(x(), type); })
      .Case<ExtFOp, FPToUIOp>([&](auto) { return c.convert(x(), type); })
      .Case([&](TruncFOp truncation) {
        return truncation.getRoundingmode() ? Value() : c.convert(x(), type);
      })
      .Case([&](FPToSIOp) {
        unsigned width = std::max(type.getIntOrFloatBitWidth(), 32U);
        return c.resize(
            c.convert(x(), c.getIntegerType(width, /*isSigned=*/true)), type);
      })
      .Default(Value());
}

Value mgb::emitScalarOp(CBuilder &c, Operation *op, ValueRange operands) {
  if (op->getNumResults() != 1)
    return {};
  ScalarEmitter emitter(c, op, operands);
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return emitter.emitConstant(constant.getValue());
  if (operands.empty() || isa<ShapedType>(op->getOperand(0).getType()))
    return {};
  if (isa<arith::SelectOp>(op))
    return c.select(operands[0], operands[1], operands[2]);
  if (isa<arith::BitcastOp>(op))
    return emitter.emitBitcast();
  if (isHalfFloat(op->getOperand(0).getType()) ||
      isHalfFloat(op->getResult(0).getType()))
    return {};
  if (isa<CastOpInterface>(op))
    return emitter.emitCast();
  return isa<FloatType>(operands[0].getType()) ? emitter.emitFloatOp()
                                               : emitter.emitIntegerOp();
}
