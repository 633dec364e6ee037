//===- Equivalence.h - Ops as keys, by what they do -------------*- C++ -*-===//

#ifndef MGB_ANALYSIS_EQUIVALENCE_H
#define MGB_ANALYSIS_EQUIVALENCE_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// Makes ops equal as keys if they do the same to the same operands.
struct SameValue : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op);
  static bool isEqual(Operation *lhs, Operation *rhs);
};

/// Makes fusions, or calls, equal as keys if the same code serves both.
struct SameKernel : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op);
  static bool isEqual(Operation *lhs, Operation *rhs);
};

template <typename Kernel>
using KernelMap = DenseMap<Operation *, Kernel, SameKernel>;

/// The fusions within `root`, in order, but with equal ones together.
SmallVector<SmallVector<FusionOp, 1>> findEqualFusions(Operation *root);

} // namespace mlir::mgb

#endif // MGB_ANALYSIS_EQUIVALENCE_H
