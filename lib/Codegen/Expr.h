//===- Expr.h - Formulas that emit arith and math ops -----------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_EXPR_H
#define MGB_LIB_CODEGEN_EXPR_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"

#include <limits>
#include <variant>

namespace mlir::mgb {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A scalar or vector value with C's operators, each of which emits one `arith`
/// op, so that numerical code reads as its formula. As in C, an integer knows
/// whether it is unsigned.
class Expr {
public:
  Expr(ImplicitLocOpBuilder &builder, Value value, bool isUnsigned = false)
      : builder(&builder), value(value), unsignedInteger(isUnsigned) {}

  operator Value() const { return value; }

  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Type getType() const { return value.getType(); }
  Type getElementType() const { return getElementTypeOrSelf(value); }
  unsigned getBitWidth() const {
    return getElementType().getIntOrFloatBitWidth();
  }
  const llvm::fltSemantics &getFloatSemantics() const {
    return cast<FloatType>(getElementType()).getFloatSemantics();
  }
  int getFractionBits() const {
    return cast<FloatType>(getElementType()).getFPMantissaWidth() - 1;
  }
  int getExponentBias() const {
    return APFloat::semanticsMaxExponent(getFloatSemantics());
  }
  bool isF64() const { return getElementType().isF64(); }
  bool isFloat() const { return isa<FloatType>(getElementType()); }
  bool isUnsigned() const { return unsignedInteger; }

  /// A float's value, if it is the same constant in every lane.
  std::optional<double> getConstant() const;
  /// Whether this is a constant or a broadcast scalar.
  bool isUniform() const;

  /// Another value, with this one's builder and signedness.
  Expr wrap(Value other) const { return {*builder, other, unsignedInteger}; }

  Expr asUnsigned() const { return {*builder, value, /*isUnsigned=*/true}; }

  /// A constant of this value's type.
  Expr constant(double number) const;
  Expr constant(const APInt &number) const;

  /// Emits `Op` on this value and `others`.
  template <typename Op, typename... Others>
  Expr apply(Others... others) const {
    return wrap(Op::create(*builder, value, Value(others)...));
  }

  /// Emits the cast `Op` to `elementType`, keeping the shape.
  template <typename Op>
  Expr convert(Type elementType) const {
    return wrap(Op::create(*builder, withElementType(elementType), value));
  }

  /// An integer's value, rounded to `floatType`.
  Expr toFloat(Type floatType) const;

  /// A float's encoding, as an unsigned integer.
  Expr toBits() const;
  /// The float that this integer encodes.
  Expr fromBits(Type floatType) const;

private:
  Type withElementType(Type elementType) const;

  ImplicitLocOpBuilder *builder;
  Value value;
  bool unsignedInteger;
};

/// A value, or a number that takes the type of the value beside it.
class Operand {
public:
  Operand(Expr value) : content(value) {}
  Operand(double number) : content(number) {}

  /// This operand as a value. If it is a number, `neighbour` must not be.
  Expr beside(const Operand &neighbour) const;

private:
  std::variant<Expr, double> content;
};

Expr operator-(Expr x);
Expr operator~(Expr x);

Expr operator+(Operand x, Operand y);
Expr operator-(Operand x, Operand y);
Expr operator*(Operand x, Operand y);
Expr operator/(Operand x, Operand y);
Expr operator%(Operand x, Operand y);
Expr operator&(Operand x, Operand y);
Expr operator|(Operand x, Operand y);
Expr operator^(Operand x, Operand y);
Expr operator<<(Operand x, Operand y);
Expr operator>>(Operand x, Operand y);

Expr operator==(Expr x, Operand y);
Expr operator!=(Expr x, Operand y);
Expr operator<(Expr x, Operand y);
Expr operator<=(Expr x, Operand y);
Expr operator>(Expr x, Operand y);
Expr operator>=(Expr x, Operand y);

/// One of the alternatives must be a value.
Expr select(Expr condition, Operand ifTrue, Operand ifFalse);

/// These propagate NaN.
Expr max(Operand x, Operand y);
Expr min(Operand x, Operand y);

/// Unlike `min` and `max`, these are one x86 instruction. NaN passes through.
Expr atMost(Expr x, double limit);
Expr atLeast(Expr x, double limit);

Expr abs(Expr x);
Expr sqrt(Expr x);
Expr copySign(Operand magnitude, Expr sign);
/// `x`, negated if `sign` has its sign bit set.
Expr withSignFlippedBy(Expr x, Expr sign);
Expr hasSignBit(Expr x);
Expr isNan(Expr x);

/// Whether a multiply-add rounds once, as `math.fma`, or twice.
enum class Fma : bool { No, Yes };

/// x * y + z.
Expr mulAdd(Expr x, Operand y, Operand z, Fma fma);
inline Expr fma(Expr x, Operand y, Operand z) {
  return mulAdd(x, y, z, Fma::Yes);
}

/// Evaluates a polynomial, given constant term first, by Horner's rule.
Expr polynomial(Expr x, ArrayRef<double> coefficients, Fma fma);

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_EXPR_H
