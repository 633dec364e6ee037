//===- Progression.cpp - Coordinates that a slice can give ----------------===//

#include "Progression.h"

#include "Mgb/Analysis/Access.h"

using namespace mlir;
using namespace mlir::mgb;

std::optional<Progression> mgb::matchProgression(AffineExpr coordinate) {
  MLIRContext *context = coordinate.getContext();
  coordinate = normalize(coordinate);
  uint64_t dims = getDimMask(coordinate);
  if (dims == 0)
    return Progression{coordinate, getAffineConstantExpr(1, context), {}};
  if (!llvm::has_single_bit(dims))
    return std::nullopt;

  unsigned dim = llvm::countr_zero(dims);
  Polynomial whole(coordinate);
  std::optional<Polynomial> step = whole.getStride(dim);
  if (!step)
    return std::nullopt;
  Polynomial offset =
      whole - *step * Polynomial(getAffineDimExpr(dim, context));
  return Progression{offset.toExpr(context), step->toExpr(context), dim};
}
