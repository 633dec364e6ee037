//===- Translation.h - The steps that host and device share -----*- C++ -*-===//

#ifndef MGB_LIB_EXPORT_TRANSLATION_H
#define MGB_LIB_EXPORT_TRANSLATION_H

#include "Mgb/Export/LLVMIR.h"

#define MGB_INITIALIZE_TARGET(Name)                                            \
  LLVMInitialize##Name##TargetInfo();                                          \
  LLVMInitialize##Name##Target();                                              \
  LLVMInitialize##Name##TargetMC();                                            \
  LLVMInitialize##Name##AsmPrinter();

namespace mlir::mgb {

/// Reports an error at `loc` and returns null if LLVM lacks the target.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(TargetAttr target,
                                                         Location loc);

/// Reports an error and returns null on failure.
std::unique_ptr<llvm::Module> translateToLLVMIR(ModuleOp module,
                                                llvm::TargetMachine &machine,
                                                llvm::LLVMContext &context);

/// `pipeline` is in the syntax of `opt -passes`.
void runLLVMPipeline(llvm::Module &module, llvm::TargetMachine &machine,
                     StringRef pipeline);

/// Takes ownership of `info`, which may be null or hold machine functions.
std::string emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                            llvm::CodeGenFileType type,
                            llvm::MachineModuleInfoWrapperPass *info);

/// `emitMachineCode` for SPIR-V, safe to call again and from several threads.
std::string emitSpirv(llvm::Module &module, llvm::TargetMachine &machine,
                      llvm::CodeGenFileType type);

} // namespace mlir::mgb

#endif // MGB_LIB_EXPORT_TRANSLATION_H
