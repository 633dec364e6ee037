//===- LLVMIR.cpp - From the LLVM dialect to LLVM IR ----------------------===//

#include "Mgb/Export/LLVMIR.h"

#include "LongFunctions.h"
#include "Sources.h"
#include "Translation.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

using namespace mlir;

/// Kernels arrive vectorised and unrolled, so they need only tidying.
constexpr StringLiteral kPipeline =
    "always-inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm),simplifycfg)";

std::unique_ptr<llvm::TargetMachine> mgb::createTargetMachine(ModuleOp module) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });

  return createTargetMachine(getOrSetTarget(module), module.getLoc());
}

std::unique_ptr<llvm::TargetMachine> mgb::createTargetMachine(TargetAttr target,
                                                              Location loc) {
  llvm::Triple triple(target.getTriple());
  std::string reason;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, reason);
  if (!backend || !triple.isArch64Bit()) {
    emitError(loc, "requires a 64-bit target that LLVM supports, but has '")
        << target.getTriple() << "'";
    return nullptr;
  }
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, target.getCpu(), target.getFeatures(), options,
      llvm::Reloc::PIC_));
}

/// Such a function's frame must not stay while its caller runs other kernels.
static bool hasLargeFrame(llvm::Function &function) {
  constexpr uint64_t kLargeBytes = 4096;
  return llvm::any_of(
      function.getEntryBlock(), [&](llvm::Instruction &instruction) {
        auto *slot = dyn_cast<llvm::AllocaInst>(&instruction);
        std::optional<llvm::TypeSize> size;
        if (slot)
          size = slot->getAllocationSize(function.getDataLayout());
        return size && size->getKnownMinValue() > kLargeBytes;
      });
}

/// Inlines a kernel into a caller that is there only to call it, which adds no
/// code and saves passing memref descriptors. Several kernels stay apart, since
/// LLVM's time grows faster than the number of loops in a function.
static void inlineLoneKernels(llvm::Module &module) {
  for (llvm::Function &caller : module) {
    SmallVector<llvm::Function *> callees;
    for (llvm::Instruction &instruction : llvm::instructions(caller))
      if (auto *call = dyn_cast<llvm::CallInst>(&instruction))
        if (llvm::Function *callee = call->getCalledFunction();
            callee && callee->hasLocalLinkage())
          callees.push_back(callee);
    if (callees.size() == 1 && !caller.hasOptNone() &&
        callees.front()->hasOneUse() && !hasLargeFrame(*callees.front()) &&
        !callees.front()->hasFnAttribute(llvm::Attribute::NoInline))
      callees.front()->addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

void mgb::runLLVMPipeline(llvm::Module &module, llvm::TargetMachine &machine,
                          StringRef pipeline) {
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipOptNone(/*DebugLogging=*/false);
  skipOptNone.registerCallbacks(callbacks);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraphs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, {}, /*PGOOpt=*/std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);

  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

/// LLVM ends the process if it meets what its target cannot emit.
static LogicalResult checkSuitsTarget(llvm::Module &module,
                                      const llvm::Triple &triple,
                                      Location loc) {
  bool hasAssembly = !module.getModuleInlineAsm().empty();
  for (llvm::Function &function : module) {
    StringRef family = function.getName().split('.').second.split('.').first;
    if (function.isTargetIntrinsic() &&
        family != llvm::Triple::getArchTypePrefix(triple.getArch()))
      return emitError(loc, "calls '")
             << function.getName() << "', which is not for " << triple.str();
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = dyn_cast<llvm::CallBase>(&instruction))
        hasAssembly |= call->isInlineAsm();
  }
  if (hasAssembly && !triple.isGPU())
    return emitError(loc, "holds inline assembly, which mgb cannot assemble: "
                          "call a function in a library");
  return success();
}

std::unique_ptr<llvm::Module>
mgb::translateToLLVMIR(ModuleOp module, llvm::TargetMachine &machine,
                       llvm::LLVMContext &context) {
  registerBuiltinDialectTranslation(*module.getContext());
  registerLLVMDialectTranslation(*module.getContext());
  module->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(module.getContext(),
                      machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context, "mgb");
  if (!translated || failed(linkSources(module, *translated)) ||
      failed(checkSuitsTarget(*translated, machine.getTargetTriple(),
                              module.getLoc())))
    return nullptr;
  return translated;
}

std::unique_ptr<llvm::Module> mgb::exportLLVMIR(ModuleOp module,
                                                llvm::TargetMachine &machine,
                                                llvm::LLVMContext &context) {
  std::unique_ptr<llvm::Module> result =
      translateToLLVMIR(module, machine, context);
  if (result) {
    simplifyLongFunctions(*result);
    inlineLoneKernels(*result);
    runLLVMPipeline(*result, machine, kPipeline);
  }
  return result;
}

std::string mgb::emitMachineCode(llvm::Module &module,
                                 llvm::TargetMachine &machine,
                                 llvm::CodeGenFileType type) {
  return emitMachineCode(module, machine, type, /*info=*/nullptr);
}

std::string mgb::emitMachineCode(llvm::Module &module,
                                 llvm::TargetMachine &machine,
                                 llvm::CodeGenFileType type,
                                 llvm::MachineModuleInfoWrapperPass *info) {
  SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr, type,
                              /*DisableVerify=*/true, info);
  passes.run(module);
  return std::string(code);
}
