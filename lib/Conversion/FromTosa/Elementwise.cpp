//===- Elementwise.cpp - TOSA's elementwise ops as modes ------------------===//

#include "FromTosa.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;

bool mgb::ignoresNan(Operation *op) {
  auto mode = op->getAttrOfType<tosa::NanPropagationModeAttr>("nan_mode");
  return mode && mode.getValue() == tosa::NanPropagationMode::IGNORE &&
         isa<FloatType>(getElementTypeOrSelf(op->getOperand(0)));
}

static std::optional<Mode> findMode(Operation *op) {
  using enum Mode;
  // clang-format off
  static const llvm::StringMap<Mode> modes = {
      {"add", ADD},         {"sub", SUB},          {"intdiv", TRUNC_DIV},
      {"pow", POW},         {"abs", ABS},          {"select", SELECT},
      {"ceil", CEIL},       {"floor", FLOOR},      {"rsqrt", RSQRT},
      {"exp", EXP},         {"log", LOG},          {"erf", ERF},
      {"sin", SIN},         {"cos", COS},          {"tanh", TANH},
      {"sigmoid", SIGMOID}, {"logical_left_shift", SHL},
      {"equal", EQ},        {"greater", GT},       {"greater_equal", GEQ},
      {"bitwise_not", NOT}, {"logical_not", NOT},
      {"bitwise_and", AND}, {"logical_and", AND},
      {"bitwise_or", OR},   {"logical_or", OR},
      {"bitwise_xor", XOR}, {"logical_xor", XOR},
  };
  // clang-format on
  if (isa<tosa::MaximumOp>(op))
    return ignoresNan(op) ? FMAX : MAX;
  if (isa<tosa::MinimumOp>(op))
    return ignoresNan(op) ? FMIN : MIN;
  auto entry = modes.find(op->getName().stripDialect());
  return entry == modes.end() ? std::nullopt : std::optional(entry->second);
}

/// TOSA stretches an extent that turns out to be 1 at run time; mgb only one
/// that is 1 in the type. They agree where all other extents are known equal.
static bool mayStretch(SymbolicShapes &shapes, ArrayRef<Value> operands) {
  for (size_t axis : llvm::seq(getShape(operands.front()).size())) {
    AffineExprs extents;
    for (Value operand : operands) {
      if (getShape(operand)[axis] != 1)
        extents.push_back(shapes.getExtent(operand, axis));
    }
    if (!llvm::all_equal(extents))
      return true;
  }
  return false;
}

static bool isZero(Value tensor) {
  return matchPattern(tensor, m_Zero()) ||
         matchPattern(tensor, m_AnyZeroFloat());
}

static Value translateCast(Translation &t, Value x, Type to) {
  bool isFromFloat = isa<FloatType>(getElementTypeOrSelf(x));
  if (isa<FloatType>(to))
    return isFromFloat ? t.convert(x, to) : t.convertToFloat(x, to);
  // TOSA rounds to the nearest integer, where mgb would truncate.
  if (isFromFloat && !to.isInteger(1))
    x = t.apply(Mode::ROUND_EVEN, x);
  return t.convert(x, to);
}

static Value translateClamp(Translation &t, tosa::ClampOp op) {
  Value low = t.constant(cast<TypedAttr>(op.getMinVal()));
  Value high = t.constant(cast<TypedAttr>(op.getMaxVal()));
  Value raised =
      t.apply(ignoresNan(op) ? Mode::FMAX : Mode::MAX, {op.getInput(), low});
  return t.apply(Mode::MIN, {raised, high});
}

Value mgb::translateTosaElementwise(Translation &t, Operation *op,
                                    bool assumeNoStretch) {
  // Past these, the operands are a shift and zero points.
  size_t arity = isa<tosa::MulOp>(op)      ? 2
                 : isa<tosa::NegateOp>(op) ? 1
                                           : op->getNumOperands();
  auto x = llvm::to_vector_of<Value>(op->getOperands().take_front(arity));
  if (!llvm::all_of(op->getOperands().drop_front(arity), isZero))
    return t.decline("has a shift or zero point that is not a constant 0");
  bool broadcasts = isa<tosa::MulOp>(op) ||
                    op->hasTrait<OpTrait::ResultsBroadcastableShape>();
  if (broadcasts && !assumeNoStretch && mayStretch(t.getShapes(), x))
    return t.decline("may stretch a `?` extent at run time; "
                     "assume-no-stretch rules that out");
  if (std::optional<Mode> mode = findMode(op))
    return t.apply(*mode, x);

  Type type = getElementTypeOrSelf(op->getResult(0));
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](tosa::CastOp) { return translateCast(t, x[0], type); })
      .Case([&](tosa::ClampOp clamp) { return translateClamp(t, clamp); })
      .Case([&](tosa::MulOp) {
        return t.apply(Mode::MUL,
                       {t.convert(x[0], type), t.convert(x[1], type)});
      })
      .Case([&](tosa::NegateOp) {
        if (isa<FloatType>(type))
          return t.apply(Mode::NEGATE, x);
        // The least integer saturates, where mgb would wrap.
        APInt bound = -APInt::getSignedMaxValue(type.getIntOrFloatBitWidth());
        Value least = t.constant(IntegerAttr::get(type, bound));
        return t.apply(Mode::NEGATE, t.apply(Mode::MAX, {x[0], least}));
      })
      .Case([&](tosa::ReciprocalOp) {
        return t.apply(Mode::TRUE_DIV, {t.constant(1, x[0]), x[0]});
      })
      .Case([&](tosa::LogicalRightShiftOp) {
        return t.asSignless(
            t.apply(Mode::SHR, {t.asUnsigned(x[0]), t.asUnsigned(x[1])}));
      })
      .Case([&](tosa::ArithmeticRightShiftOp shift) {
        return shift.getRound() ? t.decline("rounds, where mgb's shift floors")
                                : t.apply(Mode::SHR, x);
      })
      .Default([&](Operation *) { return t.decline("has no mgb operator"); });
}
