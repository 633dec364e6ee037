//===- External.cpp - C API that registers external functions -------------===//

#include "Mgb/CAPI/External.h"

#include "ForkGuard.h"
#include "Mgb/Codegen/LibraryTable.h"
#include "Status.h"

using namespace mlir;
using namespace mlir::mgb;

MgbCode mgbRegisterExternal(const char *name,
                            const MgbImplementation *implementation,
                            MgbStatus *status) {
  ForkGuard guard;
  auto [backend, address, symbol, library, source, lanes, signature] =
      *implementation;
  llvm::Error error = LibraryTable::get().add(
      name, {.backend = backend ? backend : "host",
             .lanes = lanes,
             .symbol = StringRef(symbol).str(),
             .library = StringRef(library).str(),
             .source = StringRef(source).str(),
             .address = reinterpret_cast<void *>(address),
             .signature = StringRef(signature).str()});
  return error ? report(MGB_INVALID_ARGUMENT, std::move(error), status)
               : MGB_OK;
}

void mgbUnregisterExternal(const char *name) {
  ForkGuard guard;
  LibraryTable::get().remove(name);
}
