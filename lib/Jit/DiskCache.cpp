//===- DiskCache.cpp - Bytes that outlive the process ---------------------===//
//
// A file holds a checksum of its key and contents, then the contents.
//
//===----------------------------------------------------------------------===//

#include "DiskCache.h"

#include "Files.h"
#include "Settings.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <random>

using namespace mlir;
using namespace mlir::mgb;
namespace fs = llvm::sys::fs;

/// What the smallest file takes up.
static constexpr uint64_t kBlockBytes = 4096;

std::optional<DiskCache> DiskCache::open() {
  std::optional<std::string> folder = settings::getCacheFolder();
  uint64_t maxBytes = settings::getDiskCacheBytes();
  if (!folder || maxBytes < 2 * kBlockBytes)
    return std::nullopt;
  return DiskCache(std::move(*folder), maxBytes);
}

std::string DiskCache::getPath(const Digest &key) const {
  // Pruning removes files with this prefix, and no others.
  return folder + "/llvmcache-" + key;
}

std::optional<std::string> DiskCache::read(const Digest &key) const {
  std::optional<std::string> file = readPrivateFile(getPath(key), maxBytes);
  if (!file)
    return std::nullopt;
  StringRef contents = StringRef(*file).substr(kDigestLength);
  if (!file->starts_with(digestOf({key, contents})))
    return std::nullopt;
  return contents.str();
}

void DiskCache::write(const Digest &key, StringRef contents) const {
  std::string file = digestOf({key, contents}) + contents.str();
  if (file.size() <= maxBytes &&
      !fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all) &&
      !writePrivateFile(getPath(key), file))
    pruneSometimes(llvm::alignTo(file.size(), kBlockBytes));
}

/// Pruning lists the whole folder, and no process knows what the others have
/// added. So each block written has a chance to start it, and it leaves room
/// for 16 times what is written between two prunings on average.
void DiskCache::pruneSometimes(uint64_t addedBytes) const {
  uint64_t spareBytes = maxBytes / 4;
  std::random_device random;
  if (std::uniform_int_distribution<uint64_t>(0, spareBytes / 16)(random) >
      addedBytes)
    return;
  llvm::CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = maxBytes - spareBytes;
  policy.MaxSizeFiles = policy.MaxSizeBytes / kBlockBytes;
  // Pruning aborts if this query fails.
  if (fs::disk_space(folder))
    llvm::pruneCache(folder, policy);
}
