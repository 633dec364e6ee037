//===- ElementOps.cpp - arith and math ops as modes -----------------------===//
//
// Where upstream gives poison or undefined behaviour, as for a division by zero
// or a float beyond an integer's range, mgb's defined result will do. Fast-math
// flags only permit changes, so they are dropped.
//
//===----------------------------------------------------------------------===//

#include "FromLinalg.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

std::optional<ModeRule> mgb::findModeRule(Operation *op) {
  using enum Mode;
  using enum ModeRule::Reading;
  // clang-format off
  static const llvm::StringMap<ModeRule> rules = {
      {"arith.addf", {ADD}},       {"arith.addi", {ADD}},
      {"arith.subf", {SUB}},       {"arith.subi", {SUB}},
      {"arith.mulf", {MUL}},       {"arith.muli", {MUL}},
      {"arith.divf", {TRUE_DIV}},  {"arith.remf", {MOD}},
      {"arith.negf", {NEGATE}},    {"arith.select", {SELECT}},
      {"arith.maximumf", {MAX}},   {"arith.minimumf", {MIN}},
      {"arith.maxnumf", {FMAX}},   {"arith.minnumf", {FMIN}},
      {"arith.andi", {AND}},       {"arith.ori", {OR}},
      {"arith.xori", {XOR}},       {"arith.shli", {SHL}},

      {"arith.maxsi", {MAX, Signed}},       {"arith.maxui", {MAX, Unsigned}},
      {"arith.minsi", {MIN, Signed}},       {"arith.minui", {MIN, Unsigned}},
      {"arith.divsi", {TRUNC_DIV, Signed}}, {"arith.divui", {TRUNC_DIV, Unsigned}},
      {"arith.remsi", {TRUNC_MOD, Signed}}, {"arith.remui", {TRUNC_MOD, Unsigned}},
      {"arith.shrsi", {SHR, Signed}},       {"arith.shrui", {SHR, Unsigned}},
      {"arith.floordivsi", {FLOOR_DIV, Signed}},
      {"math.absi", {ABS, Signed}},         {"math.ipowi", {POW, Signed}},

      {"math.absf", {ABS}},    {"math.copysign", {COPYSIGN}},
      {"math.ceil", {CEIL}},   {"math.floor", {FLOOR}}, {"math.trunc", {TRUNC}},
      {"math.round", {ROUND}}, {"math.roundeven", {ROUND_EVEN}},
      {"math.sqrt", {SQRT}},   {"math.rsqrt", {RSQRT}}, {"math.cbrt", {CBRT}},
      {"math.exp", {EXP}},     {"math.exp2", {EXP2}},   {"math.expm1", {EXPM1}},
      {"math.log", {LOG}},     {"math.log2", {LOG2}},   {"math.log10", {LOG10}},
      {"math.log1p", {LOG1P}}, {"math.powf", {POW}},    {"math.atan2", {ATAN2}},
      {"math.sin", {SIN}},     {"math.cos", {COS}},     {"math.tan", {TAN}},
      {"math.asin", {ASIN}},   {"math.acos", {ACOS}},   {"math.atan", {ATAN}},
      {"math.sinh", {SINH}},   {"math.cosh", {COSH}},   {"math.tanh", {TANH}},
      {"math.asinh", {ASINH}}, {"math.acosh", {ACOSH}}, {"math.atanh", {ATANH}},
      {"math.erf", {ERF}},     {"math.erfc", {ERFC}},
      {"math.isnan", {ISNAN}}, {"math.isinf", {ISINF}},
      {"math.isfinite", {ISFINITE}},
  };
  // clang-format on
  auto entry = rules.find(op->getName().getStringRef());
  return entry == rules.end() ? std::nullopt : std::optional(entry->second);
}

static bool isBool(Value array) {
  return getElementTypeOrSelf(array).isInteger(1);
}

static Value declineSignedBool(Translation &translation) {
  return translation.decline("takes an i1 as signed, but mgb's true is 1");
}

static Value applyRule(Translation &translation, ModeRule rule,
                       ArrayRef<Value> operands) {
  if (rule.reading == ModeRule::Signed && isBool(operands.front()))
    return declineSignedBool(translation);
  if (rule.reading != ModeRule::Unsigned)
    return translation.apply(rule.mode, operands);
  return translation.asSignless(translation.apply(
      rule.mode, llvm::map_to_vector(operands, [&](Value operand) {
        return translation.asUnsigned(operand);
      })));
}

static ModeRule getComparison(arith::CmpIPredicate predicate) {
  using enum arith::CmpIPredicate;
  // clang-format off
  switch (predicate) {
  case eq:  return {Mode::EQ};
  case ne:  return {Mode::NEQ};
  case slt: return {Mode::LT, ModeRule::Signed};
  case sle: return {Mode::LEQ, ModeRule::Signed};
  case sgt: return {Mode::GT, ModeRule::Signed};
  case sge: return {Mode::GEQ, ModeRule::Signed};
  case ult: return {Mode::LT, ModeRule::Unsigned};
  case ule: return {Mode::LEQ, ModeRule::Unsigned};
  case ugt: return {Mode::GT, ModeRule::Unsigned};
  case uge: return {Mode::GEQ, ModeRule::Unsigned};
  }
  // clang-format on
  llvm_unreachable("unknown predicate");
}

/// Of mgb's comparisons, only `neq` holds for a NaN.
static Value compareFloats(Translation &t, arith::CmpFPredicate predicate,
                           Value x, Value y) {
  using enum arith::CmpFPredicate;
  auto unless = [&](arith::CmpFPredicate opposite) {
    return t.apply(Mode::NOT, compareFloats(t, opposite, x, y));
  };
  // clang-format off
  switch (predicate) {
  case OEQ: return t.apply(Mode::EQ, {x, y});
  case OLT: return t.apply(Mode::LT, {x, y});
  case OLE: return t.apply(Mode::LEQ, {x, y});
  case OGT: return t.apply(Mode::GT, {x, y});
  case OGE: return t.apply(Mode::GEQ, {x, y});
  case UNE: return t.apply(Mode::NEQ, {x, y});
  case ONE: return t.apply(Mode::OR, {t.apply(Mode::LT, {x, y}),
                                      t.apply(Mode::GT, {x, y})});
  case ORD: return t.apply(Mode::OR, {t.apply(Mode::LT, {x, y}),
                                      t.apply(Mode::GEQ, {x, y})});
  case AlwaysFalse: return t.apply(Mode::AND, {t.apply(Mode::LT, {x, y}),
                                               t.apply(Mode::GT, {x, y})});
  case UEQ: return unless(ONE);
  case ULT: return unless(OGE);
  case ULE: return unless(OGT);
  case UGT: return unless(OLE);
  case UGE: return unless(OLT);
  case UNO: return unless(ORD);
  case AlwaysTrue: return unless(AlwaysFalse);
  }
  // clang-format on
  llvm_unreachable("unknown predicate");
}

static Value declineUnknown(Translation &translation, Operation *op) {
  return translation.decline(
      llvm::formatv("needs '{0}', which mgb lacks", op->getName()));
}

static Value translateCast(Translation &t, Operation *op, Value x, Type to) {
  if (isa<arith::ExtSIOp, arith::SIToFPOp>(op) && isBool(x))
    return declineSignedBool(t);
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op) && to.isInteger(1))
    return t.decline("truncates a float to i1, where mgb tests for zero");

  return TypeSwitch<Operation *, Value>(op)
      .Case<arith::ExtFOp, arith::ExtSIOp, arith::FPToSIOp>(
          [&](auto) { return t.convert(x, to); })
      .Case([&](arith::ExtUIOp) { return t.convert(t.asUnsigned(x), to); })
      .Case([&](arith::SIToFPOp) { return t.convertToFloat(x, to); })
      .Case([&](arith::UIToFPOp) {
        return t.convertToFloat(t.asUnsigned(x), to);
      })
      .Case([&](arith::FPToUIOp) {
        return t.asSignless(
            t.convert(x, t.getBuilder().getIntegerType(
                             to.getIntOrFloatBitWidth(), /*isSigned=*/false)));
      })
      .Case([&](arith::TruncIOp) {
        // An i1 is the lowest bit here, but to mgb whatever is not zero.
        if (to.isInteger(1))
          x = t.apply(Mode::AND, {x, t.constant(1, x)});
        return t.convert(x, to);
      })
      .Case([&](arith::TruncFOp truncation) {
        constexpr auto kNearest = arith::RoundingMode::to_nearest_even;
        if (truncation.getRoundingmode().value_or(kNearest) != kNearest)
          return t.decline("does not round to nearest even");
        return t.convert(x, to);
      })
      .Case([&](UnrealizedConversionCastOp) {
        bool changesOnlySignedness =
            isa<IntegerType>(to) &&
            getElementTypeOrSelf(x).isInteger(to.getIntOrFloatBitWidth());
        return changesOnlySignedness ? t.convert(x, to) : declineUnknown(t, op);
      })
      .Default([&](Operation *) { return declineUnknown(t, op); });
}

Value mgb::translateElementOp(Translation &translation, Operation *op,
                              ArrayRef<Value> operands) {
  if (op->getNumResults() != 1)
    return declineUnknown(translation, op);
  Type type = getElementTypeOrSelf(op->getResult(0));
  if (std::optional<ModeRule> rule = findModeRule(op))
    return applyRule(translation, *rule, operands);
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return translation.constant(constant.getValue());
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return applyRule(translation, getComparison(compare.getPredicate()),
                     operands);
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return compareFloats(translation, compare.getPredicate(), operands[0],
                         operands[1]);
  if (operands.size() == 1)
    return translateCast(translation, op, operands.front(), type);
  return declineUnknown(translation, op);
}
