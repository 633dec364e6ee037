//===- Externals.h - What IR and the table of functions share ---*- C++ -*-===//

#ifndef MGB_DIALECT_EXTERNALS_H
#define MGB_DIALECT_EXTERNALS_H

#include "mlir/Support/LLVM.h"

#include <string>

namespace mlir::mgb {

/// On a function's declaration: text that defines it. That is C or CUDA where
/// source is generated, and otherwise LLVM IR.
inline constexpr llvm::StringLiteral kSourceAttrName = "mgb.source";

/// On a function's declaration: the shared library in which the JIT finds it.
inline constexpr llvm::StringLiteral kLibraryAttrName = "mgb.library";

/// On a function's declaration: the key under which the JIT finds its address
/// in the table of external functions.
inline constexpr llvm::StringLiteral kRegisteredAttrName = "mgb.registered";

/// Whether C would take `name`. Such a name cannot alter generated source.
bool isIdentifier(StringRef name);

/// What is wrong with an implementation, as "requires ...", or else "".
/// `numOrigins` counts the ways in which it says where its code is.
StringRef findImplementationFault(StringRef backend, unsigned lanes,
                                  StringRef symbol, unsigned numOrigins);

/// "'host'", or "'x86-avx2' with 8 lanes". The functions below take these.
std::string describeBackend(StringRef backend, unsigned lanes);
std::string describeRegistered(ArrayRef<std::string> backends);
std::string describeDuplicate(StringRef name, StringRef backend,
                              ArrayRef<std::string> registered);

} // namespace mlir::mgb

#endif // MGB_DIALECT_EXTERNALS_H
