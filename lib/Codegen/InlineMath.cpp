//===- InlineMath.cpp - Which maths functions are inline code -------------===//

#include "InlineMath.h"

#include "InlineTrig.h"
#include "Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/TargetParser/Triple.h"

#include <cmath>

namespace mlir::mgb {

using Choice = TypeSwitch<Operation *, std::optional<InlineResult>>;

InlineMath::InlineMath(TargetAttr target)
    : fma(static_cast<Fma>(target.hasFeature("fma") ||
                           llvm::Triple(target.getTriple()).isAArch64())),
      hasAvx512(target.hasFeature("avx512vl")) {}

std::optional<InlineResult> InlineMath::emit(Operation *op,
                                             ArrayRef<Expr> operands) const {
  Expr x = operands.front();
  Expr y = operands.back();
  if (x.isF64() && fma == Fma::No &&
      isa<math::TanhOp, math::ErfOp, math::ErfcOp>(op))
    return std::nullopt;
  return Choice(op)
      .Case([&](math::ExpOp) { return exp(x); })
      .Case([&](math::LogOp) { return log(x); })
      .Case([&](math::TanhOp) { return tanh(x); })
      .Case([&](math::ErfOp) { return erf(x); })
      .Case([&](math::ErfcOp) { return erfc(x); })
      .Case([&](math::RsqrtOp) { return 1 / sqrt(x); })
      .Case([&](arith::RemFOp) { return fmod(x, y); })
      .Default([&](Operation *) {
        return fma == Fma::Yes ? emitWithFma(op, x, y) : std::nullopt;
      });
}

/// These keep their bounds by catching rounding errors, which takes an FMA.
std::optional<InlineResult> InlineMath::emitWithFma(Operation *op, Expr x,
                                                    Expr y) const {
  if (x.isF64() && isa<math::TanOp>(op))
    return std::nullopt;
  auto masks = static_cast<Masks>(hasAvx512);
  return Choice(op)
      .Case([&](math::Exp2Op) { return exp2(x); })
      .Case([&](math::ExpM1Op) { return expm1(x); })
      .Case([&](math::SinhOp) { return sinh(x); })
      .Case([&](math::CoshOp) { return cosh(x); })
      .Case([&](math::Log2Op) { return log2(x); })
      .Case([&](math::Log10Op) { return log10(x); })
      .Case([&](math::Log1pOp) { return log1p(x); })
      .Case([&](math::PowFOp) { return pow(x, y); })
      .Case([&](math::SinOp) { return emitSin(x, masks); })
      .Case([&](math::CosOp) { return emitCos(x, masks); })
      .Case([&](math::TanOp) { return emitTanF32(x); })
      .Case([&](math::AsinOp) { return emitAsin(x); })
      .Case([&](math::AcosOp) { return emitAcos(x); })
      .Case([&](math::AtanOp) { return emitAtan(x); })
      .Case([&](math::Atan2Op) { return emitAtan2(x, y); })
      .Default([](Operation *) { return std::nullopt; });
}

/// SLEEF's fmod fails on huge quotients. C's, which `arith.remf` calls lane by
/// lane, is exact on all, and one FMA is exact on those that fit the fraction.
Expr InlineMath::fmod(Expr x, Expr y) const {
  if (fma == Fma::No)
    return x % y;
  Expr a = abs(x);
  Expr b = abs(y);
  Expr quotient = (a / b).apply<math::TruncOp>();
  Expr rest = mulAdd(-quotient, b, a);
  // The division may have rounded up to an integer.
  Expr remainder = copySign(select(rest < 0, rest + b, rest), x);
  // A zero divisor and NaN, which masked lanes often hold, already give NaN.
  Expr isHuge = (quotient >= std::ldexp(1, x.getFractionBits())) & (b > 0);
  return selectRarely(
      isHuge | (b == kInfinity), [&] { return x % y; }, remainder);
}

} // namespace mlir::mgb
