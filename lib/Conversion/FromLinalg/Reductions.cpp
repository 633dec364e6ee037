//===- Reductions.cpp - linalg's reductions as mgb's ----------------------===//

#include "FromLinalg.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

static std::optional<ReduceMode> getReduceMode(ModeRule rule, Type type) {
  bool isBool = type.isInteger(1);
  if (isBool && rule.reading == ModeRule::Signed)
    return std::nullopt;
  if (rule.mode == Mode::ADD)
    return ReduceMode::SUM;
  if (rule.mode == Mode::MUL)
    return ReduceMode::PRODUCT;
  if (rule.mode == Mode::MAX || rule.mode == Mode::FMAX ||
      (isBool && rule.mode == Mode::OR))
    return ReduceMode::MAX;
  if (rule.mode == Mode::MIN || rule.mode == Mode::FMIN ||
      (isBool && rule.mode == Mode::AND))
    return ReduceMode::MIN;
  return std::nullopt;
}

/// Whether combining with `value` changes no result of a reduction.
static bool isNeutral(TypedAttr value, ModeRule rule, ReduceMode mode) {
  if (auto number = dyn_cast_if_present<FloatAttr>(value)) {
    APFloat x = number.getValue();
    if (rule.mode == Mode::FMAX || rule.mode == Mode::FMIN)
      return x.isNaN();
    if (mode == ReduceMode::SUM || mode == ReduceMode::PRODUCT)
      return mode == ReduceMode::SUM ? x.isZero() : x.isExactlyValue(1);
    return x.isInfinity() && x.isNegative() == (mode == ReduceMode::MAX);
  }
  auto integer = dyn_cast_if_present<IntegerAttr>(value);
  if (!integer)
    return false;
  APInt x = integer.getValue();
  if (mode == ReduceMode::SUM || mode == ReduceMode::PRODUCT)
    return mode == ReduceMode::SUM ? x.isZero() : x.isOne();
  if (rule.reading == ModeRule::Signed)
    return mode == ReduceMode::MAX ? x.isMinSignedValue()
                                   : x.isMaxSignedValue();
  return mode == ReduceMode::MAX ? x.isMinValue() : x.isMaxValue();
}

/// Of no elements, linalg's min or max is its start, but mgb's is an error.
static bool checkNonempty(Translation &translation, Value array,
                          ArrayRef<int64_t> axes, bool assumeNonempty) {
  if (assumeNonempty || llvm::none_of(axes, [&](int64_t axis) {
        return ShapedType::isDynamic(getShape(array)[axis]);
      }))
    return true;
  translation.decline("takes a min or max over a `?` extent, which may be 0; "
                      "assume-nonempty rules that out");
  return false;
}

Value mgb::translateAccumulation(Translation &translation,
                                 const Accumulation &accumulation,
                                 bool assumeNonempty) {
  auto [combiner, terms, axes, start, startValue] = accumulation;
  std::optional<ModeRule> rule = findModeRule(combiner);
  std::optional<ReduceMode> mode =
      rule ? getReduceMode(*rule, getElementTypeOrSelf(terms)) : std::nullopt;
  if (!mode)
    return translation.decline(llvm::formatv(
        "reduces with '{0}', which mgb cannot", combiner->getName()));
  bool picksElement = mode == ReduceMode::MIN || mode == ReduceMode::MAX;
  if (picksElement && !checkNonempty(translation, terms, axes, assumeNonempty))
    return {};

  if (rule->mode == Mode::FMAX || rule->mode == Mode::FMIN) {
    // A start that is a number replaces every NaN, and so spares a reduction.
    auto number = dyn_cast_if_present<FloatAttr>(startValue);
    if (number && !number.getValue().isNaN())
      return translation.reduce(
          *mode,
          translation.apply(rule->mode, {terms, translation.constant(number)}),
          axes);
    terms = translation.reduceIgnoringNan(*mode, terms, axes);
  } else if (rule->reading == ModeRule::Unsigned) {
    terms = translation.asSignless(
        translation.reduce(*mode, translation.asUnsigned(terms), axes));
  } else {
    terms = translation.reduce(*mode, terms, axes);
  }
  if (isNeutral(startValue, *rule, *mode))
    return terms;
  return translateElementOp(translation, combiner, {start, terms});
}

Value mgb::translateSoftmax(Translation &t, Value input, int64_t axis,
                            bool assumeNonempty) {
  if (!checkNonempty(t, input, axis, assumeNonempty))
    return {};
  // Upstream's max skips a NaN, but either way the NaN fills its row.
  Value largest = t.reduce(ReduceMode::MAX, input, axis);
  Value powers = t.apply(Mode::EXP, t.apply(Mode::SUB, {input, largest}));
  return t.apply(Mode::TRUE_DIV,
                 {powers, t.reduce(ReduceMode::SUM, powers, axis)});
}
