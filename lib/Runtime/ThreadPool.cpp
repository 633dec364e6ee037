//===- ThreadPool.cpp - The default parallel-for --------------------------===//

#include "Mgb/Runtime/Function.h"

#include <pthread.h>
#include <pthreadpool.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>

constexpr int kMaxThreads = 1024;
constexpr size_t kCacheLineBytes = 64;

/// Enough that idle threads find work to steal, and few enough that claiming a
/// range costs nothing beside running it.
constexpr int64_t kRangesPerThread = 16;

/// Stealing fewer tasks than this costs more in cache misses than it saves.
constexpr int64_t kMinRangeSize = 16;

/// Set while a call uses `pool`, which it guards.
static std::atomic_flag poolInUse;
static pthreadpool_t pool;

int mgbGetNumThreads() {
  if (const char *text = std::getenv("MGB_NUM_THREADS")) {
    const char *end = text + std::strlen(text);
    int count = 0;
    if (std::from_chars(text, end, count).ptr == end && count >= 1 &&
        count <= kMaxThreads)
      return count;
  }
  cpu_set_t cpus;
  // The call fails if the machine has more CPUs than the set can hold.
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                       : kMaxThreads;
}

/// A child process has none of the pool's threads, so it can neither use the
/// pool nor destroy it.
static void forgetPool() {
  pool = nullptr;
  poolInUse.clear();
}

[[gnu::constructor]] static void watchForFork() {
  pthread_atfork(nullptr, nullptr, forgetPool);
}

static void runOnPool(MgbTask task, void *closure, int64_t count) {
  if (!pool)
    pool = pthreadpool_create(mgbGetNumThreads());
  int64_t threads = int64_t(pthreadpool_get_threads_count(pool));
  if (threads == 1)
    return task(closure, 0, count);

  // A cache line of its own, and no needless stores, spare each worker a miss.
  static struct alignas(kCacheLineBytes) {
    MgbTask task;
    void *closure;
  } work;
  if (work.task != task || work.closure != closure)
    work = {task, closure};
  auto runRange = [](void *, size_t begin, size_t size) {
    work.task(work.closure, int64_t(begin), int64_t(begin + size));
  };
  int64_t share = (count + threads - 1) / threads;
  int64_t ranges =
      std::clamp<int64_t>(share / kMinRangeSize, 1, kRangesPerThread);
  int64_t rangeSize = (share + ranges - 1) / ranges;
  pthreadpool_parallelize_1d_tile_1d(pool, runRange, nullptr, count, rangeSize,
                                     /*flags=*/0);
}

void mgbParallelFor(const MgbContext *context, MgbTask task, void *closure,
                    int64_t count) {
  if (count <= 0)
    return;
  if (count == 1)
    return task(closure, 0, 1);
  if (context && context->parallelFor)
    return context->parallelFor(context->user, task, closure, count);
  // If another call has the pool then the cores are busy already, and waiting
  // for it would leave this thread idle, or deadlock a nested loop.
  if (poolInUse.test_and_set(std::memory_order_acquire))
    return task(closure, 0, count);
  runOnPool(task, closure, count);
  poolInUse.clear(std::memory_order_release);
}
