//===- GpuPipeline.h - The way from operators to GPU kernels ----*- C++ -*-===//

#ifndef MGB_PIPELINES_GPUPIPELINE_H
#define MGB_PIPELINES_GPUPIPELINE_H

#include "mlir/Pass/PassManager.h"

namespace mlir::mgb {

struct GpuOptions {
  /// A GPU's name for `lookupTarget`. If empty, the module's device, or sm_80.
  std::string target;
  /// The runtime's driver that loads the kernels. If empty, the device's own.
  std::string driver;
  bool fuse = true;
};

/// Any earlier form of a module goes to a `gpu.module` and its launches.
void buildConvertToGpuPipeline(OpPassManager &pm, const GpuOptions &options);

/// Operators go to the LLVM dialect, with the kernels in a nested module for
/// Mgb/Export/Kernels.h. Each public function gets the entry points of
/// Mgb/Runtime/Runtime.h.
void buildGpuPipeline(OpPassManager &pm, const GpuOptions &options);

/// The GPU pipeline after fusion, in three consecutive parts: to scheduled
/// fusions on memrefs, to `gpu` kernels, and to the LLVM dialect.
void buildGpuPlanningStages(OpPassManager &pm, const GpuOptions &options);
void buildGpuKernelStages(OpPassManager &pm);
void buildGpuLLVMStages(OpPassManager &pm, const GpuOptions &options);

void registerGpuPipelines();

} // namespace mlir::mgb

#endif // MGB_PIPELINES_GPUPIPELINE_H
