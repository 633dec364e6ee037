//===- PreparedCallTest.cpp - Calls that differ only in their data --------===//

#include "Mgb/Runtime/PreparedCall.h"
#include "Fixtures.h"

#include <gtest/gtest.h>

#include <cstring>

using namespace mlir::mgb::test;
using Values = std::vector<int32_t>;

namespace {

struct PreparedCall : testing::Test, AddConstants {
  ~PreparedCall() override { mgbPreparedCallDestroy(prepared); }

  /// Each of these returns the message of a step that fails, else "".
  std::string prepare(Tensor input, Tensor output, uint32_t flags = 0) {
    DLTensor tensors[] = {input.get(), output.get(), output.get()};
    MgbCall example = {tensors, 1, tensors + 1, 2};
    code = mgbPrepareCall(&example, flags, &prepared, &status, &function);
    return code == MGB_OK ? "" : status.message;
  }
  std::string runOn(void *input, void *first, void *second) {
    void *data[] = {input, first, second};
    MgbAddresses addresses = {data};
    code = mgbRunPrepared(nullptr, prepared, &addresses, &status);
    return code == MGB_OK ? "" : status.message;
  }

  Values x = iota(16), a = Values(4), b = Values(4);
  MgbPreparedCall *prepared = nullptr;
  MgbStatus status;
};

TEST_F(PreparedCall, ChecksShapesWhenPrepared) {
  EXPECT_EQ(prepare({nullptr, {2, 4}}, {nullptr, {2, 3}}),
            "@f: result 0 must have extent 4 on axis 1, but has 3");
  EXPECT_EQ(prepared, nullptr);
}

TEST_F(PreparedCall, ChecksAddressesAtEachRun) {
  ASSERT_EQ(prepare({nullptr, {2, 2}}, {nullptr, {2, 2}}), "");
  EXPECT_EQ(runOn(nullptr, a.data(), b.data()), "@f: argument 0 has null data");
  EXPECT_TRUE(runOn(x.data(), reinterpret_cast<char *>(&x[8]) + 1, b.data())
                  .starts_with("@f: result 0 must be aligned to 4 bytes"));
  EXPECT_EQ(runOn(x.data(), &x[8], &x[11]),
            "@f: result 0 overlaps result 1, and both are written");
  EXPECT_EQ(x, iota(16));
}

TEST_F(PreparedCall, ReadsUnalignedDataInPlaceAndWritesItThroughACopy) {
  constexpr size_t kBytes = 4 * sizeof(int32_t);
  function.run = [](const MgbView *views, void *, const MgbContext *) {
    for (int i : {0, 1})
      seen[i] = views[i].data;
    std::memcpy(views[1].data, views[0].data, kBytes);
  };
  ASSERT_EQ(
      prepare({nullptr, {2, 2}}, {nullptr, {2, 2}}, MGB_PREPARE_UNALIGNED), "");
  char *input = reinterpret_cast<char *>(x.data()) + 1;
  char *output = reinterpret_cast<char *>(&x[8]) + 2;
  EXPECT_EQ(runOn(input, output, b.data()), "");
  EXPECT_EQ(seen[0], input);
  EXPECT_EQ(uintptr_t(seen[1]) % alignof(int32_t), 0U);
  EXPECT_EQ(std::memcmp(input, output, kBytes), 0);
  EXPECT_EQ(runOn(nullptr, a.data(), b.data()), "@f: argument 0 has null data");
}

TEST_F(PreparedCall, UnalignedDataMustStillMeetAStatedAlignment) {
  parameters[0].alignment = 8;
  ASSERT_EQ(
      prepare({nullptr, {2, 2}}, {nullptr, {2, 2}}, MGB_PREPARE_UNALIGNED), "");
  EXPECT_TRUE(runOn(&x[1], a.data(), b.data())
                  .starts_with("@f: argument 0 must be aligned to 8 bytes"));
}

TEST_F(PreparedCall, CopiesOnlyInTheRunsThatOverlap) {
  ASSERT_EQ(prepare({nullptr, {2, 2}}, {nullptr, {2, 2}}), "");
  EXPECT_EQ(runOn(x.data(), &x[1], b.data()), "");
  EXPECT_EQ(Values(&x[0], &x[6]), (Values{0, 100, 101, 102, 103, 5}));
  EXPECT_EQ(runOn(&x[8], a.data(), b.data()), "");
  EXPECT_EQ(seen[0], &x[8]);
  EXPECT_EQ(b, (Values{208, 209, 210, 211}));
}

TEST_F(PreparedCall, CopiesOtherStridesAtEachRun) {
  ASSERT_EQ(prepare({nullptr, {2, 2}, {4, -1}}, {nullptr, {2, 2}, {1, 2}}), "");
  for (int32_t first : {1, 9}) {
    EXPECT_EQ(runOn(&x[first], a.data(), b.data()), "");
    EXPECT_EQ(a, (Values{first + 100, first + 104, first + 99, first + 103}));
  }
}

TEST_F(PreparedCall, ScalarsMayChangeButNotTheShapes) {
  parameters[0] = {kI32, MGB_PARAMETER_SCALAR, 0, 4};
  function.shapes = [](MgbView *views, MgbShapeReport *) -> const char * {
    int32_t count = *static_cast<int32_t *>(views[0].data);
    for (int result : {1, 2})
      std::fill_n(views[result].shape, 2, count / 2);
    return count == 0 ? "the count must not be zero" : nullptr;
  };
  function.run = [](const MgbView *views, void *, const MgbContext *) {
    *static_cast<int32_t *>(views[1].data) =
        *static_cast<int32_t *>(views[0].data);
  };
  ASSERT_EQ(prepare({&x[4], {}}, {nullptr, {2, 2}}), "");
  EXPECT_EQ(runOn(&x[5], a.data(), b.data()), "");
  EXPECT_EQ(runOn(&x[6], a.data(), b.data()),
            "@f: result 0 must have extent 3 on axis 0, but has 2");
  EXPECT_EQ(runOn(&x[0], a.data(), b.data()), "@f: the count must not be zero");
  EXPECT_EQ(a[0], 5);
}

} // namespace
