//===- Expr.cpp - Formulas that emit arith and math ops -------------------===//

#include "Expr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::mgb {

/// Looks through the widening of f16 and bf16.
static Value getUnextended(Value value) {
  auto extension = value.getDefiningOp<arith::ExtFOp>();
  return extension ? extension.getIn() : value;
}

std::optional<double> Expr::getConstant() const {
  APFloat number(0.0);
  if (!matchPattern(getUnextended(value), m_ConstantFloat(&number)))
    return std::nullopt;
  return number.convertToDouble();
}

bool Expr::isUniform() const {
  return getConstant() ||
         getUnextended(value).getDefiningOp<vector::BroadcastOp>();
}

Expr Expr::constant(double number) const {
  if (!isFloat())
    return constant(
        APInt(64, static_cast<int64_t>(number)).sextOrTrunc(getBitWidth()));
  APFloat rounded = FloatAttr::get(getElementType(), number).getValue();
  return wrap(createScalarOrSplatConstant(*builder, builder->getLoc(),
                                          getType(), rounded));
}

Expr Expr::constant(const APInt &number) const {
  return wrap(createScalarOrSplatConstant(*builder, builder->getLoc(),
                                          getType(), number));
}

Expr Expr::toFloat(Type floatType) const {
  return isUnsigned() ? convert<arith::UIToFPOp>(floatType)
                      : convert<arith::SIToFPOp>(floatType);
}

Expr Expr::toBits() const {
  Type bitsType = builder->getIntegerType(getBitWidth());
  return convert<arith::BitcastOp>(bitsType).asUnsigned();
}

Expr Expr::fromBits(Type floatType) const {
  return convert<arith::BitcastOp>(floatType);
}

Type Expr::withElementType(Type elementType) const {
  if (auto vectorType = dyn_cast<VectorType>(getType()))
    return vectorType.clone(elementType);
  return elementType;
}

Expr Operand::beside(const Operand &neighbour) const {
  if (const auto *number = std::get_if<double>(&content))
    return std::get<Expr>(neighbour.content).constant(*number);
  return std::get<Expr>(content);
}

template <typename FloatOp, typename SignedOp, typename UnsignedOp = SignedOp>
static Expr arithmetic(Operand x, Operand y) {
  Expr lhs = x.beside(y);
  Expr rhs = y.beside(x);
  if (lhs.isFloat())
    return lhs.apply<FloatOp>(rhs);
  return lhs.isUnsigned() ? lhs.apply<UnsignedOp>(rhs)
                          : lhs.apply<SignedOp>(rhs);
}

template <typename SignedOp, typename UnsignedOp = SignedOp>
static Expr bitwise(Operand x, Operand y) {
  return arithmetic<SignedOp, SignedOp, UnsignedOp>(x, y);
}

Expr operator-(Expr x) {
  return x.isFloat() ? x.apply<arith::NegFOp>() : 0 - x;
}
Expr operator~(Expr x) { return x ^ -1; }

Expr operator+(Operand x, Operand y) {
  return arithmetic<arith::AddFOp, arith::AddIOp>(x, y);
}
Expr operator-(Operand x, Operand y) {
  return arithmetic<arith::SubFOp, arith::SubIOp>(x, y);
}
Expr operator*(Operand x, Operand y) {
  return arithmetic<arith::MulFOp, arith::MulIOp>(x, y);
}
Expr operator/(Operand x, Operand y) {
  return arithmetic<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(x, y);
}
Expr operator%(Operand x, Operand y) {
  return arithmetic<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(x, y);
}
Expr operator&(Operand x, Operand y) { return bitwise<arith::AndIOp>(x, y); }
Expr operator|(Operand x, Operand y) { return bitwise<arith::OrIOp>(x, y); }
Expr operator^(Operand x, Operand y) { return bitwise<arith::XOrIOp>(x, y); }
Expr operator<<(Operand x, Operand y) { return bitwise<arith::ShLIOp>(x, y); }
Expr operator>>(Operand x, Operand y) {
  return bitwise<arith::ShRSIOp, arith::ShRUIOp>(x, y);
}

using CmpF = arith::CmpFPredicate;
using CmpI = arith::CmpIPredicate;

static Expr compare(Expr x, Operand y, CmpF ifFloat, CmpI ifSigned,
                    CmpI ifUnsigned) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  if (x.isFloat())
    return x.wrap(arith::CmpFOp::create(b, ifFloat, x, y.beside(x)));
  CmpI predicate = x.isUnsigned() ? ifUnsigned : ifSigned;
  return x.wrap(arith::CmpIOp::create(b, predicate, x, y.beside(x)));
}

Expr operator==(Expr x, Operand y) {
  return compare(x, y, CmpF::OEQ, CmpI::eq, CmpI::eq);
}
Expr operator!=(Expr x, Operand y) {
  return compare(x, y, CmpF::UNE, CmpI::ne, CmpI::ne);
}
Expr operator<(Expr x, Operand y) {
  return compare(x, y, CmpF::OLT, CmpI::slt, CmpI::ult);
}
Expr operator<=(Expr x, Operand y) {
  return compare(x, y, CmpF::OLE, CmpI::sle, CmpI::ule);
}
Expr operator>(Expr x, Operand y) {
  return compare(x, y, CmpF::OGT, CmpI::sgt, CmpI::ugt);
}
Expr operator>=(Expr x, Operand y) {
  return compare(x, y, CmpF::OGE, CmpI::sge, CmpI::uge);
}

Expr select(Expr condition, Operand ifTrue, Operand ifFalse) {
  Expr first = ifTrue.beside(ifFalse);
  Expr second = ifFalse.beside(ifTrue);
  return first.wrap(condition.apply<arith::SelectOp>(first, second));
}

Expr max(Operand x, Operand y) {
  return arithmetic<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(x, y);
}
Expr min(Operand x, Operand y) {
  return arithmetic<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(x, y);
}

Expr atMost(Expr x, double limit) { return select(x > limit, limit, x); }
Expr atLeast(Expr x, double limit) { return select(x < limit, limit, x); }

Expr abs(Expr x) {
  if (x.isFloat())
    return x.apply<math::AbsFOp>();
  return x.isUnsigned() ? x : x.apply<math::AbsIOp>();
}

Expr sqrt(Expr x) { return x.apply<math::SqrtOp>(); }

Expr copySign(Operand magnitude, Expr sign) {
  return magnitude.beside(sign).apply<math::CopySignOp>(sign);
}

Expr withSignFlippedBy(Expr x, Expr sign) {
  Expr signBit = sign.toBits() & x.constant(-0.0).toBits();
  return (x.toBits() ^ signBit).fromBits(x.getElementType());
}

Expr hasSignBit(Expr x) { return Expr(x.getBuilder(), x.toBits()) < 0; }

Expr isNan(Expr x) { return x != x; }

Expr mulAdd(Expr x, Operand y, Operand z, Fma fma) {
  if (fma == Fma::No)
    return x * y + z;
  Expr factor = y.beside(x);
  return x.apply<math::FmaOp>(factor, z.beside(x));
}

Expr polynomial(Expr x, ArrayRef<double> coefficients, Fma fma) {
  Expr sum = x.constant(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(sum, x, coefficient, fma);
  return sum;
}

} // namespace mlir::mgb
