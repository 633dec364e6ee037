//===- InlineErf.cpp - The error function and its complement --------------===//

#include "InlineMath.h"

#include "Coefficients.h"

namespace mlir::mgb {

/// The eighth root of erfc is close to a short polynomial. Squaring it three
/// times in the form w = m (1 - erfc^(1/m)) neither cancels nor magnifies
/// errors, and the last step cannot exceed 1.
static Expr erfBySquaring(Expr a, Fma fma) {
  Expr w = mulAdd(a, polynomial(a, kErfF32, fma), a, fma);
  for (double m : {8, 4, 2})
    w = mulAdd(w * (-0.5 / m), w, w, fma);
  return w;
}

Expr InlineMath::erf(Expr x) const {
  if (x.isF64()) {
    Expr a = abs(x);
    Expr small = mulAdd(a, polynomial(a * a, kErfF64), a);
    Expr large = 1 - erfcOfPositive(a);
    return copySign(select(a < 1, small, large), x);
  }
  Expr a = atMost(abs(x), kErfPieces.limit);
  return copySign(
      hasAvx512 ? avx512::evaluate(kErfPieces, a) : erfBySquaring(a, fma), x);
}

/// erfc(a) is exp(-a^2) / (1 + 2 a) times a factor between 1 and 1.3.
Expr InlineMath::erfcOfPositive(Expr a) const {
  a = atMost(a, a.isF64() ? 27.3 : kErfcxPieces.limit);
  auto [gaussian, exponent] = scaledGaussian(a);
  if (hasAvx512 && !a.isF64())
    return evaluate({gaussian * avx512::evaluate(kErfcxPieces, a), exponent});

  Expr q = a / (a + 2);
  Expr excess = polynomial(q - 0.5, forType(a, kErfcF32, kErfcF64));
  Expr numerator = mulAdd(gaussian * q, excess, gaussian);
  // The longer polynomial leaves no room for the divisor's rounding.
  Expr fraction = a.isF64() ? divide(numerator, exactSum(1, a + a)).round()
                            : numerator / mulAdd(a, 2, 1);
  return evaluate({fraction, exponent});
}

Expr InlineMath::erfc(Expr x) const {
  Expr tail = erfcOfPositive(abs(x));
  return select(x < 0, 2 - tail, tail);
}

} // namespace mlir::mgb
