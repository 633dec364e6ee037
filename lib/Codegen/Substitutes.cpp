//===- Substitutes.cpp - Exact ops that LLVM makes slow code of -----------===//

#include "Substitutes.h"

#include "Avx512.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

namespace mlir::mgb {

/// The reciprocal, which can leave a loop, is too large by more than the
/// roundings lose. That is still less than 1 part in the dividend, by which a
/// quotient that is no integer falls short of the next one.
static Expr divideAsFloats(Expr x, Expr y) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  Type type = x.getElementType();
  bool isNarrow = x.getBitWidth() < 32;
  Type floatType = isNarrow ? b.getF32Type() : b.getF64Type();
  Expr reciprocal = (1 + (isNarrow ? 0x1p-20 : 0x1p-40)) / y.toFloat(floatType);
  Expr quotient = x.toFloat(floatType) * reciprocal;
  if (isNarrow)
    return quotient.convert<arith::FPToSIOp>(b.getI32Type())
        .convert<arith::TruncIOp>(type);
  return x.isUnsigned() ? quotient.convert<arith::FPToUIOp>(type)
                        : quotient.convert<arith::FPToSIOp>(type);
}

/// The floor of an f64 from 0 to 2^52, without the conversion that AVX2 lacks.
static Expr floorToInteger(Expr x) {
  Expr shifted = x.apply<math::FloorOp>() + 0x1p52;
  return shifted.toBits() ^ x.constant(0x1p52).toBits();
}

/// Two estimates from below find some 49 bits each, which leaves 0 or 1.
static Expr divideU64(Expr x, Expr y) {
  Type f64 = x.getBuilder().getF64Type();
  Expr reciprocal = (1 - 0x1p-50) / y.toFloat(f64);
  auto estimate = [&](Expr dividend, Expr factor) {
    return floorToInteger(dividend.toFloat(f64) * factor);
  };
  Expr coarse = estimate(x, reciprocal * 0x1p-12) << 12;
  Expr rest = x - coarse * y;
  Expr fine = estimate(rest, reciprocal);
  Expr quotient = coarse + fine;
  return select(rest - fine * y >= y, quotient + 1, quotient);
}

static Expr divideIntegers(Expr x, Expr y) {
  if (x.getBitWidth() < 64)
    return divideAsFloats(x, y);
  if (x.isUnsigned())
    return divideU64(x, y);
  Expr sign = (x ^ y) >> 63;
  Expr size = divideU64(abs(x).asUnsigned(), abs(y).asUnsigned());
  return (size ^ sign) - sign;
}

/// Each half of the bits becomes the fraction of a float, and only their sum
/// rounds.
static Expr convertI64ToF64(Expr x) {
  Type f64 = x.getBuilder().getF64Type();
  auto asFraction = [&](Expr half, double power) {
    return (half ^ x.constant(APFloat(power).bitcastToAPInt())).fromBits(f64);
  };
  Expr high = asFraction(x.asUnsigned() >> 32, 0x1p84 + 0x1p63);
  Expr low = asFraction(x & 0xFFFFFFFF, 0x1p52);
  return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}

Substitutes::Substitutes(TargetAttr target)
    : hasAvx2(target.hasFeature("avx2")),
      hasAvx512(target.hasFeature("avx512vl") &&
                target.hasFeature("avx512dq")) {}

/// LLVM divides by a constant with a multiplication, which is scalar only for
/// 64 bits. There, just AVX-512 can do better. NEON cannot multiply them at
/// all.
bool Substitutes::replacesDivisionBy(Value divisor) const {
  Type type = getElementTypeOrSelf(divisor);
  APInt constant;
  if (matchPattern(divisor, m_ConstantInt(&constant)))
    return type.isInteger(64) && hasAvx512 && !constant.abs().isPowerOf2();
  return type.isInteger(8) || type.isInteger(16) || type.isInteger(32) ||
         (type.isInteger(64) && hasAvx2);
}

bool Substitutes::replaces(Operation *op) const {
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()))
    return false;
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  if (!type || type.getRank() != 1 || type.isScalable())
    return false;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return replacesDivisionBy(op->getOperand(1));
  if (isa<arith::SIToFPOp>(op))
    return hasAvx2 && !hasAvx512 && type.getElementType().isF64() &&
           getElementTypeOrSelf(op->getOperand(0)).isInteger(64);
  // With a constant, LLVM already skips what that rules out.
  return isa<arith::MaximumFOp, arith::MinimumFOp>(op) && hasAvx512 &&
         isa<Float32Type, Float64Type>(type.getElementType()) &&
         llvm::none_of(op->getOperands(), [](Value operand) {
           return matchPattern(operand, m_Constant());
         });
}

Expr Substitutes::emit(Operation *op, ArrayRef<Expr> operands) const {
  Expr x = operands.front();
  Expr y = operands.back();
  if (isa<arith::SIToFPOp>(op))
    return convertI64ToF64(x);
  if (x.isFloat()) {
    Expr number = isa<arith::MaximumFOp>(op) ? avx512::maxNumber(x, y)
                                             : avx512::minNumber(x, y);
    return select(isNan(x) | isNan(y), std::nan(""), number);
  }
  if (isa<arith::DivUIOp, arith::RemUIOp>(op)) {
    x = x.asUnsigned();
    y = y.asUnsigned();
  }
  Expr quotient = divideIntegers(x, y);
  return isa<arith::DivSIOp, arith::DivUIOp>(op) ? quotient : x - quotient * y;
}

} // namespace mlir::mgb
