//===- Timing.cpp - Timing rivals side by side ----------------------------===//

#include "Timing.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

using namespace mlir::mgb;
using namespace std::chrono_literals;

constexpr int kTurns = 9;
constexpr int kSamplesPerTurn = 21;

/// A pool's workers spin for a while after each loop, and would take cores from
/// the next contender's pool. Waits until this process uses next to no CPU.
static void waitForIdleThreads() {
  std::clock_t before;
  do {
    before = std::clock();
    std::this_thread::sleep_for(20ms);
  } while (std::clock() - before > CLOCKS_PER_SEC / 1000);
}

/// The mean microseconds for a call, over as many calls as fill `duration`.
static double sample(const bench::Contender &contender,
                     std::chrono::nanoseconds duration) {
  using Clock = std::chrono::steady_clock;
  constexpr int kCallsPerReading = 8;
  int calls = 0;
  Clock::time_point start = Clock::now();
  std::chrono::duration<double, std::micro> elapsed;
  do {
    for (int i = 0; i < kCallsPerReading; ++i, ++calls)
      contender();
    elapsed = Clock::now() - start;
  } while (elapsed < duration);
  return elapsed.count() / calls;
}

static double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

std::vector<double>
bench::timeSideBySide(std::span<const Contender> contenders) {
  std::vector<std::vector<double>> samples(contenders.size());
  for (int turn = 0; turn < kTurns; ++turn)
    for (size_t i = 0; i < contenders.size(); ++i) {
      waitForIdleThreads();
      sample(contenders[i], 10ms); // Wakes the workers and warms the caches.
      for (int count = 0; count < kSamplesPerTurn; ++count)
        samples[i].push_back(sample(contenders[i], 1ms));
    }

  std::vector<double> medians(contenders.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}
