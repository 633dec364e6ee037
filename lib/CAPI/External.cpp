//===- External.cpp - C API that registers external functions -------------===//

#include "Mgb/CAPI/External.h"

#include "ForkGuard.h"
#include "Mgb/Codegen/LibraryTable.h"

#include <cstdio>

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
  if (!error)
    return MGB_OK;
  std::string message = toString(std::move(error));
  if (status)
    std::snprintf(status->message, MGB_MESSAGE_BYTES, "%s", message.c_str());
  return MGB_INVALID_ARGUMENT;
}

void mgbUnregisterExternal(const char *name) {
  ForkGuard guard;
  LibraryTable::get().remove(name);
}
