//===- Polynomial.cpp - A normal form for extents and indices -------------===//

#include "Mgb/Dialect/Polynomial.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::mgb;

using Term = Polynomial::Term;

/// A structural order, since the order of pointers would vary between runs.
static bool precedes(AffineExpr lhs, AffineExpr rhs) {
  if (lhs == rhs)
    return false;
  if (lhs.getKind() != rhs.getKind())
    return lhs.getKind() < rhs.getKind();
  if (auto dim = dyn_cast<AffineDimExpr>(lhs))
    return dim.getPosition() < cast<AffineDimExpr>(rhs).getPosition();
  if (auto symbol = dyn_cast<AffineSymbolExpr>(lhs))
    return symbol.getPosition() < cast<AffineSymbolExpr>(rhs).getPosition();
  if (auto constant = dyn_cast<AffineConstantExpr>(lhs))
    return constant.getValue() < cast<AffineConstantExpr>(rhs).getValue();
  auto left = cast<AffineBinaryOpExpr>(lhs);
  auto right = cast<AffineBinaryOpExpr>(rhs);
  return left.getLHS() == right.getLHS()
             ? precedes(left.getRHS(), right.getRHS())
             : precedes(left.getLHS(), right.getLHS());
}

static bool termPrecedes(const Term &lhs, const Term &rhs) {
  return std::ranges::lexicographical_compare(lhs.atoms, rhs.atoms, precedes);
}

static int64_t wrappingAdd(int64_t lhs, int64_t rhs) {
  return static_cast<int64_t>(static_cast<uint64_t>(lhs) + rhs);
}

static int64_t wrappingMul(int64_t lhs, int64_t rhs) {
  return static_cast<int64_t>(static_cast<uint64_t>(lhs) * rhs);
}

static Polynomial floorDivide(const Polynomial &dividend,
                              const Polynomial &divisor, MLIRContext *context) {
  // Only an empty array has a divisor of 0, and nothing indexes it.
  if (divisor == 0)
    return 0;
  auto [quotient, rest] = dividend.divide(divisor);
  if (rest == 0)
    return quotient;
  AffineExpr atom = rest.toExpr(context).floorDiv(divisor.toExpr(context));
  if (atom.getKind() != AffineExprKind::FloorDiv)
    return quotient + Polynomial(atom);
  return quotient + Polynomial(Term{1, {atom}});
}

Polynomial::Polynomial(int64_t constant) : Polynomial(Term{constant, {}}) {}

Polynomial::Polynomial(Term term) {
  if (term.coefficient != 0)
    terms.push_back(std::move(term));
}

Polynomial::Polynomial(AffineExpr expr) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary) {
    std::optional<int64_t> constant = mgb::getConstant(expr);
    *this = constant ? Polynomial(*constant) : Polynomial(Term{1, {expr}});
    return;
  }
  Polynomial lhs(binary.getLHS());
  Polynomial rhs(binary.getRHS());
  MLIRContext *context = expr.getContext();
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    *this = lhs + rhs;
    break;
  case AffineExprKind::Mul:
    *this = lhs * rhs;
    break;
  case AffineExprKind::Mod:
    *this = lhs - rhs * floorDivide(lhs, rhs, context);
    break;
  case AffineExprKind::CeilDiv:
    *this = floorDivide(lhs + rhs - 1, rhs, context);
    break;
  default:
    *this = floorDivide(lhs, rhs, context);
  }
}

std::optional<int64_t> Polynomial::getConstant() const {
  if (terms.empty())
    return 0;
  if (terms.size() == 1 && terms.front().atoms.empty())
    return terms.front().coefficient;
  return std::nullopt;
}

/// A long sum, as of the operands of a wide concat, becomes a balanced tree.
/// Upstream recurses into the whole of each side of an addition.
static AffineExpr addUp(ArrayRef<Term> terms, MLIRContext *context) {
  constexpr size_t kMaxChain = 64;
  if (size_t half = terms.size() / 2; terms.size() > kMaxChain) {
    AffineExpr front = addUp(terms.take_front(half), context);
    return front + addUp(terms.drop_front(half), context);
  }
  AffineExpr sum = getAffineConstantExpr(0, context);
  for (const Term &term : terms) {
    AffineExpr product = getAffineConstantExpr(term.coefficient, context);
    for (AffineExpr atom : term.atoms)
      product = product * atom;
    sum = sum + product;
  }
  return sum;
}

AffineExpr Polynomial::toExpr(MLIRContext *context) const {
  return addUp(terms, context);
}

std::pair<Polynomial, Polynomial>
Polynomial::divide(const Polynomial &divisor) const {
  if (divisor == 0)
    return {0, *this};
  // The quotient is guessed from one term, and kept if it removes whole terms.
  const Term &lead = divisor.terms.back();
  Polynomial quotient;
  Polynomial rest = *this;
  for (const Term &term : terms) {
    if (lead.coefficient < 0 || term.coefficient % lead.coefficient != 0 ||
        !std::ranges::includes(term.atoms, lead.atoms, precedes))
      continue;
    Term factor{term.coefficient / lead.coefficient, {}};
    std::ranges::set_difference(term.atoms, lead.atoms,
                                std::back_inserter(factor.atoms), precedes);
    Polynomial smaller = rest - Polynomial(factor) * divisor;
    if (smaller.terms.size() + divisor.terms.size() != rest.terms.size())
      continue;
    quotient = quotient + Polynomial(factor);
    rest = smaller;
  }
  return {quotient, rest};
}

std::optional<Polynomial> Polynomial::getStride(unsigned dim) const {
  auto usesDim = [&](AffineExpr atom) { return atom.isFunctionOfDim(dim); };
  Polynomial stride;
  for (Term term : terms) {
    auto *atom = llvm::find_if(term.atoms, usesDim);
    if (atom == term.atoms.end())
      continue;
    if (!isa<AffineDimExpr>(*atom))
      return std::nullopt;
    term.atoms.erase(atom);
    if (llvm::any_of(term.atoms, usesDim))
      return std::nullopt;
    stride = stride + Polynomial(term);
  }
  return stride;
}

namespace mlir::mgb {

Polynomial operator+(const Polynomial &lhs, const Polynomial &rhs) {
  SmallVector<Term> merged;
  std::ranges::merge(lhs.terms, rhs.terms, std::back_inserter(merged),
                     termPrecedes);
  Polynomial sum;
  for (Term &term : merged) {
    if (!sum.terms.empty() && sum.terms.back().atoms == term.atoms)
      term.coefficient =
          wrappingAdd(term.coefficient, sum.terms.pop_back_val().coefficient);
    if (term.coefficient != 0)
      sum.terms.push_back(std::move(term));
  }
  return sum;
}

Polynomial operator*(const Polynomial &lhs, const Polynomial &rhs) {
  Polynomial product;
  for (const Term &left : lhs.terms) {
    for (const Term &right : rhs.terms) {
      Term term{wrappingMul(left.coefficient, right.coefficient), {}};
      std::ranges::merge(left.atoms, right.atoms,
                         std::back_inserter(term.atoms), precedes);
      product = product + Polynomial(std::move(term));
    }
  }
  return product;
}

} // namespace mlir::mgb

AffineExpr mgb::normalize(AffineExpr expr) {
  if (!isa<AffineBinaryOpExpr>(expr))
    return expr;
  return Polynomial(expr).toExpr(expr.getContext());
}

AffineExpr mgb::multiply(ArrayRef<AffineExpr> factors, MLIRContext *context) {
  Polynomial product = 1;
  for (AffineExpr factor : factors)
    product = product * Polynomial(factor);
  return product.toExpr(context);
}

AffineExpr mgb::linearizeIndex(ArrayRef<AffineExpr> index,
                               ArrayRef<AffineExpr> extents,
                               MLIRContext *context) {
  Polynomial position;
  for (auto [coordinate, extent] : llvm::zip_equal(index, extents))
    position = position * Polynomial(extent) + Polynomial(coordinate);
  return position.toExpr(context);
}

AffineExprs mgb::delinearizeIndex(AffineExpr position,
                                  ArrayRef<AffineExpr> extents) {
  MLIRContext *context = position.getContext();
  AffineExprs index;
  Polynomial whole(position);
  Polynomial outer;
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    if (extent == 1) {
      index.push_back(getAffineConstantExpr(0, context));
      continue;
    }
    Polynomial stride(multiply(extents.drop_front(axis + 1), context));
    Polynomial quotient = floorDivide(whole, stride, context);
    index.push_back((quotient - outer * Polynomial(extent)).toExpr(context));
    outer = quotient;
  }
  return index;
}

std::optional<int64_t> mgb::getConstant(AffineExpr expr) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  return std::nullopt;
}
