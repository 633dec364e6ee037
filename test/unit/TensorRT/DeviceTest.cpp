//===- DeviceTest.cpp - What layers ask of CUDA ---------------------------===//

#include "../Runtime/StandIn/Control.h"
#include "Fixtures.h"

#include <bit>

using namespace mgb::tensorrt;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr DLDevice kGpu = {kDLCUDA, 1};

static void *getStream() { return std::bit_cast<void *>(uintptr_t{0xa1}); }

static std::string getAddress(const void *pointer) {
  return " " + std::to_string(uintptr_t(pointer));
}

TEST(DeviceLayer, UploadsListsOnceAndLaunchesOnTheStream) {
  Array<float> x({3, 2}), y({3, 2}), out({3, 2});
  {
    Layer layer(create(ScaleShift, {field<float>("offsets", {10, 20}),
                                    field<float>("scale", {0.5})}));
    layer.prepare(kGpu);
    EXPECT_EQ(standInCountAllocations(), 1);
    EXPECT_THAT(standInTakeLog(), HasSubstr("1/0 allocate 8"));
    layer.enqueue({x, y}, {out}, nullptr, kGpu, getStream());
    EXPECT_THAT(
        standInTakeLog(),
        AllOf(HasSubstr("1/a1 launch"), Not(HasSubstr("allocate")),
              Not(HasSubstr("sync")), HasSubstr(getAddress(x.elements.data())),
              HasSubstr(getAddress(out.elements.data())),
              HasSubstr(std::to_string(std::bit_cast<uint32_t>(0.5F)))));
  }
  EXPECT_EQ(standInCountAllocations(), 0);
}

TEST(DeviceLayer, FreesItsListsIfAnUploadFails) {
  int failures = 0;
  for (bool hasFailed = true; hasFailed; failures += hasFailed) {
    Layer layer(create(ScaleShift, {field<float>("offsets", {10, 20})}));
    layer.prepare({kDLCUDA, 0});
    standInFail(failures, /*result=*/1);
    hasFailed = !errorOf([&] { layer.prepare(kGpu); }).empty();
    standInFail(-1, 0);
    if (hasFailed)
      EXPECT_EQ(standInCountAllocations(), 1);
  }
  EXPECT_GE(failures, 3);
}

TEST(DeviceLayer, HasAWorkspaceForAllSmallerShapes) {
  Layer layer(create(Center));
  Array<float> largest({300, 200});
  size_t bytes = layer.getWorkspaceBytes({largest}, kGpu);
  EXPECT_GT(bytes, 0U);
  for (int64_t rows : {1, 17, 300}) {
    for (int64_t columns : {1, 33, 200}) {
      Array<float> x({rows, columns});
      EXPECT_LE(layer.getWorkspaceBytes({x}, kGpu), bytes);
    }
  }

  std::unique_ptr<void, decltype(&free)> workspace(
      aligned_alloc(MGB_WORKSPACE_ALIGNMENT, bytes), free);
  Array<float> out(largest.shape);
  standInTakeLog();
  layer.enqueue({largest}, {out}, workspace.get(), kGpu, getStream());
  EXPECT_THAT(standInTakeLog(),
              AllOf(HasSubstr("1/a1 launch"), Not(HasSubstr("allocate"))));
}
