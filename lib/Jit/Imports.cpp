//===- Imports.cpp - External functions that the JIT must find ------------===//

#include "Imports.h"

#include "Mgb/Codegen/LibraryTable.h"
#include "Mgb/Dialect/Externals.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::mgb;

static constexpr StringLiteral kInTable = "mgb.registered ";
static constexpr StringLiteral kInLibrary = "mgb.library ";

LogicalResult mgb::nameImports(ModuleOp module) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    std::string name;
    if (auto key = function->getAttrOfType<StringAttr>(kRegisteredAttrName))
      name = (kInTable + key.getValue()).str();
    if (auto library = function->getAttrOfType<StringAttr>(kLibraryAttrName))
      name = (kInLibrary + function.getName() + " " + library.getValue()).str();
    if (name.empty() || !function.isExternal())
      continue;
    auto renamed = StringAttr::get(module.getContext(), name);
    if (failed(SymbolTable::replaceAllSymbolUses(function, renamed, module)))
      return function.emitOpError("has uses that cannot be renamed");
    function.setSymNameAttr(renamed);
  }
  return success();
}

llvm::Expected<void *> mgb::findImport(StringRef name) {
  if (name.consume_front(kInTable)) {
    if (void *address = LibraryTable::get().findAddress(name))
      return address;
    return llvm::createStringError("@" + name.split(' ').first +
                                   " is no longer registered");
  }
  if (!name.consume_front(kInLibrary))
    return nullptr;
  auto [symbol, path] = name.split(' ');
  // Never closed: a library may have started threads.
  void *library = dlopen(path.str().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (void *address = library ? dlsym(library, symbol.str().c_str()) : nullptr)
    return address;
  return llvm::createStringError("cannot find '" + symbol +
                                 "': " + StringRef(dlerror()));
}
