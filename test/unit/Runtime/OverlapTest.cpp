//===- OverlapTest.cpp - Overlap of views, against enumeration ------------===//

#include "Fixtures.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace mlir::mgb::test;

namespace {

/// A function that writes two buffers of any strides, and does nothing.
// NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
struct Overlap : testing::Test {
  bool accepts(Tensor a, Tensor b) {
    static constexpr int64_t dynamic[] = {MGB_DYNAMIC, MGB_DYNAMIC,
                                          MGB_DYNAMIC};
    auto describe = [](const Tensor &tensor) {
      return MgbParameter{tensor.dtype,
                          MGB_PARAMETER_WRITTEN,
                          int32_t(tensor.shape.size()),
                          1,
                          dynamic,
                          dynamic,
                          nullptr,
                          0};
    };
    MgbParameter parameters[] = {describe(a), describe(b)};
    MgbFunction function = {
        MGB_ABI_VERSION,
        2,
        0,
        0,
        "f",
        parameters,
        [](MgbView *, MgbShapeReport *) -> const char * { return nullptr; },
        [](const MgbView *, void *, const MgbContext *) {}};
    DLTensor tensors[] = {a.get(), b.get()};
    MgbCall call = {tensors, 2, nullptr, 0, nullptr, 0};
    return mgbRun(nullptr, &call, nullptr, &function) == MGB_OK;
  }

  Tensor makeRandomView() {
    auto pick = [&](int low, int high) {
      return std::uniform_int_distribution(low, high)(random);
    };
    Tensor view = {&memory[memory.size() / 2 + pick(0, 40)], {}};
    view.dtype.bits = 8 << pick(0, 3);
    for (int rank = pick(0, 3); rank > 0; --rank) {
      view.shape.push_back(pick(1, 4));
      view.strides.push_back(pick(-14, 14));
    }
    return view;
  }

  std::mt19937 random;
  std::vector<char> memory = std::vector<char>(4096);
};

/// Adds a view's bytes to `bytes`, and returns whether all were new.
bool insertBytes(const Tensor &view, size_t axis, char *element,
                 std::set<char *> &bytes) {
  int width = view.dtype.bits / 8;
  bool allNew = true;
  if (axis == view.shape.size()) {
    for (int i = 0; i < width; ++i)
      allNew &= bytes.insert(element + i).second;
    return allNew;
  }
  for (int64_t i = 0; i < view.shape[axis]; ++i)
    allNew &= insertBytes(view, axis + 1,
                          element + i * view.strides[axis] * width, bytes);
  return allNew;
}

TEST_F(Overlap, AgreesWithEnumeration) {
  constexpr int kTrials = 20000;
  int numDisjoint = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Tensor a = makeRandomView(), b = makeRandomView();
    std::set<char *> bytes;
    bool disjoint = insertBytes(a, 0, static_cast<char *>(a.data), bytes) &&
                    insertBytes(b, 0, static_cast<char *>(b.data), bytes);
    ASSERT_EQ(accepts(a, b), disjoint) << "trial " << trial;
    numDisjoint += disjoint;
  }
  EXPECT_GT(numDisjoint, kTrials / 10);
  EXPECT_LT(numDisjoint, kTrials * 9 / 10);
}

TEST_F(Overlap, DecidesHugeInterleavedViews) {
  constexpr int64_t n = 1 << 20;
  Tensor even = {&memory[0], {n, n}, {2 * n + 1, 2}};
  EXPECT_TRUE(accepts(even, {&memory[4], {n, n}, {2 * n + 1, 2}}));
  EXPECT_FALSE(accepts(even, {&memory[8], {n, n}, {2 * n + 1, 2}}));
  EXPECT_TRUE(accepts({&memory[0], {n * n}, {4}}, {&memory[4], {n * n}, {6}}));
}

} // namespace
