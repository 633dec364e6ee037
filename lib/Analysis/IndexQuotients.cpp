//===- IndexQuotients.cpp - Divisions of bounded indices ------------------===//

#include "IndexQuotients.h"

#include "Mgb/Analysis/Access.h"
#include "Mgb/Dialect/Polynomial.h"

using namespace mlir;
using namespace mlir::mgb;

/// Drops the dimensions that cannot carry into a quotient: if d < e, then
/// `(a * e + d) floordiv (b * e)` is `a floordiv b`.
static AffineExpr simplifyQuotient(const Polynomial &dividend,
                                   const Polynomial &divisor,
                                   ArrayRef<AffineExpr> extents,
                                   MLIRContext *context) {
  for (const Polynomial::Term &term : dividend.getTerms()) {
    if (term.coefficient != 1 || term.atoms.size() != 1 ||
        !isa<AffineDimExpr>(term.atoms.front()))
      continue;
    Polynomial extent(
        extents[cast<AffineDimExpr>(term.atoms.front()).getPosition()]);
    auto [a, restOfDividend] = (dividend - Polynomial(term)).divide(extent);
    auto [b, restOfDivisor] = divisor.divide(extent);
    if (restOfDividend == 0 && restOfDivisor == 0)
      return simplifyQuotient(a, b, extents, context);
  }
  return dividend == 0
             ? getAffineConstantExpr(0, context)
             : dividend.toExpr(context).floorDiv(divisor.toExpr(context));
}

AffineExpr mgb::simplifyQuotients(AffineExpr expr,
                                  ArrayRef<AffineExpr> extents) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return expr;
  AffineExpr lhs = simplifyQuotients(binary.getLHS(), extents);
  AffineExpr rhs = simplifyQuotients(binary.getRHS(), extents);
  if (!isDivision(expr))
    return getAffineBinaryOpExpr(expr.getKind(), lhs, rhs);
  AffineExpr quotient = simplifyQuotient(Polynomial(lhs), Polynomial(rhs),
                                         extents, expr.getContext());
  return expr.getKind() == AffineExprKind::Mod ? lhs - quotient * rhs
                                               : quotient;
}
