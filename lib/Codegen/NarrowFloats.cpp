//===- NarrowFloats.cpp - Conversions of f16 and bf16 ---------------------===//

#include "NarrowFloats.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/TargetParser/Triple.h"

#include <cmath>

namespace mlir::mgb {

static constexpr int kF16Sign = 0x8000;
static constexpr int kF16Infinity = 0x7C00;
static constexpr int kF16QuietNan = 0x7E00;
static constexpr int kBF16QuietBit = 0x40;
/// How many more fraction bits f32 has than f16, and how much more bias.
static constexpr int kExtraFractionBits = 13;
static constexpr int kExtraBias = 112;

static Expr toWideBits(Expr narrow) {
  return narrow.toBits().convert<arith::ExtUIOp>(
      narrow.getBuilder().getI32Type());
}

static Expr fromWideBits(Expr bits, Type narrowType) {
  return bits.convert<arith::TruncIOp>(bits.getBuilder().getI16Type())
      .fromBits(narrowType);
}

static Expr shiftRightToNearestEven(Expr bits, int count) {
  Expr isOdd = (bits >> count) & 1;
  return (bits + ((1 << (count - 1)) - 1) + isOdd) >> count;
}

/// Converts f64 to f32 towards zero, and sets the last bit if that was inexact.
/// Rounding the result to a narrower type is then the same as rounding `x`.
static Expr roundToOdd(Expr x) {
  Type f32 = x.getBuilder().getF32Type();
  Expr nearest = x.convert<arith::TruncFOp>(f32);
  Expr back = nearest.convert<arith::ExtFOp>(x.getElementType());
  Expr bits = nearest.toBits();
  Expr towardZero = select(abs(back) > abs(x), bits - 1, bits);
  return select(back != x, towardZero | 1, bits).fromBits(f32);
}

/// Whether `x` is one operation on bf16 values. If it is NaN, it then has their
/// payload or none, and rounding cannot carry into its exponent.
static bool isResultOfBF16(Value x) {
  Operation *op = x.getDefiningOp();
  return isa_and_present<arith::AddFOp, arith::SubFOp, arith::MulFOp,
                         arith::DivFOp, arith::NegFOp, arith::MaximumFOp,
                         arith::MinimumFOp, math::AbsFOp, math::SqrtOp>(op) &&
         llvm::all_of(op->getOperands(), [](Value operand) {
           auto extension = operand.getDefiningOp<arith::ExtFOp>();
           return extension && getElementTypeOrSelf(extension.getIn()).isBF16();
         });
}

static Expr truncateToBF16(Expr x) {
  Expr bits = x.toBits();
  Expr rounded = shiftRightToNearestEven(bits, 16);
  if (!isResultOfBF16(x))
    rounded = select(isNan(x), (bits >> 16) | kBF16QuietBit, rounded);
  return fromWideBits(rounded, x.getBuilder().getBF16Type());
}

static Expr truncateToF16(Expr x) {
  Expr a = abs(x);
  Expr normal = shiftRightToNearestEven(a.toBits(), kExtraFractionBits) -
                (kExtraBias << 10);
  // The ulp of 0.5 in f32 is the least subnormal f16.
  Expr subnormal = (a + 0.5).toBits() - a.constant(0.5).toBits();
  Expr magnitude = select(a < 0x1p-14, subnormal, min(normal, kF16Infinity));
  Expr sign = (x.toBits() >> 16) & kF16Sign;
  return fromWideBits(select(isNan(x), kF16QuietNan, magnitude) | sign,
                      x.getBuilder().getF16Type());
}

static Expr extendF16(Expr x) {
  Type f32 = x.getBuilder().getF32Type();
  Expr bits = toWideBits(x);
  Expr magnitude = bits & (kF16Sign - 1);
  // Multiplying corrects the bias, and also normalises subnormals.
  Expr finite = (magnitude << kExtraFractionBits).fromBits(f32) *
                std::ldexp(1, kExtraBias);
  Expr special = finite.toBits() | finite.constant(kInfinity).toBits();
  Expr result = select(magnitude < kF16Infinity, finite, special.fromBits(f32));
  return copySign(result, (bits << 16).fromBits(f32));
}

/// Hides that `x` came from f16. LLVM would move work such as `floor` into f16,
/// which x86 then does lane by lane.
static Expr keepInF32(Expr x) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  StringAttr fence = b.getStringAttr("llvm.arithmetic.fence");
  return x.wrap(LLVM::CallIntrinsicOp::create(b, x.getType(), fence, Value(x))
                    .getResult(0));
}

NarrowFloats::NarrowFloats(TargetAttr target)
    : convertsF16(target.hasFeature("f16c") ||
                  llvm::Triple(target.getTriple()).isAArch64()) {}

Expr NarrowFloats::extend(Expr x) const {
  Type f32 = x.getBuilder().getF32Type();
  if (x.getElementType().isBF16())
    return (toWideBits(x) << 16).fromBits(f32);
  return convertsF16 ? keepInF32(x.convert<arith::ExtFOp>(f32)) : extendF16(x);
}

Expr NarrowFloats::truncate(Expr x, Type type) const {
  Expr single = x.isF64() ? roundToOdd(x) : x;
  if (type.isBF16())
    return truncateToBF16(single);
  return convertsF16 ? single.convert<arith::TruncFOp>(type)
                     : truncateToF16(single);
}

} // namespace mlir::mgb
