//===- Kernels.h - The functions that a schedule becomes --------*- C++ -*-===//
//
// The first arguments of each are the fusion's operands, as storage types.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_KERNELS_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_KERNELS_H

#include "LoopPlan.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// Fills in a kernel that does whole items. Its last arguments are the first
/// item and the one after the last.
void emitItemKernel(const LoopPlan &plan, func::FuncOp kernel);

/// Fills in a kernel that does one sweep of a range of pieces of split rows.
/// Its last arguments are the scratch memory, the batch's first item and number
/// of items, and then the first piece and the one after the last.
void emitSweepKernel(const LoopPlan &plan, unsigned sweep, func::FuncOp kernel);

/// Whether `sweep` leaves any work for a merge kernel.
bool needsMerge(const KernelGraph &graph, unsigned sweep);

/// Fills in the kernel that follows that sweep of a batch. Its arguments are
/// the same, but for the range of pieces.
void emitMergeKernel(const LoopPlan &plan, unsigned sweep, func::FuncOp kernel);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_KERNELS_H
