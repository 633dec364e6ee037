//===- InlineMath.h - Maths functions as inline code ------------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_INLINEMATH_H
#define MGB_LIB_CODEGEN_INLINEMATH_H

#include "Expr.h"
#include "Pair.h"

#include "Mgb/Dialect/Target.h"

namespace mlir::mgb {

/// What inline code makes of a function.
struct InlineResult {
  InlineResult(Expr value, std::optional<Expr> needsLibrary = {})
      : value(value), needsLibrary(needsLibrary) {}

  Expr value;
  /// The lanes whose arguments are beyond the inline code, if any can be.
  std::optional<Expr> needsLibrary;
};

/// Emits the hot maths functions in f32 and f64 for one target. Each gives a
/// scalar and every lane of a vector the same bits.
class InlineMath {
public:
  explicit InlineMath(TargetAttr target);

  /// Emits `op` on `operands`, unless that is left to a library.
  std::optional<InlineResult> emit(Operation *op,
                                   ArrayRef<Expr> operands) const;

  Expr log(Expr x) const;
  /// exp(x) / 2 and log(2 x), with no overflow on the way.
  Expr halfExp(Expr x) const;
  Expr logOfTwice(Expr x) const;

  bool hasFma() const { return fma == Fma::Yes; }

private:
  /// An integer, both as a float and in the low bits of `encoded`, where it is
  /// offset by twice the exponent bias.
  struct Exponent {
    Expr value;
    Expr encoded;
  };

  /// The number `fraction` 2^`exponent`.
  struct Scaled {
    Expr fraction;
    Exponent exponent;
  };

  /// The number (1 + `f`) 2^`k`, with 1 + `f` in [sqrt(1/2), sqrt(2)). Where
  /// the logarithm is not finite, it is `f` + `k`.
  struct Octaves {
    Expr f;
    Expr k;
  };

  std::optional<InlineResult> emitWithFma(Operation *op, Expr x, Expr y) const;
  Expr fmod(Expr x, Expr y) const;

  // InlineExp.cpp
  Exponent nearestExponent(Expr x, double factor) const;
  Expr evaluate(Scaled number) const;
  Expr expOfReduced(Expr rHigh, Expr n) const;
  Pair expm1OfReduced(Expr x, Expr n, std::optional<Expr> xLow = {}) const;
  Scaled scaledExp(Expr x) const;
  Scaled scaledGaussian(Expr x) const;
  Pair halfExpm1(Expr x) const;
  Expr exp(Expr x) const;
  Expr exp(Pair x) const;
  Expr exp2(Expr x) const;
  Expr expm1(Expr x) const;
  Expr tanh(Expr x) const;
  Expr tanhF32(Expr a) const;
  Expr tanhF64(Expr a) const;
  InlineResult sinh(Expr x) const;
  InlineResult cosh(Expr x) const;

  // InlineLog.cpp
  Octaves splitOctaves(Expr x) const;
  Octaves splitOctavesByBits(Expr x) const;
  Expr logOf(Octaves x) const;
  Pair log1pOfReduced(Expr f) const;
  Expr logInBase(Expr x, ArrayRef<double> ofE, ArrayRef<double> ofTwo) const;
  Pair halfLog(Octaves x) const;
  Expr log2(Expr x) const;
  Expr log10(Expr x) const;
  Expr log1p(Expr x) const;

  // Powers.cpp
  InlineResult pow(Expr x, Expr y) const;
  InlineResult powByLogarithm(Expr x, Expr y) const;

  // InlineErf.cpp
  Expr erf(Expr x) const;
  Expr erfc(Expr x) const;
  Expr erfcOfPositive(Expr a) const;

  Expr mulAdd(Expr x, Operand y, Operand z) const {
    return mgb::mulAdd(x, y, z, fma);
  }
  Expr polynomial(Expr x, ArrayRef<double> coefficients) const {
    return mgb::polynomial(x, coefficients, fma);
  }

  Fma fma;
  bool hasAvx512;
};

/// The numbers for `like`'s type.
inline ArrayRef<double> forType(Expr like, ArrayRef<double> f32,
                                ArrayRef<double> f64) {
  return like.isF64() ? f64 : f32;
}

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_INLINEMATH_H
