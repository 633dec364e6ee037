//===- Requirements.h - Requirements that upstream's ops share --*- C++ -*-===//

#ifndef MGB_DIALECT_REQUIREMENTS_H
#define MGB_DIALECT_REQUIREMENTS_H

#include "Mgb/Dialect/SymbolicShapes.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace mlir::mgb {

/// Appends what it takes for `slice` to lie within `array`.
void requireWithin(OffsetSizeAndStrideOpInterface slice, Value array,
                   SymbolicShapes &shapes,
                   SmallVectorImpl<Requirement> &requirements);

/// Whether any part of `expr` divides by something that `matches`.
bool hasDivisor(AffineExpr expr, function_ref<bool(AffineExpr)> matches);

/// Whether any part of `expr` divides by a constant that is not positive.
bool hasBadDivisor(AffineExpr expr);

} // namespace mlir::mgb

#endif // MGB_DIALECT_REQUIREMENTS_H
