//===- ThreadPoolTest.cpp - The parallel-for ------------------------------===//

#include "Mgb/Runtime/Function.h"

#include <gtest/gtest.h>

#include <sched.h>

#include <algorithm>
#include <latch>
#include <thread>
#include <vector>

namespace {

template <typename Body>
void parallelFor(int64_t count, Body body,
                 const MgbContext *context = nullptr) {
  auto task = [](void *closure, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      (*static_cast<Body *>(closure))(i);
  };
  mgbParallelFor(context, task, &body, count);
}

bool runsEachTaskOnce(int64_t count, const MgbContext *context = nullptr) {
  std::vector<int> runs(count);
  parallelFor(count, [&](int64_t i) { ++runs[i]; }, context);
  return std::ranges::count(runs, 1) == count;
}

struct ThreadPool : testing::Test {
  void SetUp() override { setenv("MGB_NUM_THREADS", "3", /*replace=*/true); }

  /// Returns only if three tasks run at the same time.
  static void meetOnThreeThreads() {
    std::latch all(3);
    parallelFor(3, [&](int64_t) { all.arrive_and_wait(); });
  }
};

TEST_F(ThreadPool, RunsEachTaskOnce) {
  for (int64_t count : {0, 1, 2, 3, 47, 48, 49, 1000, 100003})
    EXPECT_TRUE(runsEachTaskOnce(count)) << count;
}

TEST_F(ThreadPool, SizeIsTheVariableElseTheAffinityMask) {
  EXPECT_EQ(mgbGetNumThreads(), 3);
  std::jthread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    for (const char *invalid : {"", "0", "-2", "4x", "99999999999"}) {
      setenv("MGB_NUM_THREADS", invalid, /*replace=*/true);
      EXPECT_EQ(mgbGetNumThreads(), 1) << invalid;
    }
  });
}

TEST_F(ThreadPool, UsesTheContextsLoopForSeveralTasks) {
  int loops = 0;
  MgbContext context = {};
  context.user = &loops;
  context.parallelFor = [](void *user, MgbTask task, void *closure,
                           int64_t count) {
    ++*static_cast<int *>(user);
    task(closure, 0, count);
  };
  EXPECT_TRUE(runsEachTaskOnce(1, &context));
  EXPECT_EQ(loops, 0);
  EXPECT_TRUE(runsEachTaskOnce(5, &context));
  EXPECT_EQ(loops, 1);
}

TEST_F(ThreadPool, ThreadsSleepWhenIdleAndWakeAgain) {
  auto isIdle = [] {
    clock_t before = clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return clock() - before < CLOCKS_PER_SEC / 1000;
  };
  for (int round = 0; round < 2; ++round) {
    meetOnThreeThreads();
    int tries = 0;
    while (!isIdle())
      ASSERT_LT(++tries, 500);
  }
}

TEST_F(ThreadPool, OthersFinishTheShareOfAThreadThatIsHeldUp) {
  // The first task is the caller's, and waits for the last of the same share.
  std::latch last(1);
  parallelFor(3000, [&](int64_t i) {
    if (i == 0)
      last.wait();
    if (i == 999)
      last.count_down();
  });
}

TEST_F(ThreadPool, LoopsOfManyLengthsFollowEachOther) {
  for (int i = 0; i < 20000; ++i)
    ASSERT_TRUE(runsEachTaskOnce(i * 37 % 200));
}

TEST_F(ThreadPool, LoopsNest) {
  parallelFor(8, [](int64_t) { EXPECT_TRUE(runsEachTaskOnce(100)); });
}

TEST_F(ThreadPool, ManyThreadsCallAtOnce) {
  std::vector<std::jthread> callers(8);
  for (std::jthread &caller : callers)
    caller = std::jthread([] {
      for (int i = 0; i < 20; ++i)
        EXPECT_TRUE(runsEachTaskOnce(500));
    });
}

TEST_F(ThreadPool, AForkedChildGetsThreadsOfItsOwn) {
  std::latch started(2), forked(1);
  std::jthread user([&] {
    parallelFor(2, [&](int64_t) {
      started.count_down();
      forked.wait();
    });
  });
  started.wait();
  EXPECT_EXIT((meetOnThreeThreads(), _exit(0)), testing::ExitedWithCode(0), "");
  forked.count_down();
}

} // namespace
