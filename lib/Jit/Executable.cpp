//===- Executable.cpp - A function loaded into this process ---------------===//

#include "Mgb/Jit/Executable.h"

#include "Mgb/Conversion/HostEntry.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::mgb;
namespace orc = llvm::orc;

namespace {

/// Finds symbols in the process and in the libraries that this one links to.
/// ORC's own generator misses the latter once we are loaded with `RTLD_LOCAL`,
/// as Python loads us.
class LinkedSymbols : public orc::DefinitionGenerator {
  llvm::Error tryToGenerate(orc::LookupState &, orc::LookupKind,
                            orc::JITDylib &library, orc::JITDylibLookupFlags,
                            const orc::SymbolLookupSet &names) override {
    orc::SymbolMap found;
    for (const orc::SymbolStringPtr &name : llvm::make_first_range(names))
      if (void *address = dlsym(RTLD_DEFAULT, (*name).str().c_str()))
        found[name] = orc::ExecutorSymbolDef::fromPtr(address);
    if (found.empty())
      return llvm::Error::success();
    return library.define(orc::absoluteSymbols(std::move(found)));
  }
};

} // namespace

class Executable::Linker {
public:
  explicit Linker(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session(std::move(process)), layer(session),
        library(session.createBareJITDylib("mgb")) {
    library.addGenerator(std::make_unique<LinkedSymbols>());
    session.setErrorReporter(
        [this](llvm::Error error) { cause = toString(std::move(error)); });
  }

  ~Linker() { llvm::consumeError(session.endSession()); }

  llvm::Error add(std::unique_ptr<llvm::MemoryBuffer> object) {
    return layer.add(library, std::move(object));
  }

  template <typename T>
  llvm::Error lookup(const Twine &name, T *&address) {
    auto symbol = session.lookup({&library}, name.str());
    if (!symbol) {
      std::string effect = toString(symbol.takeError());
      return llvm::createStringError("cannot link: " +
                                     (cause.empty() ? effect : cause));
    }
    address = symbol->getAddress().toPtr<T *>();
    return llvm::Error::success();
  }

private:
  /// Why linking failed, which the session reports apart from the lookup.
  std::string cause;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer layer;
  orc::JITDylib &library;
};

llvm::Expected<Executable>
Executable::load(std::unique_ptr<llvm::MemoryBuffer> object, StringRef name) {
  auto process = orc::SelfExecutorProcessControl::Create();
  if (!process)
    return process.takeError();
  Executable loaded;
  loaded.linker = std::make_shared<Linker>(std::move(*process));
  Linker &linker = *loaded.linker;
  if (llvm::Error error = linker.add(std::move(object)))
    return error;
  if (llvm::Error error = linker.lookup(kEntryPrefix + name, loaded.entry))
    return error;
  if (llvm::Error error =
          linker.lookup(kCompanionPrefix + name, loaded.companion))
    return error;
  if (llvm::Error error =
          linker.lookup(kDescriptorPrefix + name, loaded.function))
    return error;
  return loaded;
}
