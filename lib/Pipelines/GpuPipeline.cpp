//===- GpuPipeline.cpp - The way from operators to GPU kernels ------------===//

#include "Mgb/Pipelines/GpuPipeline.h"

#include "Mgb/Codegen/Passes.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/Pipelines.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::mgb;

static void addBufferStages(OpPassManager &pm, const GpuOptions &options) {
  pm.addPass(createSetTargetPass({.target = options.target, .gpu = true}));
  pm.addPass(createKeepScalarsOnDevicePass());
  pm.addPass(createAssignBuffersPass());
}

void mgb::buildConvertToGpuPipeline(OpPassManager &pm,
                                    const GpuOptions &options) {
  buildUnfusedPipeline(pm);
  addBufferStages(pm, options);
  pm.addPass(createChooseGpuSchedulesPass());
  buildGpuKernelStages(pm);
}

void mgb::buildGpuPlanningStages(OpPassManager &pm, const GpuOptions &options) {
  addBufferStages(pm, options);
  buildPlanningStages(pm);
  pm.addPass(createChooseGpuSchedulesPass());
}

void mgb::buildGpuKernelStages(OpPassManager &pm) {
  pm.addPass(createFusionsToGpuPass());
  pm.addPass(createCSEPass());
}

void mgb::buildGpuLLVMStages(OpPassManager &pm, const GpuOptions &options) {
  pm.addPass(createLowerScalarCallsPass({.driver = options.driver}));
  pm.addPass(createLowerDeviceMathPass({options.driver}));
  pm.addPass(createLowerLaunchesPass({options.driver}));
  pm.addPass(createLowerTensorCallsPass({options.driver}));
  pm.addPass(createKernelsToLLVMPass());
  buildHostStages(pm);
}

void mgb::buildGpuPipeline(OpPassManager &pm, const GpuOptions &options) {
  buildFrontStages(pm, options.fuse);
  buildGpuPlanningStages(pm, options);
  buildGpuKernelStages(pm);
  buildGpuLLVMStages(pm, options);
}

namespace {
template <typename Derived>
struct TargetFlag : PassPipelineOptions<Derived> {
  mlir::detail::PassOptions::Option<std::string> target{
      *this, "target", llvm::cl::desc("A GPU, such as sm_90, gfx942 or spirv")};
};

struct ConvertFlags : TargetFlag<ConvertFlags> {};

struct GpuFlags : TargetFlag<GpuFlags> {
  Option<std::string> driver{
      *this, "driver",
      llvm::cl::desc("The driver that loads the kernels, if a plug-in's")};
  Option<bool> fuse{*this, "fuse",
                    llvm::cl::desc("Let operators share kernels"),
                    llvm::cl::init(true)};
};
} // namespace

void mgb::registerGpuPipelines() {
  PassPipelineRegistration<ConvertFlags>(
      "mgb-convert-to-gpu", "Lower mgb ops to GPU kernels and their launches",
      [](OpPassManager &pm, const ConvertFlags &flags) {
        buildConvertToGpuPipeline(pm, {.target = flags.target});
      });
  PassPipelineRegistration<GpuFlags>(
      "mgb-gpu-pipeline", "Compile for a GPU, with the runtime's entry points",
      [](OpPassManager &pm, const GpuFlags &flags) {
        buildGpuPipeline(pm, {flags.target, flags.driver, flags.fuse});
      });
}
