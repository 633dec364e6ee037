//===- CpuPipeline.h - The way from operators to LLVM -----------*- C++ -*-===//

#ifndef MGB_PIPELINES_CPUPIPELINE_H
#define MGB_PIPELINES_CPUPIPELINE_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::mgb {

/// Inlines calls, and drops the private functions that are then unused.
void buildInlinePipeline(OpPassManager &pm);

/// Any form of a module goes to the LLVM dialect, with upstream's memref ABI.
/// Operators that are left become scalar loops.
void buildConvertToLLVMPipeline(OpPassManager &pm);

struct CpuOptions {
  /// A name for `lookupTarget`. If empty, the module's target, or the host.
  std::string target;
  bool fuse = true;
  /// Whether fusions become threaded vector code, or scalar affine loops.
  bool vectorize = true;
};

/// Operators go to the LLVM dialect, and each public function gets the entry
/// points of Mgb/Runtime/Runtime.h. The module keeps its target, for export.
void buildCpuPipeline(OpPassManager &pm, const CpuOptions &options);

/// The CPU pipeline after fusion, in three consecutive parts: to scheduled
/// fusions on memrefs, to loops, and to the LLVM dialect.
void buildCpuPlanningStages(OpPassManager &pm, const CpuOptions &options);
void buildCpuLoopStages(OpPassManager &pm, const CpuOptions &options);
void buildCpuLLVMStages(OpPassManager &pm);

/// How the pipelines of all targets begin, up to fusions, and how they end: in
/// entry points, and the host's code in the LLVM dialect.
void buildFrontStages(OpPassManager &pm, bool fuse);
void buildHostStages(OpPassManager &pm);

void registerCpuPipelines();

} // namespace mlir::mgb

#endif // MGB_PIPELINES_CPUPIPELINE_H
