//===- Rewrites.h - Small rewrites that passes share ------------*- C++ -*-===//

#ifndef MGB_TRANSFORMS_REWRITES_H
#define MGB_TRANSFORMS_REWRITES_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// Visits each block within `root` but the bodies of fusions, which are closed:
/// a schedule names their ops by position.
void walkOutsideFusions(Operation *root, function_ref<void(Block &)> visit);

/// Erases the dead ops of `block`, or those of them that `mayErase` accepts.
void eraseDeadOps(Block &block, function_ref<bool(Operation *)> mayErase = {});

/// Of equal ops in `block` that have no effects and that `mayMerge` accepts,
/// keeps the first.
void mergeEqualOps(Block &block, function_ref<bool(Operation *)> mayMerge);

/// A `tensor.empty` with the shape and elements of `like`, whose `extents` are
/// in the symbols of `shapes`.
Value createEmptyLike(OpBuilder &builder, Location loc, Value like,
                      ArrayRef<AffineExpr> extents, SymbolicShapes &shapes);

/// `value` as `type`, which has the same bits: it differs in signedness, or is
/// the LLVM dialect's counterpart. The cast vanishes on the way to LLVM.
Value castTo(ImplicitLocOpBuilder &builder, Type type, Value value);

/// Removes those casts from `root`, or reports one that has no counterpart in
/// `place`.
LogicalResult removeCasts(Operation *root, StringRef place);

/// Rewrites a constant in upstream's terms, unless it is in a fusion.
void lowerConstant(SconstOp op);

} // namespace mlir::mgb

#endif // MGB_TRANSFORMS_REWRITES_H
