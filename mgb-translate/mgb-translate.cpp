//===- mgb-translate.cpp - Compiles mgb IR to other languages -------------===//

#include "Mgb/Dialect/Source.h"
#include "Mgb/Export/Kernels.h"
#include "Mgb/Export/LLVMIR.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/GpuPipeline.h"
#include "Mgb/Pipelines/Registration.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using mgb::KernelFormat;
namespace cl = llvm::cl;

namespace {
enum class Output : uint8_t { LLVMIR, Ptx, Cubin, Hsaco, Spirv };
} // namespace

static int fail(llvm::Error error) {
  llvm::WithColor::error(llvm::errs(), "mgb-translate")
      << toString(std::move(error)) << "\n";
  return EXIT_FAILURE;
}

static LogicalResult runGpuPipeline(ModuleOp module) {
  PassManager pm(module.getContext());
  mgb::buildGpuPipeline(pm, {});
  return pm.run(module);
}

/// With a device, this is the host's code, which holds the kernels as bytes.
static FailureOr<std::string> translateToLLVMIR(ModuleOp module) {
  if (module->hasAttr(mgb::TargetAttr::kDeviceAttrName)) {
    if (failed(runGpuPipeline(module)))
      return failure();
    FailureOr<std::string> image =
        mgb::compileKernels(module, KernelFormat::Loadable);
    if (failed(image))
      return failure();
    mgb::embedKernels(module, *image);
  } else {
    PassManager pm(module.getContext());
    mgb::buildCpuPipeline(pm, {});
    if (failed(pm.run(module)))
      return failure();
  }
  llvm::LLVMContext context;
  auto machine = mgb::createTargetMachine(module);
  auto exported =
      machine ? mgb::exportLLVMIR(module, *machine, context) : nullptr;
  if (!exported)
    return failure();
  return llvm::to_string(*exported);
}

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
  if (failed(runGpuPipeline(module)))
    return failure();
  return mgb::compileKernels(module, format);
}

static FailureOr<std::string> translate(ModuleOp module, Output output,
                                        bool isText) {
  KernelFormat binary = isText ? KernelFormat::Assembly : KernelFormat::Binary;
  switch (output) {
  case Output::LLVMIR:
    return translateToLLVMIR(module);
  case Output::Ptx:
    return translateKernels(module, "sm_80", KernelFormat::Assembly);
  case Output::Cubin:
    return translateKernels(module, "sm_80", binary);
  case Output::Hsaco:
    return translateKernels(module, "gfx942", binary);
  case Output::Spirv:
    return translateKernels(module, "spirv", binary);
  }
  llvm_unreachable("unknown output");
}

static llvm::Error setTarget(ModuleOp module, StringRef name, bool needsGpu) {
  llvm::Expected<mgb::TargetAttr> target =
      mgb::lookupTarget(module.getContext(), name);
  if (!target)
    return target.takeError();
  if (needsGpu && !target->isGpu())
    return llvm::createStringError("this output is for a GPU, but '" + name +
                                   "' is a CPU");
  module->setAttr(target->isGpu() ? mgb::TargetAttr::kDeviceAttrName
                                  : mgb::TargetAttr::kAttrName,
                  *target);
  return llvm::Error::success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  cl::OptionCategory ours("Options");
  cl::opt<std::string> inputPath(cl::Positional, cl::desc("<input file>"),
                                 cl::init("-"), cl::cat(ours));
  cl::opt<std::string> outputPath("o", cl::desc("Output file"), cl::init("-"),
                                  cl::value_desc("file"), cl::cat(ours));
  cl::opt<std::string> target(
      "target",
      cl::desc("native, aarch64, an x86-64 processor, or a GPU such as sm_90"),
      cl::cat(ours));
  cl::opt<bool> isText("assembly",
                       cl::desc("Write a GPU's binary format as text"),
                       cl::cat(ours));
  cl::opt<Output> output(
      cl::desc("What to write:"), cl::Required, cl::cat(ours),
      cl::values(
          clEnumValN(Output::LLVMIR, "mgb-to-llvmir", "LLVM IR"),
          clEnumValN(Output::Ptx, "mgb-to-ptx", "Kernels as PTX"),
          clEnumValN(Output::Cubin, "mgb-to-cubin", "Kernels as a cubin"),
          clEnumValN(Output::Hsaco, "mgb-to-hsaco",
                     "Kernels as an AMD code object"),
          clEnumValN(Output::Spirv, "mgb-to-spirv",
                     "Kernels as SPIR-V for OpenCL")));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv, "Compiles mgb IR\n");

  auto source = mgb::loadSource(inputPath);
  if (!source)
    return fail(source.takeError());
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
  if (!target.empty()) {
    if (llvm::Error error =
            setTarget(*module, target, output != Output::LLVMIR))
      return fail(std::move(error));
  }

  FailureOr<std::string> result = translate(*module, output, isText);
  if (failed(result))
    return EXIT_FAILURE;
  llvm::Error error = llvm::writeToOutput(outputPath, [&](raw_ostream &stream) {
    stream << *result;
    return llvm::Error::success();
  });
  return error ? fail(std::move(error)) : EXIT_SUCCESS;
}
