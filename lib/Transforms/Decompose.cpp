//===- Decompose.cpp - Replace composite modes by their definitions -------===//

#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Passes.h"

#include <vector>

namespace mlir::mgb {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// An expression in the language of the definitions in Modes.td.
struct Term {
  Term(double literal = 0) : literal(literal) {}
  explicit Term(Value value) : value(value) {}
  Term(Mode mode, std::vector<Term> operands)
      : mode(mode), operands(std::move(operands)) {}

  double literal = 0;
  Value value;
  Mode mode = {};
  std::vector<Term> operands;
};

using Arg = const Term &;
Term operator-(Arg x) { return {Mode::NEGATE, {x}}; }
Term operator+(Arg x, Arg y) { return {Mode::ADD, {x, y}}; }
Term operator-(Arg x, Arg y) { return {Mode::SUB, {x, y}}; }
Term operator*(Arg x, Arg y) { return {Mode::MUL, {x, y}}; }
Term operator/(Arg x, Arg y) { return {Mode::TRUE_DIV, {x, y}}; }
Term operator<(Arg x, Arg y) { return {Mode::LT, {x, y}}; }
Term operator<=(Arg x, Arg y) { return {Mode::LEQ, {x, y}}; }
Term operator>(Arg x, Arg y) { return {Mode::GT, {x, y}}; }
Term operator>=(Arg x, Arg y) { return {Mode::GEQ, {x, y}}; }
Term operator==(Arg x, Arg y) { return {Mode::EQ, {x, y}}; }
Term operator!=(Arg x, Arg y) { return {Mode::NEQ, {x, y}}; }
Term abs(Arg x) { return {Mode::ABS, {x}}; }
Term erfc(Arg x) { return {Mode::ERFC, {x}}; }
Term exp(Arg x) { return {Mode::EXP, {x}}; }
Term hSwish(Arg x) { return {Mode::H_SWISH, {x}}; }
Term hsigmoid(Arg x) { return {Mode::HSIGMOID, {x}}; }
Term hypot(Arg x, Arg y) { return {Mode::HYPOT, {x, y}}; }
Term log1p(Arg x) { return {Mode::LOG1P, {x}}; }
Term max(Arg x, Arg y) { return {Mode::MAX, {x, y}}; }
Term min(Arg x, Arg y) { return {Mode::MIN, {x, y}}; }
Term relu(Arg x) { return {Mode::RELU, {x}}; }
Term sigmoid(Arg x) { return {Mode::SIGMOID, {x}}; }
Term sqrt(Arg x) { return {Mode::SQRT, {x}}; }
Term square(Arg x) { return {Mode::SQUARE, {x}}; }
Term tanh(Arg x) { return {Mode::TANH, {x}}; }
Term where(Arg x, Arg y, Arg z) { return {Mode::SELECT, {x, y, z}}; }

/// Builds the primitives of one op, each distinct one once.
class Decomposer {
public:
  explicit Decomposer(ElemwiseOp op) : builder(op), loc(op.getLoc()) {}

  /// `mode` applied to `operands`, in primitives. A predicate gives i1.
  Value apply(Mode mode, ArrayRef<Value> operands) {
    for (const auto &[knownMode, knownOperands, result] : built) {
      if (knownMode == mode && ArrayRef(knownOperands) == operands)
        return result;
    }
    const ModeInfo &info = ElemwiseOp::getModeInfo(mode);
    Type type = getElementTypeOrSelf(operands.back());
    Type resultType = info.isPredicate ? builder.getI1Type() : type;
    Value result = info.isComposite
                       ? convert(expand(mode, operands, type), resultType)
                       : createInferred<ElemwiseOp>(builder, loc, resultType,
                                                    mode, operands);
    built.push_back({mode, SmallVector<Value>(operands), result});
    return result;
  }

  Value convert(Value value, Type elementType) {
    if (getElementTypeOrSelf(value) == elementType)
      return value;
    return TypeCvtOp::create(builder, loc, value, elementType);
  }

private:
  Value expand(Mode mode, ArrayRef<Value> operands, Type type) {
    if (isHalfFloat(type) && !ElemwiseOp::getModeInfo(mode).isStepwise)
      type = builder.getF32Type();
    std::array<Term, 4> terms;
    for (auto [term, operand] : llvm::zip(terms, operands))
      term = Term(convert(operand, type));
    auto [x, y, z, w] = terms;
    return build(ElemwiseOp::define(mode, x, y, z, w), type);
  }

  Value build(const Term &term, Type type) {
    if (term.value)
      return term.value;
    if (term.operands.empty())
      return getConstant(term.literal, type);
    return apply(term.mode,
                 llvm::map_to_vector(term.operands, [&](const Term &operand) {
                   return build(operand, type);
                 }));
  }

  Value getConstant(double literal, Type type) {
    TypedAttr value;
    if (isa<FloatType>(type))
      value = builder.getFloatAttr(type, literal);
    else
      value = builder.getIntegerAttr(type, APInt(type.getIntOrFloatBitWidth(),
                                                 static_cast<int64_t>(literal),
                                                 /*isSigned=*/true));
    Value &constant = constants[value];
    if (!constant)
      constant = SconstOp::create(builder, loc, value);
    return constant;
  }

  OpBuilder builder;
  Location loc;
  SmallVector<std::tuple<Mode, SmallVector<Value>, Value>> built;
  llvm::SmallDenseMap<Attribute, Value> constants;
};

struct Decompose : mgb::impl::DecomposePassBase<Decompose> {
  void runOnOperation() final {
    getOperation().walk([](ElemwiseOp op) {
      if (!op.getModeInfo().isComposite)
        return;
      Decomposer decomposer(op);
      Value result = decomposer.convert(
          decomposer.apply(op.getMode(), llvm::to_vector(op.getInputs())),
          getElementTypeOrSelf(op.getType()));
      // The last op built has the full shape, and takes over the stated type.
      result.setType(op.getType());
      result.getDefiningOp()->setDiscardableAttrs(
          op->getDiscardableAttrDictionary());
      op.replaceAllUsesWith(result);
      op.erase();
    });
  }
};

} // namespace
