//===- ThreadPool.cpp - The default parallel-for --------------------------===//
//
// A kernel may last only a few microseconds, so a launch must pass few cache
// lines between cores. Each thread has one line, through which it is offered
// its share of a loop and reports it done. The same thread gets the same share
// each time, and finds the data in its cache. Nobody waits for a thread that
// has taken nothing: the caller runs whatever is left.
//
//===----------------------------------------------------------------------===//

#include "CpuCount.h"
#include "Mgb/Runtime/Function.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <new>
#include <span>

using namespace mlir::mgb::runtime;

constexpr int kMaxThreads = 1024;

/// Processors fetch cache lines in pairs.
constexpr size_t kLinePairBytes = 128;

/// Enough that idle threads find work to steal, and few enough that taking a
/// range costs nothing beside running it.
constexpr int64_t kRangesPerShare = 16;

/// Stealing fewer tasks than this costs more in cache misses than it saves.
constexpr int64_t kMinRangeSize = 16;

static void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

/// The nanoseconds for which this thread has had a core.
static int64_t getCpuTime() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// Returns false if it is time to sleep instead. Now and then it offers the
/// core to others, as threads may outnumber cores. Their turns do not count, so
/// that the scheduler sees a crowded thread waiting, and moves it.
template <typename Condition>
static bool spinUntil(Condition holds) {
  constexpr int kSpinsPerYield = 512;
  constexpr int64_t kPatienceNanoseconds = 1'000'000;
  for (int64_t end = INT64_MAX;; sched_yield()) {
    for (int spin = 0; spin < kSpinsPerYield; ++spin, relax())
      if (holds())
        return true;
    int64_t now = getCpuTime();
    if (now > end)
      return false;
    end = std::min(end, now + kPatienceNanoseconds);
  }
}

namespace {

/// One thread's part of a loop, in ranges that any thread may take.
class alignas(kLinePairBytes) Share {
public:
  void offer(MgbTask newTask, void *newClosure, int64_t first, int64_t count) {
    task = newTask;
    closure.store(newClosure, std::memory_order_relaxed);
    begin = first;
    size = count;
    numRanges =
        int(std::clamp<int64_t>(count / kMinRangeSize, 1, kRangesPerShare));
    unfinished.store(numRanges, std::memory_order_relaxed);
    untaken.store(numRanges, std::memory_order_release);
  }

  bool isOffered() const { return untaken.load() > 0; }

  /// Runs ranges until all are taken. Returns whether it ran one of several.
  bool work() {
    bool isLong = false;
    while (int left = untaken.load(std::memory_order_relaxed)) {
      __builtin_prefetch(closure.load(std::memory_order_relaxed));
      if (!untaken.compare_exchange_weak(left, left - 1))
        continue;
      // The loop cannot end, nor the members change, until this range is done.
      isLong = numRanges > 1;
      task(closure.load(std::memory_order_relaxed), getStart(numRanges - left),
           getStart(numRanges - left + 1));
      if (unfinished.fetch_sub(1) == 1)
        unfinished.notify_one();
    }
    return isLong;
  }

  void waitUntilDone() const {
    if (!spinUntil([&] { return unfinished.load() == 0; }))
      while (int left = unfinished.load())
        unfinished.wait(left);
  }

private:
  int64_t getStart(int64_t range) const {
    return begin + range * (size / numRanges) +
           std::min(range, size % numRanges);
  }

  std::atomic<int> untaken = 0;
  std::atomic<int> unfinished = 0;
  int numRanges = 0;
  MgbTask task = nullptr;
  std::atomic<void *> closure = nullptr;
  int64_t begin = 0;
  int64_t size = 0;
};

/// Runs one loop at a time, and is never destroyed.
class alignas(kLinePairBytes) Pool {
public:
  /// Null if there is no memory. The share of a thread that fails to start
  /// falls to the others.
  static Pool *create(int size) {
    auto *members = new (std::nothrow) Member[size];
    Pool *pool =
        members ? new (std::nothrow) Pool({members, size_t(size)}) : nullptr;
    if (!pool)
      delete[] members;
    return pool;
  }

  void run(MgbTask task, void *closure, int64_t count) {
    int64_t used = std::min(std::ssize(members), count);
    if (used == 1)
      return task(closure, 0, count);
    // The caller starts first, so it is the first to get a task more.
    for (int64_t i = 0, begin = 0; i < used; ++i) {
      int64_t size = count / used + (i < count % used);
      members[i].share.offer(task, closure, begin, size);
      begin += size;
    }
    // Either a thread sees its offer before it sleeps, or we see it asleep.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (int64_t i = 1; i < used; ++i)
      members[i].wake();
    for (int64_t i = 0; i < used; ++i)
      members[i].share.work();
    for (int64_t i = 0; i < used; ++i)
      members[i].share.waitUntilDone();
  }

private:
  struct Member {
    [[noreturn]] void serve() {
      for (;;) {
        if (!spinUntil([&] { return share.isOffered(); }))
          sleep();
        if (share.work())
          pool->steal(this - pool->members.data());
      }
    }

    void sleep() {
      isAsleep = 1;
      if (!share.isOffered())
        isAsleep.wait(1);
      isAsleep = 0;
    }

    void wake() {
      if (isAsleep && isAsleep.exchange(0))
        isAsleep.notify_one();
    }

    Share share;
    /// An int, which the kernel can wait on.
    std::atomic<int> isAsleep = 0;
    Pool *pool = nullptr;
  };

  explicit Pool(std::span<Member> members) : members(members) {
    auto serve = [](void *member) -> void * {
      static_cast<Member *>(member)->serve();
    };
    for (Member &member : members.subspan(1)) {
      member.pool = this;
      pthread_t thread;
      if (pthread_create(&thread, nullptr, serve, &member) == 0)
        pthread_detach(thread);
    }
  }

  void steal(size_t thief) {
    for (size_t i = 1; i < members.size(); ++i)
      members[(thief + i) % members.size()].share.work();
  }

  /// The first stands for the caller.
  std::span<Member> members;
};

} // namespace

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
  bool isKnown = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
  return limitToQuota(isKnown ? CPU_COUNT(&cpus) : kMaxThreads, "");
}

/// Set while a call uses `pool`, which it guards.
static std::atomic_flag poolInUse;
static Pool *pool;

/// A child process has none of the pool's threads.
static void forgetPool() {
  pool = nullptr;
  poolInUse.clear();
}

[[gnu::constructor]] static void watchForFork() {
  pthread_atfork(nullptr, nullptr, forgetPool);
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
  if (!pool)
    pool = Pool::create(mgbGetNumThreads());
  if (pool)
    pool->run(task, closure, count);
  else
    task(closure, 0, count);
  poolInUse.clear(std::memory_order_release);
}
