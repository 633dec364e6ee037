//===- Sources.cpp - External functions given as LLVM IR ------------------===//

#include "Sources.h"

#include "Mgb/Dialect/Externals.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::mgb;

static LogicalResult linkSource(LLVM::LLVMFuncOp declaration, StringRef source,
                                llvm::Module &module) {
  StringRef symbol = declaration.getName();
  auto emitFault = [&] {
    return emitError(declaration.getLoc(), "the source of '") << symbol << "' ";
  };
  // The parser refuses a context that drops names.
  module.getContext().setDiscardValueNames(false);
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> parsed =
      llvm::parseAssemblyString(source.str(), diagnostic, module.getContext());
  if (!parsed)
    return emitFault() << "is not LLVM IR: line " << diagnostic.getLineNo()
                       << ": " << diagnostic.getMessage();
  std::string reason;
  llvm::raw_string_ostream stream(reason);
  if (llvm::verifyModule(*parsed, &stream))
    return emitFault() << "is not valid: " << reason;

  llvm::Function *wanted = module.getFunction(symbol);
  llvm::Function *defined = parsed->getFunction(symbol);
  if (!defined || defined->isDeclaration() ||
      defined->getFunctionType() != wanted->getFunctionType())
    return emitFault() << "must define it as "
                       << llvm::to_string(*wanted->getFunctionType());
  // Sources keep their other names to themselves, so those cannot clash.
  for (llvm::GlobalValue &value : parsed->global_values()) {
    if (!value.isDeclaration() && !value.hasAppendingLinkage())
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  defined->setLinkage(llvm::GlobalValue::ExternalLinkage);
  for (llvm::User *user : wanted->users()) {
    if (auto *call = dyn_cast<llvm::CallInst>(user);
        call && call->getCalledFunction() == wanted)
      call->setCallingConv(defined->getCallingConv());
  }
  parsed->setTargetTriple(module.getTargetTriple());
  parsed->setDataLayout(module.getDataLayout());
  // Flags that disagree would end the process.
  if (llvm::NamedMDNode *flags = parsed->getModuleFlagsMetadata())
    parsed->eraseNamedMetadata(flags);
  if (llvm::Linker::linkModules(module, std::move(parsed),
                                llvm::Linker::LinkOnlyNeeded))
    return emitFault() << "cannot be linked";
  module.getFunction(symbol)->setLinkage(llvm::GlobalValue::InternalLinkage);
  return success();
}

LogicalResult mgb::linkSources(ModuleOp module, llvm::Module &translated) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    auto source = function->getAttrOfType<StringAttr>(kSourceAttrName);
    if (source && function.isExternal() &&
        failed(linkSource(function, source, translated)))
      return failure();
  }
  return success();
}
