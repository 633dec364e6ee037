//===- Files.h - Files that only this user can touch ------------*- C++ -*-===//
//
// `llvm::localCache` and `llvm::writeToOutput` do much the same, but both take
// over the process's signal handlers, and a full disk makes the first abort.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_JIT_FILES_H
#define MGB_LIB_JIT_FILES_H

#include "llvm/ADT/Twine.h"

#include <optional>
#include <system_error>

namespace mlir::mgb {

/// Readers see all of the new contents or all of the old.
std::error_code writePrivateFile(const llvm::Twine &path,
                                 llvm::StringRef contents);

/// The contents of a regular file of at most `maxBytes`, unless another user
/// could have written them.
std::optional<std::string> readPrivateFile(const llvm::Twine &path,
                                           uint64_t maxBytes);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_FILES_H
