//===- Avx512.h - Instructions that LLVM has no portable form of -*- C++ -*-==//

#ifndef MGB_LIB_CODEGEN_AVX512_H
#define MGB_LIB_CODEGEN_AVX512_H

#include "Expr.h"

namespace mlir::mgb {

/// An f32 function from 0 to `limit` as 16 polynomials, each in the distance
/// from its centre. Each binade of 2 + `scale` a holds four of them.
struct Pieces {
  /// Rows of 16: the centres, then the coefficients from the constant term up.
  ArrayRef<double> table;
  double limit;
  double scale;
};

namespace avx512 {

/// Each row of the table is one register, and reading it is one permutation.
/// `a` must be NaN or in the function's range.
Expr evaluate(const Pieces &pieces, Expr a);

/// x 2^n, rounded once.
Expr scale(Expr x, Expr n);

/// floor(log2 |x|), which is infinite for 0 and infinity.
Expr getExponent(Expr x);

/// x scaled into [1, 2). Zeros and infinity give 1; negative numbers give NaN.
Expr getMantissa(Expr x);

/// The larger or smaller operand, with -0 below +0. A number beats NaN.
Expr maxNumber(Expr x, Expr y);
Expr minNumber(Expr x, Expr y);

} // namespace avx512
} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_AVX512_H
