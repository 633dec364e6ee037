//===- Elements.cpp - Scalar ops as Halide expressions --------------------===//

#include "Elements.h"

#include "Mgb/Codegen/LibraryTable.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;
namespace hl = Halide;
using hl::Expr;

hl::Type mgb::getHalideType(Type type) {
  int bits = type.isIndex() ? 64 : int(type.getIntOrFloatBitWidth());
  return type.isF32() || type.isF64() ? hl::Float(bits) : hl::UInt(bits);
}

Expr mgb::asSigned(const Expr &x) {
  if (x.type().is_bool())
    return -hl::cast<int8_t>(x);
  return hl::reinterpret(hl::Int(x.type().bits()), x);
}

static Expr toBits(const Expr &x) {
  return hl::reinterpret(hl::UInt(x.type().bits()), x);
}

Expr mgb::fromBits(hl::Type type, const Expr &bits) {
  if (type.is_bool())
    return (bits & 1) != 0;
  return hl::reinterpret(type, hl::cast(hl::UInt(type.bits()), bits));
}

Expr mgb::callLibm(const std::string &name, ArrayRef<Expr> operands) {
  using hl::Internal::Call;
  return Call::make(operands.front().type(), name, operands.vec(),
                    Call::PureExtern);
}

static Expr compare(arith::CmpIPredicate predicate, const Expr &x,
                    const Expr &y) {
  using enum arith::CmpIPredicate;
  switch (predicate) {
  case eq:
    return x == y;
  case ne:
    return x != y;
  case slt:
    return asSigned(x) < asSigned(y);
  case ult:
    return x.type().is_bool() ? !x && y : x < y;
  case sgt:
    return compare(slt, y, x);
  case ugt:
    return compare(ult, y, x);
  default:
    return !compare(arith::invertPredicate(predicate), x, y);
  }
}

static Expr compare(arith::CmpFPredicate predicate, const Expr &x,
                    const Expr &y) {
  using enum arith::CmpFPredicate;
  switch (predicate) {
  case OEQ:
    return x == y;
  case OLT:
    return x < y;
  case OLE:
    // Halide 21's own <= holds for NaN, even under StrictFloat.
    return x < y || x == y;
  case OGT:
    return y < x;
  case OGE:
    return compare(OLE, y, x);
  case UNE:
    return !(x == y);
  default:
    return {};
  }
}

static Expr translateIntegerOp(Operation *op, const Expr &x, const Expr &y) {
  using namespace arith;
  using enum CmpIPredicate;
  auto choose = [&](CmpIPredicate takesFirst) {
    return hl::select(compare(takesFirst, x, y), x, y);
  };
  bool isBool = x.type().is_bool();
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](AddIOp) { return x + y; })
      .Case([&](SubIOp) { return x - y; })
      .Case([&](MulIOp) { return x * y; })
      .Case([&](DivUIOp) { return x / y; })
      .Case([&](RemUIOp) { return x % y; })
      .Case([&](DivSIOp) {
        return toBits(hl::div_round_to_zero(asSigned(x), asSigned(y)));
      })
      .Case([&](RemSIOp) {
        return toBits(hl::mod_round_to_zero(asSigned(x), asSigned(y)));
      })
      .Case([&](ShLIOp) { return x << y; })
      .Case([&](ShRUIOp) { return x >> y; })
      .Case([&](ShRSIOp) { return toBits(asSigned(x) >> y); })
      .Case([&](AndIOp) { return isBool ? x && y : x & y; })
      .Case([&](OrIOp) { return isBool ? x || y : x | y; })
      .Case([&](XOrIOp) { return isBool ? x != y : x ^ y; })
      .Case([&](MinSIOp) { return choose(slt); })
      .Case([&](MinUIOp) { return choose(ult); })
      .Case([&](MaxSIOp) { return choose(sgt); })
      .Case([&](MaxUIOp) { return choose(ugt); })
      .Case([&](CmpIOp test) { return compare(test.getPredicate(), x, y); })
      .Default(Expr());
}

static Expr translateFloatOp(Operation *op, ArrayRef<Expr> operands) {
  const Expr &x = operands.front(), &y = operands.back();
  hl::Type type = x.type();
  // Halide's own negation is 0 - x, which loses the sign of a zero.
  Expr sign = hl::Internal::make_const(hl::UInt(type.bits()),
                                       uint64_t(1) << (type.bits() - 1));
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](arith::AddFOp) { return x + y; })
      .Case([&](arith::SubFOp) { return x - y; })
      .Case([&](arith::MulFOp) { return x * y; })
      .Case([&](arith::DivFOp) { return x / y; })
      .Case([&](arith::NegFOp) { return fromBits(type, toBits(x) ^ sign); })
      .Case([&](math::AbsFOp) { return fromBits(type, toBits(x) & ~sign); })
      .Case([&](math::CopySignOp) {
        return fromBits(type, (toBits(x) & ~sign) | (toBits(y) & sign));
      })
      .Case([&](arith::CmpFOp test) {
        return compare(test.getPredicate(), x, y);
      })
      .Case([&](math::SqrtOp) { return hl::sqrt(x); })
      .Case([&](math::FloorOp) { return hl::floor(x); })
      .Case([&](math::CeilOp) { return hl::ceil(x); })
      .Case([&](math::TruncOp) { return hl::trunc(x); })
      .Case([&](math::RoundEvenOp) { return hl::round(x); })
      .Case([&](math::RoundOp) {
        // In Halide, even a call of C's `round` goes to even.
        Expr whole = hl::trunc(x), half = hl::cast(type, 0.5F);
        return hl::select(hl::abs(x - whole) < half, whole,
                          whole + hl::select(x < 0, -1, 1));
      })
      .Case([&](math::FmaOp) {
        return callLibm(getLibraryName(op, op->getResult(0).getType()),
                        operands);
      })
      .Default(Expr());
}

/// Halide would merge a plain cast with a following one, as if that gave the
/// same for a value that is negative or too wide.
static Expr toInteger(hl::Type type, const Expr &x) {
  Expr magnitude = hl::cast(type, hl::abs(x));
  return hl::select(x < 0, 0 - magnitude, magnitude);
}

static Expr translateCast(Operation *op, hl::Type type, const Expr &x) {
  using namespace arith;
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](BitcastOp) { return hl::reinterpret(type, x); })
      .Case([&](TruncIOp) { return fromBits(type, x); })
      .Case<ExtSIOp, IndexCastOp>([&](auto) {
        return fromBits(type, toBits(hl::cast<int64_t>(asSigned(x))));
      })
      .Case([&](SIToFPOp) { return hl::cast(type, asSigned(x)); })
      .Case<FPToSIOp, FPToUIOp>([&](auto) { return toInteger(type, x); })
      .Case<ExtUIOp, UIToFPOp, ExtFOp, TruncFOp>(
          [&](auto) { return hl::cast(type, x); })
      .Default(Expr());
}

Expr mgb::translateElement(Operation *op, ArrayRef<Expr> operands) {
  hl::Type type = getHalideType(op->getResult(0).getType());
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    auto number = dyn_cast<FloatAttr>(constant.getValue());
    APInt bits = number ? number.getValue().bitcastToAPInt()
                        : cast<IntegerAttr>(constant.getValue()).getValue();
    return fromBits(type, Expr(bits.getZExtValue()));
  }
  if (operands.empty())
    return {};
  if (isa<arith::SelectOp>(op))
    return hl::select(operands[0], operands[1], operands[2]);
  if (isa<CastOpInterface>(op))
    return translateCast(op, type, operands[0]);
  return operands[0].type().is_float()
             ? translateFloatOp(op, operands)
             : translateIntegerOp(op, operands.front(), operands.back());
}
