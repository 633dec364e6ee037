//===- NvrtcBackend.cpp - Kernels through CUDA C++ and NVRTC --------------===//

#include "GpuLowering.h"
#include "HostCode.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Export/CSource.h"
#include "Mgb/Export/Kernels.h"
#include "Mgb/Pipelines/GpuPipeline.h"
#include "Modules.h"
#include "Nvrtc.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// The kernels and the host's code are the MLIR backend's. `Stage::LLVMIR` is
/// the kernels' source.
struct NvrtcBackend : Backend {
  NvrtcBackend() : Backend({.name = "NVRTC", .devices = {"cuda"}}) {}

  FailureOr<std::string> lower(ModuleOp module, const CpuOptions &options,
                               const Device &device,
                               Stage stage) const override {
    if (failed(runGpuStages(module, options, device,
                            std::min(stage, Stage::Loops))))
      return failure();
    if (stage <= Stage::Loops)
      return printModule(module);
    FailureOr<std::string> source = printCudaKernels(module);
    if (failed(source) || stage == Stage::LLVMIR)
      return source;

    if (failed(runPasses(module, [&](OpPassManager &pm) {
          buildGpuLLVMStages(pm, {.driver = device.driver});
        })))
      return failure();
    if (stage == Stage::LLVMDialect)
      return printModule(module);

    // A driver may be too old for NVRTC's PTX, but a cubin fits only its chip.
    StringRef chip = getOrSetDevice(module).getCpu();
    bool wantsCubin = stage == Stage::Object && chip == device.info.target;
    llvm::Expected<std::string> image = compileWithNvrtc(
        *source, chip, wantsCubin ? NvrtcOutput::Cubin : NvrtcOutput::Ptx,
        device.toolkit);
    if (!image)
      return emitError(module.getLoc(), toString(image.takeError()));
    if (stage == Stage::Assembly)
      return *image;

    embedKernels(module, *image);
    return lowerFromLLVMDialect(module, stage);
  }
};

} // namespace

std::unique_ptr<Backend> mgb::createNvrtcBackend() {
  return std::make_unique<NvrtcBackend>();
}
