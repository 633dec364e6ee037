//===- MemoryCache.h - What has been made, by key ---------------*- C++ -*-===//

#ifndef MGB_LIB_JIT_MEMORYCACHE_H
#define MGB_LIB_JIT_MEMORYCACHE_H

#include "Digest.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

#include <condition_variable>
#include <list>
#include <mutex>

namespace mlir::mgb {

/// Holds the values that were used last. Many threads may use it at once.
template <typename T>
class MemoryCache {
public:
  struct Entry {
    T value;
    /// The memory that it keeps alive.
    uint64_t bytes;
  };

  struct Counts {
    uint64_t hits = 0;
    uint64_t evictions = 0;
    uint64_t entries = 0;
    uint64_t bytes = 0;
  };

  /// The value of `key`. If it is missing, one thread calls `make` while others
  /// that want the same key wait; then the cache shrinks to `maxBytes`. Errors
  /// are not shared, since each names its caller's source.
  llvm::Expected<T> get(const Digest &key, uint64_t maxBytes,
                        function_ref<llvm::Expected<Entry>()> make) {
    std::unique_lock lock(mutex);
    finished.wait(lock, [&] { return !beingMade.contains(key); });
    if (auto found = index.find(key); found != index.end()) {
      ++counts.hits;
      byAge.splice(byAge.end(), byAge, found->second);
      return byAge.back().second.value;
    }

    beingMade.insert(key);
    lock.unlock();
    llvm::Expected<Entry> made = make();
    lock.lock();
    beingMade.erase(key);
    finished.notify_all();
    if (!made)
      return made.takeError();

    index[key] = byAge.emplace(byAge.end(), key, *made);
    ++counts.entries;
    counts.bytes += made->bytes;
    for (; counts.bytes > maxBytes; ++counts.evictions)
      dropOldest();
    return std::move(made->value);
  }

  Counts getCounts() {
    std::scoped_lock lock(mutex);
    return counts;
  }

  void clear() {
    std::scoped_lock lock(mutex);
    while (!byAge.empty())
      dropOldest();
  }

private:
  void dropOldest() {
    --counts.entries;
    counts.bytes -= byAge.front().second.bytes;
    index.erase(byAge.front().first);
    byAge.pop_front();
  }

  using List = std::list<std::pair<Digest, Entry>>;

  std::mutex mutex;
  std::condition_variable finished;
  llvm::StringSet<> beingMade;
  List byAge;
  llvm::StringMap<typename List::iterator> index;
  Counts counts;
};

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_MEMORYCACHE_H
