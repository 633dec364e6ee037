//===- CacheFuzzer.cpp - Entries of the disk cache ------------------------===//
//
// An entry's machine code is trusted once its checksum holds, so it is not
// loaded here.
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"
#include "Jit/DiskCache.h"
#include "Jit/Expression.h"
#include "Jit/Files.h"
#include "Mgb/Transforms/Places.h"

using namespace mlir;
using namespace mlir::mgb;

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef input(data, size);
  const char *folder = std::getenv("MGB_CACHE_DIR");
  std::optional<DiskCache> cache = DiskCache::open();
  require(folder && cache, "MGB_CACHE_DIR names a folder for the fuzzer");

  // As an entry's contents, and then in place of its whole file.
  Digest key = digestOf({"fuzz"});
  cache->write(key, input);
  require(cache->read(key) == input.str(), "an entry reads back the same");
  require(!writePrivateFile(Twine(folder) + "/llvmcache-" + key, input),
          "the entry's file can be replaced");
  require(!cache->read(key), "a file without its key's checksum is a miss");

  std::optional<Expression> expression = Expression::deserialize(input);
  if (!expression)
    return 0;
  fillInPlace(expression->name, expression->places);
  std::string stored = expression->serialize();
  std::optional<Expression> again = Expression::deserialize(stored);
  require(again && again->serialize() == stored,
          "an expression reads back the same");
  return 0;
}
