//===- DiskCache.h - Bytes that outlive the process -------------*- C++ -*-===//

#ifndef MGB_LIB_JIT_DISKCACHE_H
#define MGB_LIB_JIT_DISKCACHE_H

#include "Digest.h"

#include <optional>

namespace mlir::mgb {

/// A folder of files named by key, which many processes may share. Nothing here
/// fails: whatever goes wrong is a miss.
class DiskCache {
public:
  /// The cache that the environment asks for, unless it asks for none.
  static std::optional<DiskCache> open();

  std::optional<std::string> read(const Digest &key) const;
  void write(const Digest &key, StringRef contents) const;

private:
  DiskCache(std::string folder, uint64_t maxBytes)
      : folder(std::move(folder)), maxBytes(maxBytes) {}

  std::string getPath(const Digest &key) const;
  void pruneSometimes(uint64_t addedBytes) const;

  std::string folder;
  uint64_t maxBytes;
};

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_DISKCACHE_H
