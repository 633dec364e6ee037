//===- LLVMIR.h - From the LLVM dialect to LLVM IR --------------*- C++ -*-===//

#ifndef MGB_EXPORT_LLVMIR_H
#define MGB_EXPORT_LLVMIR_H

#include "Mgb/Dialect/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::mgb {

/// The code generator for the module's target, which never contracts a multiply
/// and an add. Reports an error and returns null if LLVM lacks that target.
/// The caller initialises any target but the host's, so that only programs that
/// need one link to it.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(ModuleOp module);

/// Translates a module in the LLVM dialect and tidies the result. Reports an
/// error and returns null on failure.
std::unique_ptr<llvm::Module> exportLLVMIR(ModuleOp module,
                                           llvm::TargetMachine &machine,
                                           llvm::LLVMContext &context);

/// Selects instructions for `module`, which it leaves unfit for further use.
std::string emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                            llvm::CodeGenFileType type);

} // namespace mlir::mgb

#endif // MGB_EXPORT_LLVMIR_H
