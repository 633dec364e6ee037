//===- GpuLowering.cpp - From fusions to a device's kernels ---------------===//

#include "GpuLowering.h"

#include "Mgb/Dialect/Target.h"
#include "Mgb/Export/Kernels.h"
#include "Mgb/Pipelines/GpuPipeline.h"
#include "Modules.h"

using namespace mlir;
using namespace mlir::mgb;

static llvm::Expected<TargetAttr> lookupChip(MLIRContext *context,
                                             StringRef name) {
  llvm::Expected<TargetAttr> chip = lookupTarget(context, name);
  // NVIDIA's driver assembles PTX for chips that are newer than LLVM.
  constexpr unsigned kNewestKnown = 120;
  unsigned capability = 0;
  if (chip || !name.consume_front("sm_") || name.getAsInteger(10, capability) ||
      capability < kNewestKnown)
    return chip;
  llvm::consumeError(chip.takeError());
  return lookupTarget(context, "sm_" + std::to_string(kNewestKnown));
}

/// The chip that the driver names, within the limits that it reports.
static LogicalResult setDevice(ModuleOp module, const MgbDeviceInfo &info) {
  llvm::Expected<TargetAttr> chip =
      lookupChip(module.getContext(), info.target);
  if (!chip)
    return emitError(module.getLoc(), "cannot compile for ")
           << StringRef(info.name) << ": " << toString(chip.takeError());
  auto device = TargetAttr::getChecked(
      [&] {
        return emitError(module.getLoc(), "cannot compile for ")
               << StringRef(info.name) << ": ";
      },
      module.getContext(), chip->getTriple(), chip->getCpu(),
      chip->getFeatures(), chip->getVectorBits(),
      unsigned(
          std::min<int64_t>(chip->getCacheBytes(), info.sharedBytesPerBlock)),
      unsigned(info.warpSize),
      std::min<unsigned>(chip->getMaxThreads(), info.maxThreadsPerBlock),
      info.hasCooperativeLaunch != 0);
  if (!device)
    return failure();
  module->setAttr(TargetAttr::kDeviceAttrName, device);
  return success();
}

LogicalResult mgb::runGpuStages(ModuleOp module, const CpuOptions &options,
                                const Device &device, Stage stage) {
  bool isChosen =
      !options.target.empty() || module->hasAttr(TargetAttr::kDeviceAttrName);
  if (!isChosen && failed(setDevice(module, device.info)))
    return failure();
  GpuOptions gpu = {
      .target = options.target, .driver = device.driver, .fuse = options.fuse};
  return runPasses(module, [&](OpPassManager &pm) {
    buildGpuPlanningStages(pm, gpu);
    if (stage >= Stage::Loops)
      buildGpuKernelStages(pm);
    if (stage >= Stage::LLVMDialect)
      buildGpuLLVMStages(pm, gpu);
  });
}

FailureOr<std::string> mgb::lowerKernels(ModuleOp module, const Device &device,
                                         Stage stage) {
  KernelFormat format = stage == Stage::LLVMIR || device.info.takesLLVMIR
                            ? KernelFormat::LLVMIR
                        : stage == Stage::Assembly ? KernelFormat::Assembly
                                                   : KernelFormat::Loadable;
  return compileKernels(module, format, device.toolkit);
}
