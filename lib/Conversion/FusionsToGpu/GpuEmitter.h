//===- GpuEmitter.h - The kernels of a GPU schedule -------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOGPU_GPUEMITTER_H
#define MGB_LIB_CONVERSION_FUSIONSTOGPU_GPUEMITTER_H

#include "KernelModule.h"
#include "LaunchPlan.h"

namespace mlir::mgb {

/// Adds the kernels of `plan` to `kernels`, and launches them where the plan's
/// host builder stands. `operands` are the fusion's, as storage types.
LogicalResult emitLaunches(const LaunchPlan &plan, ValueRange operands,
                           KernelModule &kernels);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOGPU_GPUEMITTER_H
