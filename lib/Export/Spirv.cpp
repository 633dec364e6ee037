//===- Spirv.cpp - Running LLVM's SPIR-V backend more than once -----------===//
//
// LLVM 22 keeps that backend's analysis in one static variable, and never
// clears its table of block labels, whose keys are the addresses of machine
// functions. A function at an address that an earlier module used gets that
// one's labels, which clash with its other IDs.
//
//===----------------------------------------------------------------------===//

#include "Translation.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"

#include <mutex>

using namespace mlir;
using llvm::MachineFunction;

/// Memory where no machine function has been. Used blocks that come up again
/// are kept for good, so the leak is at most one for each kernel.
static void *allocateAtNewAddress() {
  static llvm::DenseSet<void *> used;
  void *memory = nullptr;
  do
    memory = ::operator new(sizeof(MachineFunction));
  while (!used.insert(memory).second);
  return memory;
}

std::string mgb::emitSpirv(llvm::Module &module, llvm::TargetMachine &machine,
                           llvm::CodeGenFileType type) {
  static std::mutex backend;
  std::scoped_lock lock(backend);
  // The driver optimises, and LLVM would make types that SPIR-V lacks.
  machine.setOptLevel(llvm::CodeGenOptLevel::None);

  auto pass = std::make_unique<llvm::MachineModuleInfoWrapperPass>(&machine);
  llvm::MachineModuleInfo &info = pass->getMMI();
  unsigned number = 0;
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    const auto &subtarget = *machine.getSubtargetImpl(function);
    std::unique_ptr<MachineFunction> created(
        new (allocateAtNewAddress()) MachineFunction(
            function, machine, subtarget, info.getContext(), number++));
    created->initTargetMachineFunctionInfo(subtarget);
    info.insertFunction(function, std::move(created));
  }
  return emitMachineCode(module, machine, type, pass.release());
}
