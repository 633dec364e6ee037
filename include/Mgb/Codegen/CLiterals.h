//===- CLiterals.h - Users' text in generated source ------------*- C++ -*-===//

#ifndef MGB_CODEGEN_CLITERALS_H
#define MGB_CODEGEN_CLITERALS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::mgb {

/// A string literal of C or C++ that holds `text`, whatever its bytes.
inline std::string quoteForC(StringRef text) {
  std::string quoted;
  llvm::raw_string_ostream stream(quoted);
  stream << '"';
  // A question mark could begin a trigraph.
  for (char c : text) {
    if (llvm::isPrint(c))
      stream << (StringRef("\"\\?").contains(c) ? "\\" : "") << c;
    else
      stream << llvm::format("\\%03o", uint8_t(c));
  }
  return quoted + '"';
}

} // namespace mlir::mgb

#endif // MGB_CODEGEN_CLITERALS_H
