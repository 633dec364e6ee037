//===- Term.h - Elementwise formulas, written as C++ ------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_TERM_H
#define MGB_LIB_TRANSFORMS_TERM_H

#include "Mgb/Dialect/Ops.h"

#include <vector>

namespace mlir::mgb::terms {

/// An expression in the language of the definitions in Modes.td.
struct Term {
  Term(double literal = 0) : literal(literal) {}
  explicit Term(Value value) : value(value) {}
  Term(Mode mode, std::vector<Term> operands)
      : mode(mode), operands(std::move(operands)) {}

  bool isLiteral() const { return !value && operands.empty(); }

  double literal = 0;
  Value value;
  Mode mode = {};
  std::vector<Term> operands;
};

using Arg = const Term &;
inline Term operator-(Arg x) { return {Mode::NEGATE, {x}}; }
inline Term operator+(Arg x, Arg y) { return {Mode::ADD, {x, y}}; }
inline Term operator-(Arg x, Arg y) { return {Mode::SUB, {x, y}}; }
inline Term operator*(Arg x, Arg y) { return {Mode::MUL, {x, y}}; }
inline Term operator/(Arg x, Arg y) { return {Mode::TRUE_DIV, {x, y}}; }
inline Term operator<(Arg x, Arg y) { return {Mode::LT, {x, y}}; }
inline Term operator<=(Arg x, Arg y) { return {Mode::LEQ, {x, y}}; }
inline Term operator>(Arg x, Arg y) { return {Mode::GT, {x, y}}; }
inline Term operator>=(Arg x, Arg y) { return {Mode::GEQ, {x, y}}; }
inline Term operator==(Arg x, Arg y) { return {Mode::EQ, {x, y}}; }
inline Term operator!=(Arg x, Arg y) { return {Mode::NEQ, {x, y}}; }
inline Term operator&(Arg x, Arg y) { return {Mode::AND, {x, y}}; }
inline Term operator|(Arg x, Arg y) { return {Mode::OR, {x, y}}; }
inline Term abs(Arg x) { return {Mode::ABS, {x}}; }
inline Term erfc(Arg x) { return {Mode::ERFC, {x}}; }
inline Term exp(Arg x) { return {Mode::EXP, {x}}; }
inline Term hSwish(Arg x) { return {Mode::H_SWISH, {x}}; }
inline Term hsigmoid(Arg x) { return {Mode::HSIGMOID, {x}}; }
inline Term hypot(Arg x, Arg y) { return {Mode::HYPOT, {x, y}}; }
inline Term isNaN(Arg x) { return {Mode::ISNAN, {x}}; }
inline Term log1p(Arg x) { return {Mode::LOG1P, {x}}; }
inline Term max(Arg x, Arg y) { return {Mode::MAX, {x, y}}; }
inline Term min(Arg x, Arg y) { return {Mode::MIN, {x, y}}; }
inline Term relu(Arg x) { return {Mode::RELU, {x}}; }
inline Term sigmoid(Arg x) { return {Mode::SIGMOID, {x}}; }
inline Term sqrt(Arg x) { return {Mode::SQRT, {x}}; }
inline Term square(Arg x) { return {Mode::SQUARE, {x}}; }
inline Term tanh(Arg x) { return {Mode::TANH, {x}}; }
inline Term where(Arg x, Arg y, Arg z) { return {Mode::SELECT, {x, y, z}}; }

/// Builds the ops of a few terms, each distinct one once.
class TermBuilder {
public:
  TermBuilder(OpBuilder &builder, Location loc) : builder(builder), loc(loc) {}
  virtual ~TermBuilder() = default;

  /// The value of `term`, whose literals have `type`.
  Value build(const Term &term, Type type);

  /// `mode` applied to `operands`. A predicate gives i1.
  Value apply(Mode mode, ArrayRef<Value> operands);

  /// The definition of a composite `mode`, computed in `type`.
  Value expand(Mode mode, ValueRange operands, Type type);

  Value convert(Value value, Type elementType);

protected:
  virtual Value create(Mode mode, ArrayRef<Value> operands, Type resultType);

  OpBuilder &builder;
  Location loc;

private:
  Value getConstant(double literal, Type type);

  SmallVector<std::tuple<Mode, SmallVector<Value>, Value>> built;
  llvm::SmallDenseMap<Attribute, Value> constants;
};

} // namespace mlir::mgb::terms

#endif // MGB_LIB_TRANSFORMS_TERM_H
