//===- HostCode.cpp - Machine code for this process -----------------------===//

#include "HostCode.h"

#include "Imports.h"
#include "Mgb/Conversion/HostEntry.h"
#include "Mgb/Export/LLVMIR.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::mgb;

static LogicalResult checkRunsHere(ModuleOp module) {
  TargetAttr target = getOrSetTarget(module);
  TargetAttr host = llvm::cantFail(lookupTarget(module.getContext(), "native"));
  if (target == host)
    return success();
  if (llvm::Triple(target.getTriple()).getArch() !=
      llvm::Triple(host.getTriple()).getArch())
    return module.emitError("cannot run code for ")
           << target.getTriple() << " on " << host.getTriple();
  for (StringRef feature : llvm::split(host.getFeatures(), ','))
    if (feature.consume_front("-") && target.hasFeature(feature))
      return module.emitError("cannot run code for ")
             << target.getCpu() << " on this machine, which lacks " << feature;
  return success();
}

/// A machine builds its tables on first use, so each thread keeps its last.
static llvm::TargetMachine *getTargetMachine(ModuleOp module) {
  thread_local std::unique_ptr<llvm::TargetMachine> machine;
  TargetAttr target = getOrSetTarget(module);
  if (!machine || machine->getTargetTriple().str() != target.getTriple() ||
      machine->getTargetCPU() != target.getCpu() ||
      machine->getTargetFeatureString() != target.getFeatures())
    machine = createTargetMachine(module);
  return machine.get();
}

/// An `Executable` gives the descriptor to the runtime itself.
static void eraseEntries(ModuleOp module) {
  for (auto function :
       llvm::make_early_inc_range(module.getOps<LLVM::LLVMFuncOp>())) {
    StringRef name = function.getName();
    if (name.starts_with(kEntryPrefix) || name.starts_with(kCompanionPrefix))
      function.erase();
  }
}

FailureOr<std::string> mgb::lowerFromLLVMDialect(ModuleOp module, Stage stage) {
  if (failed(checkRunsHere(module)) || failed(nameImports(module)))
    return failure();
  llvm::TargetMachine *machine = getTargetMachine(module);
  if (!machine)
    return failure();
  eraseEntries(module);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> exported =
      exportLLVMIR(module, *machine, context);
  if (!exported)
    return failure();
  if (stage == Stage::LLVMIR)
    return llvm::to_string(*exported);
  return emitMachineCode(*exported, *machine,
                         stage == Stage::Assembly
                             ? llvm::CodeGenFileType::AssemblyFile
                             : llvm::CodeGenFileType::ObjectFile);
}
