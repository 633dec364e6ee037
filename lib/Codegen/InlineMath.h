//===- InlineMath.h - Maths functions as inline code ------------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_INLINEMATH_H
#define MGB_LIB_CODEGEN_INLINEMATH_H

#include "Expr.h"

#include "Mgb/Dialect/Target.h"

namespace mlir::mgb {

/// Emits the hot maths functions for one target. Each gives a scalar and every
/// lane of a vector the same bits.
class InlineMath {
public:
  explicit InlineMath(TargetAttr target);

  // f32 and f64.
  Expr exp(Expr x) const;
  Expr log(Expr x) const;
  Expr fmod(Expr x, Expr y) const;
  /// exp(x) / 2 and log(2 x), with no overflow on the way.
  Expr halfExp(Expr x) const;
  Expr logOfTwice(Expr x) const;

  // f32 only.
  Expr tanh(Expr x) const;
  Expr erf(Expr x) const;
  Expr erfc(Expr x) const;

private:
  /// An integer, both as a float and in the low bits of `encoded`, where it is
  /// offset by twice the exponent bias.
  struct Exponent {
    Expr value;
    Expr encoded;
  };

  /// The number `fraction` * 2^`exponent`.
  struct Scaled {
    Expr fraction;
    Exponent exponent;
  };

  Exponent nearestExponent(Expr x, double factor) const;
  Expr evaluate(Scaled number) const;
  Scaled scaledExp(Expr x) const;
  Scaled scaledGaussian(Expr x) const;
  Expr logOfScaled(Expr x, int exponent) const;
  Expr logF32(Expr f, Expr k) const;
  Expr logF64(Expr f, Expr k) const;

  Expr mulAdd(Expr x, Operand y, Operand z) const {
    return mgb::mulAdd(x, y, z, fma);
  }
  Expr polynomial(Expr x, ArrayRef<double> coefficients) const {
    return mgb::polynomial(x, coefficients, fma);
  }

  Fma fma;
  bool hasScalef;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_INLINEMATH_H
