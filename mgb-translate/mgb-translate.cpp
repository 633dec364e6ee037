//===- mgb-translate.cpp - Compiles mgb IR to other languages -------------===//

#include "Mgb/Dialect/Source.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Export/CSource.h"
#include "Mgb/Export/Header.h"
#include "Mgb/Export/Kernels.h"
#include "Mgb/Export/Object.h"
#include "Mgb/Export/TensorRT.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/GpuPipeline.h"
#include "Mgb/Pipelines/Registration.h"
#include "Mgb/Support/Outputs.h"
#include "Mgb/Support/Tool.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using mgb::HostFormat;
using mgb::KernelFormat;
namespace cl = llvm::cl;

namespace {
enum class Output : uint8_t {
  LLVMIR,
  Object,
  Header,
  TensorRT,
  C,
  Ptx,
  Cuda,
  Cubin,
  Hsaco,
  Spirv
};
} // namespace

/// The outputs for a GPU alone come last.
static bool needsGpu(Output output) { return output >= Output::TensorRT; }

/// `example` names a GPU that takes the format, and is the default.
static FailureOr<std::string>
translateKernels(ModuleOp module, StringRef example, KernelFormat format) {
  mgb::TargetAttr usual =
      llvm::cantFail(mgb::lookupTarget(module.getContext(), example));
  if (!module->hasAttr(mgb::TargetAttr::kDeviceAttrName))
    module->setAttr(mgb::TargetAttr::kDeviceAttrName, usual);
  StringRef triple = mgb::getOrSetDevice(module).getTriple();
  if (llvm::Triple(triple).getArch() !=
      llvm::Triple(usual.getTriple()).getArch())
    return emitError(module.getLoc(), "this output is for a target such as ")
           << example << ", but the device is " << triple;
  PassManager pm(module.getContext());
  mgb::buildGpuPipeline(pm, {});
  if (failed(pm.run(module)))
    return failure();
  return mgb::compileKernels(module, format);
}

static FailureOr<std::string> translateToCuda(ModuleOp module) {
  PassManager pm(module.getContext());
  mgb::buildFrontStages(pm, /*fuse=*/true);
  mgb::buildGpuPlanningStages(pm, {});
  mgb::buildGpuKernelStages(pm);
  if (failed(pm.run(module)))
    return failure();
  return mgb::printCudaKernels(module);
}

static FailureOr<std::string> translate(ModuleOp module, Output output,
                                        bool isText) {
  KernelFormat binary = isText ? KernelFormat::Assembly : KernelFormat::Binary;
  switch (output) {
  case Output::LLVMIR:
    return mgb::exportModule(module, HostFormat::LLVMIR);
  case Output::Object:
    return mgb::exportModule(module, isText ? HostFormat::Assembly
                                            : HostFormat::Object);
  case Output::Header:
    return mgb::emitHeader(module);
  case Output::C:
    return mgb::exportCSource(module);
  case Output::Cuda:
    return translateToCuda(module);
  case Output::Ptx:
    return translateKernels(module, "sm_80", KernelFormat::Assembly);
  case Output::Cubin:
    return translateKernels(module, "sm_80", binary);
  case Output::Hsaco:
    return translateKernels(module, "gfx942", binary);
  case Output::Spirv:
    return translateKernels(module, "spirv", binary);
  case Output::TensorRT:
    break;
  }
  llvm_unreachable("the output is not one file");
}

static int writeProject(const mgb::Tool &tool, ModuleOp module,
                        StringRef optionsPath, StringRef folder) {
  llvm::Expected<mgb::TensorRTOptions> options =
      optionsPath.empty() ? mgb::TensorRTOptions()
                          : mgb::TensorRTOptions::load(optionsPath);
  if (!options)
    return tool.finish(options.takeError());
  return failed(mgb::exportToTensorRT(module, *options, folder)) ? EXIT_FAILURE
                                                                 : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  mgb::Tool tool("mgb-translate", argc, argv);
  cl::OptionCategory ours("Options");
  cl::opt<std::string> inputPath(cl::Positional, cl::desc("<input file>"),
                                 cl::init("-"), cl::cat(ours));
  cl::opt<std::string> outputPath("o", cl::desc("Output file"), cl::init("-"),
                                  cl::value_desc("file"), cl::cat(ours));
  cl::opt<std::string> outputDir("output-dir",
                                 cl::desc("Where a TensorRT project goes"),
                                 cl::value_desc("folder"), cl::cat(ours));
  cl::opt<std::string> optionsPath(
      "options", cl::desc("A TensorRT project's options, in JSON"),
      cl::value_desc("file"), cl::cat(ours));
  cl::opt<std::string> target(
      "target",
      cl::desc("native, aarch64, an x86-64 processor, or a GPU such as sm_90"),
      cl::cat(ours));
  cl::opt<std::string> host(
      "host", cl::desc("The CPU that launches a GPU's kernels"), cl::cat(ours));
  cl::opt<bool> isText("assembly", cl::desc("Write a binary format as text"),
                       cl::cat(ours));
  cl::opt<Output> output(
      cl::desc("What to write:"), cl::Required, cl::cat(ours),
      cl::values(
          clEnumValN(Output::LLVMIR, "mgb-to-llvmir", "LLVM IR"),
          clEnumValN(Output::Object, "mgb-to-object", "An object file"),
          clEnumValN(Output::Header, "mgb-to-header", "The object's C header"),
          clEnumValN(Output::TensorRT, "mgb-to-tensorrt",
                     "A CMake project of TensorRT plugins"),
          clEnumValN(Output::C, "mgb-to-c",
                     "Portable C, in place of an object"),
          clEnumValN(Output::Cuda, "mgb-to-cuda", "Kernels as CUDA C++"),
          clEnumValN(Output::Ptx, "mgb-to-ptx", "Kernels as PTX"),
          clEnumValN(Output::Cubin, "mgb-to-cubin", "Kernels as a cubin"),
          clEnumValN(Output::Hsaco, "mgb-to-hsaco",
                     "Kernels as an AMD code object"),
          clEnumValN(Output::Spirv, "mgb-to-spirv",
                     "Kernels as SPIR-V for OpenCL")));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv, "Compiles mgb IR\n");
  bool isProject = output == Output::TensorRT;
  if (isProject ? outputDir.empty() || outputPath.getNumOccurrences() > 0
                : !outputDir.empty() || !optionsPath.empty())
    return tool.finish(
        llvm::createStringError("--mgb-to-tensorrt needs --output-dir and "
                                "takes --options; all other outputs take -o"));

  auto source = mgb::loadSource(inputPath);
  if (!source)
    return tool.finish(source.takeError());
  DialectRegistry registry;
  mgb::registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sourceMgr;
  SourceMgrDiagnosticHandler handler(sourceMgr, &context);
  OwningOpRef<ModuleOp> module =
      mgb::parseSource(std::move(*source), sourceMgr, &context);
  if (!module)
    return EXIT_FAILURE;
  if (isProject)
    mgb::getOrSetDevice(*module);
  if (llvm::Error error = mgb::setTargets(*module, target, host))
    return tool.finish(std::move(error));
  if (needsGpu(output) && !target.empty() &&
      !llvm::cantFail(mgb::lookupTarget(&context, target)).isGpu())
    return tool.finish(llvm::createStringError(
        "this output is for a GPU, but '" + target + "' is a CPU"));

  if (isProject)
    return writeProject(tool, *module, optionsPath, outputDir);
  FailureOr<std::string> result = translate(*module, output, isText);
  if (failed(result))
    return EXIT_FAILURE;
  return tool.finish(mgb::writeOutput(outputPath, *result));
}
