//===- Progression.h - Coordinates that a slice can give --------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_PROGRESSION_H
#define MGB_LIB_CONVERSION_PROGRESSION_H

#include "Mgb/Dialect/Polynomial.h"

namespace mlir::mgb {

/// `offset + step * dim`, where the offset and the step have no dimensions.
struct Progression {
  AffineExpr offset;
  AffineExpr step;
  /// If there is none, the step is 1.
  std::optional<unsigned> dim;
};

std::optional<Progression> matchProgression(AffineExpr coordinate);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_PROGRESSION_H
