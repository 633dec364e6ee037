//===- Overlap.cpp - Whether tensors share bytes --------------------------===//
//
// Count tensor A's elements up from its lowest, and B's down from its highest.
// They meet if the steps taken, a multiple of each axis's stride, add up to the
// distance between those two, give or take the width of an element. That is a
// bounded knapsack problem, solved by a search from the largest stride down.
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"

#include "Layout.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace mlir::mgb::runtime {
namespace {

/// The sums of 0 to `count` times `step`, over a set of terms.
class StepSums {
public:
  void addAxes(const MgbParameter &parameter, const MgbView &view) {
    for (int axis = 0; axis < parameter.rank; ++axis)
      if (view.shape[axis] > 1 && view.strides[axis] != 0)
        add(std::abs(view.strides[axis]) * getElementBytes(parameter),
            view.shape[axis] - 1);
  }

  /// Whether some sum lies in [low, high].
  bool hasSumIn(int64_t low, int64_t high) {
    std::sort(terms, terms + size,
              [](const Term &a, const Term &b) { return a.step < b.step; });
    int64_t maxSum = 0;
    int64_t divisor = 0;
    for (int i = 0; i < size; ++i) {
      terms[i].maxSumBelow = maxSum;
      terms[i].divisor = divisor = std::gcd(divisor, terms[i].step);
      maxSum += terms[i].step * terms[i].count;
    }
    return search(size - 1, low, high);
  }

private:
  struct Term {
    int64_t step;
    int64_t count;
    /// The greatest sum of the terms with smaller steps.
    int64_t maxSumBelow;
    /// Divides every sum of this term and those with smaller steps.
    int64_t divisor;
  };

  void add(int64_t step, int64_t count) {
    Term *term = std::find_if(terms, terms + size,
                              [&](const Term &t) { return t.step == step; });
    if (term == terms + size)
      terms[size++] = {step, 0, 0, 0};
    term->count += count;
  }

  bool search(int index, int64_t low, int64_t high) {
    if (high < 0)
      return false;
    if (low <= 0 || --stepsLeft < 0)
      return true;
    if (index < 0)
      return false;
    const Term &term = terms[index];
    if (high - high % term.divisor < low)
      return false;
    int64_t shortfall = std::max<int64_t>(low - term.maxSumBelow, 0);
    int64_t fewest = (shortfall + term.step - 1) / term.step;
    int64_t most = std::min(term.count, high / term.step);
    for (int64_t n = fewest; n <= most; ++n)
      if (search(index - 1, low - n * term.step, high - n * term.step))
        return true;
    return false;
  }

  Term terms[2 * MGB_MAX_RANK];
  int size = 0;
  int64_t stepsLeft = int64_t{1} << 24;
};

} // namespace

/// Index zero of `b` lies `offset` bytes after that of `a`. Neither needs data.
static bool overlapAt(int64_t offset, const MgbParameter &aParameter,
                      const MgbView &a, const MgbParameter &bParameter,
                      const MgbView &b) {
  int64_t firstOfA = getSpan(aParameter, a).value().begin;
  int64_t lastOfB = offset + getSpan(bParameter, b).value().end - 1;
  int64_t distance = lastOfB - firstOfA;
  int64_t slack = getElementBytes(aParameter) + getElementBytes(bParameter) - 2;
  StepSums sums;
  sums.addAxes(aParameter, a);
  sums.addAxes(bParameter, b);
  return sums.hasSumIn(distance - slack, distance);
}

bool overlap(const MgbParameter &aParameter, const MgbView &a,
             const MgbParameter &bParameter, const MgbView &b) {
  return overlapAt(intptr_t(b.data) - intptr_t(a.data), aParameter, a,
                   bParameter, b);
}

bool overlapsItself(const MgbParameter &parameter, const MgbView &view) {
  // Shift two clashing indices until they are zero on the axes before the first
  // that differs, and one is zero on that axis too.
  MgbView first = view;
  for (int axis = 0; axis < parameter.rank; ++axis) {
    if (view.shape[axis] == 1)
      continue;
    MgbView rest = first;
    first.shape[axis] = 1;
    rest.shape[axis] -= 1;
    int64_t step = view.strides[axis] * getElementBytes(parameter);
    if (overlapAt(step, parameter, first, parameter, rest))
      return true;
  }
  return false;
}

bool areSameElements(const MgbParameter &aParameter, const MgbView &a,
                     const MgbParameter &bParameter, const MgbView &b) {
  int rank = aParameter.rank;
  return a.data == b.data && rank == bParameter.rank &&
         aParameter.dtype.bits == bParameter.dtype.bits &&
         std::equal(a.shape, a.shape + rank, b.shape) &&
         std::equal(a.strides, a.strides + rank, b.strides);
}

} // namespace mlir::mgb::runtime
