//===- Object.cpp - From operators to code for deployment -----------------===//

#include "Mgb/Export/Object.h"

#include "Mgb/Conversion/HostEntry.h"
#include "Mgb/Export/Header.h"
#include "Mgb/Export/Kernels.h"
#include "Mgb/Export/LLVMIR.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/GpuPipeline.h"
#include "Mgb/Runtime/CpuFeatures.h"
#include "Mgb/Runtime/Function.h"
#include "Translation.h"
#include "llvm/Config/Targets.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/Constants.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace mlir;
using namespace mlir::mgb;

static void initializeCpuTargets() {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
#if LLVM_HAS_X86_TARGET
    MGB_INITIALIZE_TARGET(X86)
#endif
#if LLVM_HAS_AARCH64_TARGET
    MGB_INITIALIZE_TARGET(AArch64)
#endif
  });
}

llvm::Error mgb::setTargets(ModuleOp module, StringRef target, StringRef host) {
  auto set = [&](StringRef name, bool mayBeGpu) -> llvm::Error {
    if (name.empty())
      return llvm::Error::success();
    llvm::Expected<TargetAttr> found = lookupTarget(module.getContext(), name);
    if (!found)
      return found.takeError();
    if (found->isGpu() && !mayBeGpu)
      return llvm::createStringError("the host must be a CPU, but '" + name +
                                     "' is a GPU");
    module->setAttr(found->isGpu() ? TargetAttr::kDeviceAttrName
                                   : TargetAttr::kAttrName,
                    *found);
    return llvm::Error::success();
  };
  if (llvm::Error error = set(target, /*mayBeGpu=*/true))
    return error;
  if (!host.empty() && !module->hasAttr(TargetAttr::kDeviceAttrName))
    return llvm::createStringError("only a GPU has a host: make '" + host +
                                   "' the target, or name a GPU");
  return set(host, /*mayBeGpu=*/false);
}

/// The CPU whose code all others of the architecture can run.
static TargetAttr getBaseline(MLIRContext *context,
                              const llvm::Triple &triple) {
  return llvm::cantFail(
      lookupTarget(context, triple.isAArch64() ? "aarch64" : "x86-64"));
}

/// Asks the code generator, which knows what a processor's name implies.
static uint64_t getCpuFeatures(const llvm::TargetMachine &machine) {
  auto collect = [&](const auto &features) {
    uint64_t mask = 0;
    for (auto [bit, feature] : llvm::enumerate(features))
      if (machine.getMCSubtargetInfo()->checkFeatures(std::string("+") +
                                                      feature.name))
        mask |= uint64_t{1} << bit;
    return mask;
  };
  return machine.getTargetTriple().isAArch64()
             ? collect(runtime::aarch64::kFeatures)
             : collect(runtime::x86::kFeatures);
}

/// Has the runtime check the CPU, and keeps what runs before that check, the
/// entry and the companion, to instructions that every CPU has.
static void guardEntries(llvm::Module &module, uint64_t cpuFeatures,
                         TargetAttr baseline) {
  for (llvm::Function &function : module) {
    StringRef name = function.getName();
    if (name.starts_with(kEntryPrefix) || name.starts_with(kCompanionPrefix)) {
      function.addFnAttr("target-cpu", baseline.getCpu());
      function.addFnAttr("target-features", baseline.getFeatures());
    }
  }
  for (llvm::GlobalVariable &global : module.globals()) {
    if (!global.getName().starts_with(kDescriptorPrefix))
      continue;
    auto *type = cast<llvm::StructType>(global.getValueType());
    unsigned member =
        module.getDataLayout()
            .getStructLayout(type)
            ->getElementContainingOffset(offsetof(MgbFunction, cpuFeatures));
    global.setInitializer(llvm::ConstantFoldInsertValueInstruction(
        global.getInitializer(),
        llvm::ConstantInt::get(type->getElementType(member), cpuFeatures),
        member));
  }
}

static LogicalResult lowerForCpu(ModuleOp module) {
  PassManager pm(module.getContext());
  buildCpuPipeline(pm, {});
  return pm.run(module);
}

static LogicalResult lowerForGpu(ModuleOp module, StringRef toolkitPath) {
  if (!module->hasAttr(TargetAttr::kAttrName))
    module->setAttr(TargetAttr::kAttrName,
                    getBaseline(module.getContext(),
                                llvm::Triple(llvm::sys::getProcessTriple())));
  PassManager pm(module.getContext());
  buildGpuPipeline(pm, {});
  if (failed(pm.run(module)))
    return failure();
  FailureOr<std::string> image =
      compileKernels(module, KernelFormat::Loadable, toolkitPath);
  if (failed(image))
    return failure();
  embedKernels(module, *image);
  return success();
}

FailureOr<std::string> mgb::exportModule(ModuleOp module, HostFormat format,
                                         StringRef toolkitPath) {
  if (format != HostFormat::LLVMIR && failed(checkExportedNames(module)))
    return failure();
  if (failed(module->hasAttr(TargetAttr::kDeviceAttrName)
                 ? lowerForGpu(module, toolkitPath)
                 : lowerForCpu(module)))
    return failure();

  initializeCpuTargets();
  std::unique_ptr<llvm::TargetMachine> machine = createTargetMachine(module);
  if (!machine)
    return failure();
  const llvm::Triple &triple = machine->getTargetTriple();
  if (!triple.isX86() && !triple.isAArch64())
    return module.emitError("must be for x86-64 or AArch64, as the runtime "
                            "is, but is for ")
           << triple.str();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = exportLLVMIR(module, *machine, context);
  if (!code)
    return failure();
  guardEntries(*code, getCpuFeatures(*machine),
               getBaseline(module.getContext(), triple));
  if (format == HostFormat::LLVMIR)
    return llvm::to_string(*code);
  return emitMachineCode(*code, *machine,
                         format == HostFormat::Assembly
                             ? llvm::CodeGenFileType::AssemblyFile
                             : llvm::CodeGenFileType::ObjectFile);
}
