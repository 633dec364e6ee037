//===- Settings.cpp - What the environment asks of the JIT ----------------===//

#include "Settings.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

using namespace mlir::mgb;
using llvm::StringRef;

static constexpr uint64_t kDefaultDiskBytes = 256 << 20;
static constexpr uint64_t kDefaultMemoryBytes = 64 << 20;

static StringRef getText(const char *name) { return std::getenv(name); }

static uint64_t getNumber(const char *name, uint64_t otherwise) {
  uint64_t number = 0;
  return llvm::to_integer(getText(name), number, 10) ? number : otherwise;
}

std::string settings::getBackend() { return getText("MGB_JIT_BACKEND").str(); }

std::optional<std::string> settings::getWorkFolder() {
  StringRef keep = getText("MGB_JIT_KEEP_INTERM");
  if (keep.empty() || keep == "0")
    return std::nullopt;
  llvm::SmallString<128> folder = getText("MGB_JIT_WORKDIR");
  if (folder.empty())
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  return std::string(folder);
}

std::optional<std::string> settings::getCacheFolder() {
  if (const char *chosen = std::getenv("MGB_CACHE_DIR"))
    return *chosen ? std::optional(chosen) : std::nullopt;
  llvm::SmallString<128> caches;
  if (!llvm::sys::path::cache_directory(caches) ||
      !llvm::sys::path::is_absolute(caches))
    return std::nullopt;
  return (caches + "/mgb").str();
}

uint64_t settings::getDiskCacheBytes() {
  return getNumber("MGB_DISK_CACHE_BYTES", kDefaultDiskBytes);
}

uint64_t settings::getMemoryCacheBytes() {
  return getNumber("MGB_MEMORY_CACHE_BYTES", kDefaultMemoryBytes);
}
