//===- Digest.h - Cache keys and checksums ----------------------*- C++ -*-===//

#ifndef MGB_LIB_JIT_DIGEST_H
#define MGB_LIB_JIT_DIGEST_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::mgb {

/// A cryptographic hash in hexadecimal.
using Digest = std::string;
constexpr size_t kDigestLength = 48;

/// Where one part ends and the next begins counts too.
Digest digestOf(ArrayRef<StringRef> parts);

/// Changes with the code of mgb, MLIR or LLVM, but not with where they lie.
const Digest &getBuildDigest();

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_DIGEST_H
