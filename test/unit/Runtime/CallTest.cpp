//===- CallTest.cpp - Checks, copies and memory of a call -----------------===//

#include "Fixtures.h"

#include <gtest/gtest.h>

using namespace mlir::mgb::test;
using Values = std::vector<int32_t>;

namespace {

struct Call : testing::Test, AddConstants {
  std::string callOn(Tensor input) {
    return call(std::move(input), {a.data(), {2, 3}}, {b.data(), {2, 3}});
  }

  Values x = iota(64), a = Values(64), b = Values(64);
};

TEST_F(Call, UsesTensorsWhereTheyLie) {
  EXPECT_EQ(callOn({.data = x.data(), .shape = {2, 3}, .byteOffset = 4}), "");
  EXPECT_EQ(seen[0], &x[1]);
  EXPECT_EQ(seen[1], a.data());
  EXPECT_EQ(Values(&b[0], &b[7]), (Values{201, 202, 203, 204, 205, 206, 0}));
}

TEST_F(Call, NamesWhatIsWrongWithAnArgument) {
  EXPECT_EQ(callOn({x.data(), {2, 3}, {}, {kDLFloat, 32, 1}}),
            "@f: argument 0 must have element type i32, but has f32");
  EXPECT_EQ(callOn({x.data(), {2, 3}, {}, {kDLComplex, 64, 1}}),
            "@f: argument 0 must have element type i32, but has DLPack type "
            "code 5 with 64 bits and 1 lanes");
  EXPECT_EQ(callOn({x.data(), {6}}),
            "@f: argument 0 must have rank 2, but has rank 1");
  EXPECT_EQ(callOn({x.data(), {2, -3}}),
            "@f: argument 0 has the negative extent -3 on axis 1");
  EXPECT_EQ(callOn({x.data(), {2, 3}, {}, kI32, kDLCUDA}),
            "@f: argument 0 must be in host memory, but is on DLPack device "
            "type 2");
  EXPECT_EQ(callOn({nullptr, {2, 3}}), "@f: argument 0 has null data");
  EXPECT_TRUE(callOn({.data = x.data(), .shape = {2, 3}, .byteOffset = 2})
                  .starts_with("@f: argument 0 must be aligned to 4 bytes"));
  EXPECT_EQ(code, MGB_INVALID_ARGUMENT);
  EXPECT_EQ(a, Values(64));
}

TEST_F(Call, RejectsSizesThatOverflow) {
  EXPECT_EQ(callOn({x.data(), {8, int64_t{1} << 60}, {0, 0}}),
            "@f: argument 0 has too many elements to address");
  EXPECT_EQ(callOn({x.data(), {2, 3}, {INT64_MIN, 1}}),
            "@f: argument 0 spans too many bytes to address");
}

TEST_F(Call, ChecksResultsAgainstTheShapeFunction) {
  EXPECT_EQ(callOn({x.data(), {2, 4}}),
            "@f: result 0 must have extent 4 on axis 1, but has 3");
  EXPECT_EQ(callOn({x.data(), {9, 3}}), "@f: too many rows (found 9 and 8)");
}

TEST_F(Call, ChecksCountsAndVersion) {
  MgbCall none = {};
  MgbStatus status;
  EXPECT_EQ(mgbRun(nullptr, &none, &status, &function), MGB_INVALID_ARGUMENT);
  EXPECT_STREQ(status.message, "@f: takes 1 arguments, but was given 0");
  function.abiVersion = MGB_ABI_VERSION + 1;
  EXPECT_EQ(mgbRun(nullptr, &none, nullptr, &function), MGB_INCOMPATIBLE_ABI);
}

TEST_F(Call, SignlessTakesUnsignedData) {
  Tensor input = {x.data(), {2, 3}, {}, {kDLUInt, 32, 1}};
  EXPECT_NE(callOn(input), "");
  parameters[0].flags = MGB_PARAMETER_SIGNLESS;
  EXPECT_EQ(callOn(input), "");
}

TEST_F(Call, EmptyTensorsNeedNoData) {
  Tensor empty = {nullptr, {3, 0}, {0, 0}};
  EXPECT_EQ(call(empty, empty, empty), "");
}

TEST_F(Call, CompanionDescribesResults) {
  Tensor input = {nullptr, {5, 7}};
  DLTensor argument = input.get();
  int64_t shapes[2][2];
  DLTensor results[2] = {argument, argument};
  for (int i : {0, 1}) {
    results[i].ndim = 0;
    results[i].dtype = {};
    results[i].shape = shapes[i];
  }
  MgbCall query = {&argument, 1, results, 2, nullptr, 0};
  ASSERT_EQ(mgbInferShapes(&query, nullptr, &function), MGB_OK);
  EXPECT_EQ(query.workspaceBytes, 5 * 4096u);
  EXPECT_EQ(results[1].ndim, 2);
  EXPECT_STREQ(mgbGetTypeName(results[1].dtype), "i32");
  EXPECT_EQ(std::pair(shapes[1][0], shapes[1][1]), std::pair(5L, 7L));
}

TEST_F(Call, CopiesOtherStridesInAndOut) {
  EXPECT_EQ(call({&x[5], {2, 3}, {-3, -1}}, {a.data(), {2, 3}, {1, 3}},
                 {b.data(), {2, 3}}),
            "");
  EXPECT_NE(seen[0], &x[5]);
  EXPECT_NE(seen[1], a.data());
  EXPECT_EQ(Values(&a[0], &a[8]), (Values{105, 102, 0, 104, 101, 0, 103, 100}));
}

TEST_F(Call, CopiesIntoTheCompiledLayout) {
  const int64_t reversedColumns[] = {-1, MGB_DYNAMIC};
  parameters[0].strides = reversedColumns;
  EXPECT_EQ(callOn({&x[1], {2, 3}, {-1, 10}}), "");
  EXPECT_EQ(seen[0], &x[1]);
  EXPECT_EQ(callOn({x.data(), {2, 3}}), "");
  EXPECT_NE(seen[0], x.data());
  EXPECT_EQ(Values(&a[0], &a[6]), (Values{100, 101, 102, 103, 104, 105}));

  const int64_t repeatedRow[] = {0, 1};
  parameters[0].strides = repeatedRow;
  EXPECT_EQ(callOn({x.data(), {2, 3}}),
            "@f: argument 0 must have the strides that its type states");
}

TEST_F(Call, CopiesAnInputThatAnOutputOverlaps) {
  const int64_t input = 0;
  parameters[1].inPlaceInputs = &input;
  parameters[1].numInPlaceInputs = 1;
  EXPECT_EQ(call({x.data(), {2, 3}}, {&x[1], {2, 3}}, {b.data(), {2, 3}}), "");
  EXPECT_EQ(Values(&x[0], &x[8]), (Values{0, 100, 101, 102, 103, 104, 105, 7}));
}

TEST_F(Call, RunsInPlaceOnlyIfThePairIsSafe) {
  Tensor same = {x.data(), {2, 3}};
  EXPECT_EQ(call(same, same, {b.data(), {2, 3}}), "");
  EXPECT_NE(seen[0], x.data());

  const int64_t input = 0;
  parameters[1].inPlaceInputs = &input;
  parameters[1].numInPlaceInputs = 1;
  EXPECT_EQ(call(same, same, {b.data(), {2, 3}}), "");
  EXPECT_EQ(seen[0], x.data());
  EXPECT_EQ(x[5], 205);
}

TEST_F(Call, OutputsMayInterleaveButNotOverlap) {
  Tensor input = {x.data(), {2, 2}};
  EXPECT_EQ(call(input, {&a[0], {2, 2}, {4, 2}}, {&a[1], {2, 2}, {4, 2}}), "");
  EXPECT_EQ(Values(&a[0], &a[4]), (Values{100, 200, 101, 201}));
  EXPECT_EQ(call(input, {&a[0], {2, 2}}, {&a[3], {2, 2}}),
            "@f: result 0 overlaps result 1, and both are written");
  EXPECT_EQ(call(input, {a.data(), {2, 2}}, {b.data(), {2, 2}, {1, 1}}),
            "@f: result 1 is written, but overlaps itself");
}

TEST_F(Call, ChecksTheCallersWorkspace) {
  alignas(64) char memory[8256];
  workspace = memory;
  workspaceBytes = 8191;
  EXPECT_EQ(callOn({x.data(), {2, 3}}),
            "@f: the workspace must have 8192 bytes, but has 8191");
  workspaceBytes = 8192;
  EXPECT_EQ(callOn({x.data(), {2, 3}}), "");
  workspace = memory + 8;
  EXPECT_TRUE(callOn({x.data(), {2, 3}})
                  .starts_with("@f: the workspace must be aligned to 64"));
}

TEST_F(Call, AllocatesOnlyWhatTheCallerDidNot) {
  struct Counts {
    int allocated = 0, freed = 0;
    bool exhausted = false;
  } counts;
  MgbContext counting = {};
  counting.user = &counts;
  counting.allocate = [](void *user, size_t bytes, size_t alignment) {
    auto *counts = static_cast<Counts *>(user);
    ++counts->allocated;
    return counts->exhausted ? nullptr : std::aligned_alloc(alignment, bytes);
  };
  counting.deallocate = [](void *user, void *memory) {
    ++static_cast<Counts *>(user)->freed;
    std::free(memory);
  };
  context = &counting;
  auto callLarge = [&] {
    return call({x.data(), {8, 8}}, {a.data(), {8, 8}}, {b.data(), {8, 8}});
  };

  counts.exhausted = true;
  EXPECT_EQ(callLarge(), "@f: cannot allocate a workspace of 32768 bytes");
  EXPECT_EQ(code, MGB_OUT_OF_MEMORY);
  EXPECT_EQ(a, Values(64));

  counts = {};
  EXPECT_EQ(callLarge(), "");
  EXPECT_EQ(std::pair(counts.allocated, counts.freed), std::pair(1, 1));

  alignas(64) char memory[32768];
  workspace = memory;
  workspaceBytes = sizeof memory;
  counts = {};
  EXPECT_EQ(callLarge(), "");
  EXPECT_EQ(counts.allocated, 0);
}

} // namespace
