//===- Polynomial.h - A normal form for extents and indices -----*- C++ -*-===//
//
// Addresses multiply indices by dynamic strides, and reshapes divide them by
// dynamic extents. Upstream simplifies such expressions only in part. Expanded
// into sums of products, with `a mod b` as `a - b * (a floordiv b)`, equal
// expressions look the same and a reshape cancels against a dense layout.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_DIALECT_POLYNOMIAL_H
#define MGB_DIALECT_POLYNOMIAL_H

#include "mlir/IR/AffineExpr.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mlir::mgb {

using AffineExprs = SmallVector<AffineExpr, 4>;

/// A sum of products of atoms: dimensions, symbols and quotients. Coefficients
/// wrap, as the index arithmetic that they stand for does.
class Polynomial {
public:
  struct Term {
    int64_t coefficient;
    /// In a fixed order, with repeats.
    SmallVector<AffineExpr, 2> atoms;
    bool operator==(const Term &) const = default;
  };

  Polynomial(int64_t constant = 0);
  explicit Polynomial(AffineExpr expr);
  explicit Polynomial(Term term);

  ArrayRef<Term> getTerms() const { return terms; }
  std::optional<int64_t> getConstant() const;
  AffineExpr toExpr(MLIRContext *context) const;

  /// Returns q and r with `*this == q * divisor + r`, where r holds the terms
  /// that `divisor` does not divide.
  std::pair<Polynomial, Polynomial> divide(const Polynomial &divisor) const;

  /// The change for each step of dimension `dim`, unless that varies.
  std::optional<Polynomial> getStride(unsigned dim) const;

  bool operator==(const Polynomial &) const = default;
  friend Polynomial operator+(const Polynomial &lhs, const Polynomial &rhs);
  friend Polynomial operator*(const Polynomial &lhs, const Polynomial &rhs);
  friend Polynomial operator-(const Polynomial &lhs, const Polynomial &rhs) {
    return lhs + rhs * -1;
  }

private:
  /// Sorted by their atoms, which all differ. No coefficient is 0.
  SmallVector<Term, 2> terms;
};

/// The one spelling of `expr`.
AffineExpr normalize(AffineExpr expr);

/// The normalized product of `factors`.
AffineExpr multiply(ArrayRef<AffineExpr> factors, MLIRContext *context);

/// The row-major position of `index` in an array of `extents`.
AffineExpr linearizeIndex(ArrayRef<AffineExpr> index,
                          ArrayRef<AffineExpr> extents, MLIRContext *context);

/// The inverse of `linearizeIndex`.
AffineExprs delinearizeIndex(AffineExpr position, ArrayRef<AffineExpr> extents);

/// Whether `expr` is a quotient or a remainder.
inline bool isDivision(AffineExpr expr) {
  return expr.getKind() == AffineExprKind::FloorDiv ||
         expr.getKind() == AffineExprKind::Mod;
}

/// The value of `expr`, if it is a constant.
std::optional<int64_t> getConstant(AffineExpr expr);

} // namespace mlir::mgb

#endif // MGB_DIALECT_POLYNOMIAL_H
