//===- Status.h - Errors as the C API reports them --------------*- C++ -*-===//

#ifndef MGB_LIB_CAPI_STATUS_H
#define MGB_LIB_CAPI_STATUS_H

#include "Mgb/Runtime/Runtime.h"
#include "llvm/Support/JSON.h"

namespace mlir::mgb {

/// Copies as much of `message` as fits. It may quote a source in any encoding,
/// but what the caller gets is UTF-8, cut between characters.
inline void setMessage(MgbStatus *status, llvm::StringRef message) {
  if (!status)
    return;
  std::string text = llvm::json::isUTF8(message) ? message.str()
                                                 : llvm::json::fixUTF8(message);
  size_t size = std::min(text.size(), sizeof status->message - 1);
  while ((text[size] & 0xC0) == 0x80)
    --size;
  status->message[text.copy(status->message, size)] = '\0';
}

inline MgbCode report(MgbCode code, llvm::Error error, MgbStatus *status) {
  setMessage(status, toString(std::move(error)));
  return code;
}

} // namespace mlir::mgb

#endif // MGB_LIB_CAPI_STATUS_H
