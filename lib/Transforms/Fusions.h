//===- Fusions.h - Fusions that other passes make ---------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_FUSIONS_H
#define MGB_LIB_TRANSFORMS_FUSIONS_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// A concat with more operands is not fused, but copied piece by piece: within
/// a kernel, every element would test every operand.
inline constexpr unsigned kMaxFusedConcatOperands = 8;

inline bool isWideConcat(Operation *op) {
  return isa<ConcatOp>(op) && op->getNumOperands() > kMaxFusedConcatOperands;
}

/// Builds a fusion of `op` alone, which `shapes` has visited, and gives what
/// stands for its result.
Value outlineAlone(ImplicitLocOpBuilder &builder, Operator op,
                   SymbolicShapes &shapes);

/// A fusion that copies `source` to a tensor or memref of the same shape.
FusionOp createCopyFusion(ImplicitLocOpBuilder &builder, Value source,
                          Value destination);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_FUSIONS_H
