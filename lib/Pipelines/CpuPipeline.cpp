//===- CpuPipeline.cpp - The way from operators to LLVM -------------------===//

#include "Mgb/Pipelines/CpuPipeline.h"

#include "Mgb/Codegen/Passes.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Pipelines/Pipelines.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void mgb::buildInlinePipeline(OpPassManager &pm) {
  pm.addPass(createCheckLimitsPass({.inlined = true}));
  // By default the inliner canonicalizes, which would fold `math` ops.
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  pm.addPass(createSymbolDCEPass());
}

void mgb::buildConvertToLLVMPipeline(OpPassManager &pm) {
  buildConvertToAffinePipeline(pm);
  pm.addPass(createForallToParallelLoopPass());
  pm.addPass(createLowerTensorCallsPass());
  pm.addPass(createLowerMathPass());
  pm.addPass(createLowerToLLVMPass());
}

void mgb::buildCpuPlanningStages(OpPassManager &pm, const CpuOptions &options) {
  pm.addPass(createSetTargetPass({options.target}));
  pm.addPass(createAssignBuffersPass());
  buildPlanningStages(pm);
  if (options.vectorize)
    pm.addPass(createChooseSchedulesPass());
}

void mgb::buildCpuLoopStages(OpPassManager &pm, const CpuOptions &options) {
  pm.addPass(options.vectorize ? createFusionsToVectorPass()
                               : createFusionsToAffinePass({.outline = true}));
  pm.addPass(createCSEPass());
}

void mgb::buildCpuLLVMStages(OpPassManager &pm) {
  pm.addPass(createForallToParallelLoopPass());
  pm.addPass(createLowerScalarCallsPass());
  pm.addPass(createLowerThreadsPass());
  pm.addPass(createLowerTensorCallsPass());
  buildHostStages(pm);
}

void mgb::buildHostStages(OpPassManager &pm) {
  pm.addPass(createEmitHostEntryPass());
  pm.addPass(createLowerMathPass());
  pm.addPass(createLowerToLLVMPass({.keepTarget = true}));
}

void mgb::buildFrontStages(OpPassManager &pm, bool fuse) {
  buildInlinePipeline(pm);
  buildFusionStages(pm, fuse);
}

void mgb::buildCpuPipeline(OpPassManager &pm, const CpuOptions &options) {
  buildFrontStages(pm, options.fuse);
  buildCpuPlanningStages(pm, options);
  buildCpuLoopStages(pm, options);
  buildCpuLLVMStages(pm);
}

namespace {
struct CpuFlags : PassPipelineOptions<CpuFlags> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("native, aarch64, or an x86-64 processor")};
  Option<bool> fuse{*this, "fuse",
                    llvm::cl::desc("Let operators share kernels"),
                    llvm::cl::init(true)};
  Option<bool> vectorize{
      *this, "vectorize",
      llvm::cl::desc("Emit threaded vector code, not scalar affine loops"),
      llvm::cl::init(true)};
};
} // namespace

void mgb::registerCpuPipelines() {
  PassPipelineRegistration<>("mgb-convert-to-llvm",
                             "Lower to the LLVM dialect, with the memref ABI",
                             buildConvertToLLVMPipeline);
  PassPipelineRegistration<>("mgb-codegen-convert-affine-to-llvm",
                             "MegEngine's name for --mgb-convert-to-llvm",
                             buildConvertToLLVMPipeline);
  PassPipelineRegistration<CpuFlags>(
      "mgb-cpu-pipeline", "Compile for a CPU, with the runtime's entry points",
      [](OpPassManager &pm, const CpuFlags &flags) {
        buildCpuPipeline(pm, {flags.target, flags.fuse, flags.vectorize});
      });
}
