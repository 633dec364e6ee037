//===- Linker.cpp - Linking an object into this process -------------------===//

#include "Linker.h"

#include "Imports.h"
#include "Mgb/Conversion/HostEntry.h"
#include "Mgb/Runtime/Driver.h"
#include "Mgb/Runtime/External.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::mgb;
namespace orc = llvm::orc;

/// The libraries that we link to come before the rest of the process, which may
/// hold another SLEEF that gives other bits.
static void *findSymbol(StringRef name) {
  static void *const self = [] {
    Dl_info info;
    dladdr(reinterpret_cast<void *>(findSymbol), &info);
    return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  // The Python module holds the runtime, but does not export it.
#define MGB_ENTRY(function)                                                    \
  {                                                                            \
    #function, reinterpret_cast<void *>(function)                              \
  }
  static const std::pair<StringRef, void *> runtime[] = {
      MGB_ENTRY(mgbCallExternal),
      MGB_ENTRY(mgbFail),
      MGB_ENTRY(mgbGetCode),
      MGB_ENTRY(mgbCopyOnDevice),
      MGB_ENTRY(mgbGetCooperativeLimit),
      MGB_ENTRY(mgbGetNumProcessors),
      MGB_ENTRY(mgbLaunch),
      MGB_ENTRY(mgbParallelFor),
      MGB_ENTRY(mgbZeroOnDevice)};
#undef MGB_ENTRY
  for (auto [known, address] : runtime)
    if (name == known)
      return address;
  void *address = dlsym(self, name.str().c_str());
  return address ? address : dlsym(RTLD_DEFAULT, name.str().c_str());
}

namespace {

class ProcessSymbols : public orc::DefinitionGenerator {
  llvm::Error tryToGenerate(orc::LookupState &, orc::LookupKind,
                            orc::JITDylib &library, orc::JITDylibLookupFlags,
                            const orc::SymbolLookupSet &names) override {
    orc::SymbolMap found;
    for (const orc::SymbolStringPtr &name : llvm::make_first_range(names)) {
      llvm::Expected<void *> import = findImport(*name);
      if (!import)
        return import.takeError();
      if (void *address = *import ? *import : findSymbol(*name))
        found[name] = orc::ExecutorSymbolDef::fromPtr(address);
    }
    if (found.empty())
      return llvm::Error::success();
    return library.define(orc::absoluteSymbols(std::move(found)));
  }
};

/// Owns the code of one object.
class Session {
public:
  explicit Session(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session(std::move(process)), layer(session),
        library(session.createBareJITDylib("mgb")) {
    library.addGenerator(std::make_unique<ProcessSymbols>());
    session.setErrorReporter(
        [this](llvm::Error error) { cause = toString(std::move(error)); });
  }

  ~Session() {
    if (function)
      mgbUnloadModule(function->module);
    llvm::consumeError(session.endSession());
  }

  llvm::Expected<const MgbFunction *> link(StringRef object, StringRef name) {
    if (llvm::Error error =
            layer.add(library, llvm::MemoryBuffer::getMemBufferCopy(object)))
      return error;
    auto symbol = session.lookup({&library}, (kDescriptorPrefix + name).str());
    if (symbol)
      return function = symbol->getAddress().toPtr<const MgbFunction *>();
    std::string effect = toString(symbol.takeError());
    return llvm::createStringError("cannot link: " +
                                   (cause.empty() ? effect : cause));
  }

private:
  /// Why linking failed, which the session reports apart from the lookup.
  std::string cause;
  const MgbFunction *function = nullptr;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer layer;
  orc::JITDylib &library;
};

} // namespace

llvm::Expected<Executable> mgb::linkIntoProcess(StringRef object,
                                                StringRef functionName) {
  auto process = orc::SelfExecutorProcessControl::Create();
  if (!process)
    return process.takeError();
  auto session = std::make_shared<Session>(std::move(*process));
  auto function = session->link(object, functionName);
  if (!function)
    return function.takeError();
  return Executable({session, *function});
}
