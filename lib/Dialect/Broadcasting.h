//===- Broadcasting.h - The common shape of operands ------------*- C++ -*-===//

#ifndef MGB_LIB_DIALECT_BROADCASTING_H
#define MGB_LIB_DIALECT_BROADCASTING_H

#include "Mgb/Dialect/SymbolicShapes.h"

namespace mlir::mgb {

/// Of two extents that must be equal, the more informative.
inline AffineExpr preferConstant(AffineExpr first, AffineExpr second) {
  return !getConstant(first) && getConstant(second) ? second : first;
}

AffineExprs getBroadcastExtents(ValueRange arrays, SymbolicShapes &shapes);

/// The index into `operand` when it is broadcast to an array indexed by
/// `index`.
AffineExprs getBroadcastIndex(Value operand, ArrayRef<AffineExpr> index,
                              SymbolicShapes &shapes);

/// Appends what it takes for `operand` to broadcast to `extents`.
void requireBroadcast(Value operand, ArrayRef<AffineExpr> extents,
                      SymbolicShapes &shapes,
                      SmallVectorImpl<Requirement> &requirements);

/// Appends that none of `sizes` is negative.
void requireSizes(ArrayRef<AffineExpr> sizes, SymbolicShapes &shapes,
                  SmallVectorImpl<Requirement> &requirements);

/// Appends what it takes for `arrays` to broadcast together.
void requireCommonShape(ValueRange arrays, SymbolicShapes &shapes,
                        SmallVectorImpl<Requirement> &requirements);

} // namespace mlir::mgb

#endif // MGB_LIB_DIALECT_BROADCASTING_H
