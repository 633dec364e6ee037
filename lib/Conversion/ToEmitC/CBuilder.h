//===- CBuilder.h - C's types and operators, as EmitC ops -------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TOEMITC_CBUILDER_H
#define MGB_LIB_CONVERSION_TOEMITC_CBUILDER_H

#include "mlir/Dialect/EmitC/IR/EmitC.h"

namespace mlir::mgb {

enum class Language : uint8_t { C, Cuda };

/// How C holds a scalar or a vector, or null if it cannot. Integers are
/// unsigned, so that they wrap, but an `index` is an `int64_t`. An f16 or bf16
/// is its bits.
Type getCType(Type type);

/// Emits ops on values that have C's types.
class CBuilder : public ImplicitLocOpBuilder {
public:
  CBuilder(Location loc, Language language)
      : ImplicitLocOpBuilder(loc, loc.getContext()), language(language) {}

  bool isCuda() const { return language == Language::Cuda; }

  Type getOpaqueType(StringRef name);

  Value literal(Type type, const Twine &text);
  Value integer(Type type, const APInt &number);
  Value index(int64_t number);
  Value floating(Type type, const APFloat &number);

  /// The value of an integer's literal.
  std::optional<APInt> getInteger(Value value) const;

  /// C's conversion.
  Value convert(Value value, Type type);
  /// An integer's bits, read with a sign or without one.
  Value asSigned(Value value);
  Value asUnsigned(Value value);
  /// Extends by the value's own signedness, or keeps the low bits.
  Value resize(Value value, Type type);

  template <typename OpT>
  Value binary(Value lhs, Value rhs) {
    return OpT::create(*this, lhs.getType(), lhs, rhs);
  }
  Value compare(emitc::CmpPredicate predicate, Value lhs, Value rhs);
  Value select(Value condition, Value ifTrue, Value ifFalse);

  /// Arithmetic on the `int64_t`s of an address, which cannot overflow.
  Value addIndices(Value lhs, Value rhs);
  Value multiplyIndices(Value lhs, Value rhs);

  /// Calls a function that has no effects.
  Value evaluate(Type type, const Twine &function, ValueRange operands);
  ValueRange call(TypeRange types, const Twine &function, ValueRange operands);
  /// Each `{}` in `format` stands for an operand.
  void statement(const Twine &format, ValueRange operands = {});

  /// Leaves the insertion point where it is.
  emitc::IfOp branch(Value condition, bool withElse = false);

  Value variable(Type type);
  Value element(Value array, Value position);
  Value load(Value place);
  void assign(Value place, Value value);

private:
  Language language;
  DenseMap<Value, APInt> integers;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TOEMITC_CBUILDER_H
