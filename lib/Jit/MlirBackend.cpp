//===- MlirBackend.cpp - Code through MLIR and LLVM -----------------------===//

#include "GpuLowering.h"
#include "HostCode.h"
#include "Mgb/Export/Kernels.h"
#include "Mgb/Jit/Backend.h"
#include "Modules.h"

using namespace mlir;
using namespace mlir::mgb;

static FailureOr<std::string> lowerForGpu(ModuleOp module,
                                          const CpuOptions &options,
                                          const Device &device, Stage stage) {
  if (failed(runGpuStages(module, options, device, stage)))
    return failure();
  if (stage <= Stage::LLVMDialect)
    return printModule(module);
  FailureOr<std::string> kernels = lowerKernels(module, device, stage);
  if (failed(kernels) || stage != Stage::Object)
    return kernels;
  embedKernels(module, *kernels);
  return lowerFromLLVMDialect(module, stage);
}

namespace {

struct MlirBackend : Backend {
  MlirBackend() : Backend({.name = "MLIR"}) {}

  FailureOr<std::string> lower(ModuleOp module, const CpuOptions &options,
                               const Device &device,
                               Stage stage) const override {
    if (!device.isCpu())
      return lowerForGpu(module, options, device, stage);
    if (failed(runPasses(module, [&](OpPassManager &pm) {
          buildCpuPlanningStages(pm, options);
          if (stage >= Stage::Loops)
            buildCpuLoopStages(pm, options);
          if (stage >= Stage::LLVMDialect)
            buildCpuLLVMStages(pm);
        })))
      return failure();
    if (stage <= Stage::LLVMDialect)
      return printModule(module);
    return lowerFromLLVMDialect(module, stage);
  }
};

} // namespace

std::unique_ptr<Backend> mgb::createMlirBackend() {
  return std::make_unique<MlirBackend>();
}
