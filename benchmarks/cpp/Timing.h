//===- Timing.h - Timing rivals side by side --------------------*- C++ -*-===//

#ifndef MGB_BENCHMARKS_TIMING_H
#define MGB_BENCHMARKS_TIMING_H

#include <functional>
#include <span>
#include <vector>

namespace mlir::mgb::bench {

using Contender = std::function<void()>;

/// The median microseconds for one call of each contender. They take turns, so
/// that a change in the machine's speed falls on all of them.
std::vector<double> timeSideBySide(std::span<const Contender> contenders);

} // namespace mlir::mgb::bench

#endif // MGB_BENCHMARKS_TIMING_H
