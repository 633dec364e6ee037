//===- GpuLowering.h - From fusions to a device's kernels -------*- C++ -*-===//

#ifndef MGB_LIB_JIT_GPULOWERING_H
#define MGB_LIB_JIT_GPULOWERING_H

#include "Mgb/Jit/Backend.h"

namespace mlir::mgb {

/// Runs the GPU pipeline from `Stage::Fused` towards `stage`, and at most to
/// `Stage::LLVMDialect`. `Stage::Loops` has the `gpu` kernels.
LogicalResult runGpuStages(ModuleOp module, const CpuOptions &options,
                           const Device &device, Stage stage);

/// Takes a module from `Stage::LLVMDialect` on. Gives the kernels' text, or
/// for `Stage::Object` the image that the driver loads.
FailureOr<std::string> lowerKernels(ModuleOp module, const Device &device,
                                    Stage stage);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_GPULOWERING_H
