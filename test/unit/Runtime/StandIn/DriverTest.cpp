//===- DriverTest.cpp - What the CUDA and HIP drivers ask for -------------===//
//
// Each line of a log opens with the device and the stream.
//
//===----------------------------------------------------------------------===//

#include "Mgb/Runtime/Driver.h"
#include "../Fixtures.h"
#include "Control.h"

#include <gmock/gmock.h>

#include <bit>
#include <dlfcn.h>
#include <functional>
#include <future>

using namespace mlir::mgb::test;
using testing::HasSubstr;
using testing::Not;

namespace {

struct Vendor {
  const char *name;
  const char *library;
  DLDeviceType type;
  const char *target;
  int warpSize;
  int sharedBytes;
  const char *launchError;
};

constexpr char kImage[] = ".entry first() .entry mixed(.param .u64 a, .param "
                          ".u8 b, .param .b16 c, .param .f32 d, .param .u64 e)";
constexpr MgbKernel kKernels[] = {{"first", ""}, {"mixed", "p1248"}};
constexpr MgbLaunch kOneThread = {{1, 1, 1}, {1, 1, 1}};

#define CONTROL(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

/// `AddConstants`, with host code that each test writes.
class DriverTest : public testing::TestWithParam<Vendor> {
protected:
  void SetUp() override {
    ASSERT_TRUE(library) << dlerror();
    current = this;
    f.context = &context;
    f.function.module = &module;
    f.function.run = [](const MgbView *views, void *workspace,
                        const MgbContext *context) {
      current->run(views, workspace, context);
    };
    f.workspace = workspace;
    f.workspaceBytes = sizeof workspace;
    CONTROL(standInSetDevice)(0);
    CONTROL(standInFail)(-1, 0);
    takeLog();
  }

  void TearDown() override {
    mgbUnloadModule(&module);
    EXPECT_EQ(CONTROL(standInCountAllocations)(), 0);
  }

  Tensor onDevice(std::vector<int32_t> &values, int device = 0) {
    return {.data = values.data(),
            .shape = {2, 3},
            .device = GetParam().type,
            .deviceId = device};
  }

  std::string call(int device = 0) {
    return f.call(onDevice(x, device), onDevice(y, device),
                  onDevice(z, device));
  }

  std::string callOnHost() {
    return f.call({x.data(), {2, 3}}, {y.data(), {2, 3}}, {z.data(), {2, 3}});
  }

  std::string launch(MgbLaunch geometry, int device = 0) {
    run = [&](auto, auto, auto context) {
      mgbLaunch(context, 0, &geometry, nullptr);
    };
    return call(device);
  }

  void setStream(uintptr_t stream) {
    context.stream = std::bit_cast<void *>(stream);
  }

  std::string takeLog() { return CONTROL(standInTakeLog)(); }

  static inline DriverTest *current;
  void *library = dlopen(GetParam().library, RTLD_NOW);
  std::function<void(const MgbView *, void *, const MgbContext *)> run =
      [](auto, auto, auto context) {
        mgbLaunch(context, 0, &kOneThread, nullptr);
      };
  AddConstants f;
  MgbModule module = {GetParam().name, kImage, sizeof kImage - 1, kKernels, 2};
  MgbContext context = {};
  std::vector<int32_t> x = iota(6), y = x, z = x;
  alignas(MGB_WORKSPACE_ALIGNMENT) char workspace[2 * 4096];
};

TEST_P(DriverTest, DescribesItsDevices) {
  const Vendor &vendor = GetParam();
  MgbDeviceInfo info;
  MgbStatus status;
  ASSERT_EQ(mgbDescribeDevice(vendor.name, 0, &info, &status), MGB_OK);
  EXPECT_STREQ(info.name, "Stand-in 0");
  EXPECT_STREQ(info.target, vendor.target);
  EXPECT_EQ(info.warpSize, vendor.warpSize);
  EXPECT_EQ(info.numProcessors, 132);
  EXPECT_EQ(info.maxThreadsPerBlock, 1024);
  EXPECT_EQ(info.sharedBytesPerBlock, vendor.sharedBytes);
  EXPECT_TRUE(info.hasCooperativeLaunch);
  EXPECT_EQ(mgbDescribeDevice(vendor.name, 2, &info, &status), MGB_NO_DEVICE);
  EXPECT_THAT(status.message, HasSubstr(":2: the last is"));
}

TEST_P(DriverTest, PassesGeometryArgumentsAndStreamAndNeverWaits) {
  setStream(0x50);
  run = [](const MgbView *views, void *workspace, auto context) {
    // Only the start of each slot counts.
    uint64_t slots[] = {uintptr_t(views[1].data), 0xff07, 0xff0008,
                        0xff00000009, uint64_t(1) << 40};
    MgbLaunch geometry = {{70000, 3, 2}, {32, 4, 5}, 60000};
    mgbZeroOnDevice(context, workspace, 16);
    mgbLaunch(context, 1, &geometry, slots);
    mgbCopyOnDevice(context, views[2].data, workspace, 8);
  };
  workspace[0] = 1;
  EXPECT_EQ(call(), "");
  EXPECT_EQ(takeLog(), "0/0 load\n"
                       "0/50 fill 16\n"
                       "0/50 launch mixed 70000x3x2 32x4x5 60000 " +
                           std::to_string(uintptr_t(y.data())) +
                           " 7 8 9 1099511627776\n"
                           "0/50 copy 8\n");
  EXPECT_EQ(z, (std::vector{0, 0, 2, 3, 4, 5}));
}

TEST_P(DriverTest, LoadsOnceOnEachDeviceAndRestoresTheThreads) {
  for (int device : {0, 1, 0, 1})
    EXPECT_EQ(call(device), "");
  setStream(0x51);
  EXPECT_EQ(call(1), "");
  EXPECT_EQ(takeLog(), "0/0 load\n"
                       "0/0 launch first 1x1x1 1x1x1 0\n"
                       "1/0 load\n"
                       "1/0 launch first 1x1x1 1x1x1 0\n"
                       "0/0 launch first 1x1x1 1x1x1 0\n"
                       "1/0 launch first 1x1x1 1x1x1 0\n"
                       "1/51 launch first 1x1x1 1x1x1 0\n");
  EXPECT_EQ(CONTROL(standInGetDevice)(), 0);
}

TEST_P(DriverTest, WorksOnAThreadThatHasNeverUsedTheDevice) {
  for (uintptr_t stream : {0, 1, 2, 0x50}) {
    setStream(stream);
    EXPECT_EQ(std::async(std::launch::async, [&] { return call(); }).get(), "");
  }
}

TEST_P(DriverTest, RefusesAStreamOfAnotherDevice) {
  setStream(0x51);
  EXPECT_NE(call(0), "");
  EXPECT_THAT(takeLog(), Not(HasSubstr("launch")));
  EXPECT_EQ(CONTROL(standInGetDevice)(), 0);
}

TEST_P(DriverTest, KeepsCooperativeGridsWithinTheLimit) {
  int64_t limits[2];
  run = [&](auto, auto, auto context) {
    limits[0] = mgbGetCooperativeLimit(context, 0, 256, 0);
    limits[1] =
        mgbGetCooperativeLimit(context, 0, 256, GetParam().sharedBytes / 2);
    EXPECT_EQ(mgbGetNumProcessors(context), 132);
  };
  call(1);
  EXPECT_THAT(limits, testing::ElementsAre(1, 1));
  call(0);
  EXPECT_THAT(limits, testing::ElementsAre(8 * 132, 132));

  takeLog();
  EXPECT_EQ(launch({{1056, 1, 1}, {256, 1, 1}, 8, true}), "");
  EXPECT_EQ(launch({{1, 1, 1}, {256, 1, 1}, 8, true}, 1), "");
  EXPECT_THAT(launch({{1057, 1, 1}, {256, 1, 1}, 8, true}), HasSubstr("(720)"));
  EXPECT_THAT(launch({{2, 1, 1}, {256, 1, 1}, 8, true}, 1),
              HasSubstr("Stand-in 1 has no cooperative launch"));
  EXPECT_EQ(takeLog(), "0/0 cooperate first 1056x1x1 256x1x1 8\n"
                       "1/0 launch first 1x1x1 256x1x1 8\n");
}

TEST_P(DriverTest, RefusesImpossibleGeometry) {
  EXPECT_EQ(launch({{1, 1, 1}, {2048, 1, 1}}),
            std::string("@f: cannot launch first as 1x1x1 blocks of 2048x1x1 "
                        "threads with 0 shared bytes: ") +
                GetParam().launchError);
  // Narrowed to 32 bits, each of these would be a launch that succeeds.
  for (MgbLaunch geometry : {MgbLaunch{{(1LL << 32) + 1, 1, 1}, {1, 1, 1}},
                             {{-1, 1, 1}, {1, 1, 1}},
                             {{1, 1, 1}, {1, 1, 1}, 1LL << 32}})
    EXPECT_THAT(launch(geometry), HasSubstr("no device has such a geometry"));
  EXPECT_EQ(takeLog(), "0/0 load\n");
}

TEST_P(DriverTest, DoesNoWorkForEmptyTensors) {
  f.workspace = nullptr;
  run = [](const MgbView *views, void *workspace, auto context) {
    MgbLaunch geometry = {{views[0].shape[0], 1, 1}, {32, 1, 1}};
    mgbZeroOnDevice(context, workspace, 0);
    mgbCopyOnDevice(context, views[1].data, views[0].data, 0);
    mgbLaunch(context, 0, &geometry, nullptr);
  };
  Tensor empty = {.data = nullptr, .shape = {0, 3}, .device = GetParam().type};
  EXPECT_EQ(f.call(empty, empty, empty), "");
  empty.device = kDLCPU;
  EXPECT_EQ(f.call(empty, empty, empty), "");
  EXPECT_EQ(takeLog(), "0/0 load\n0/0 wait\n");
}

TEST_P(DriverTest, TakesItsWorkspaceFromTheContextOrElseTheStream) {
  setStream(0x50);
  f.workspace = nullptr;
  EXPECT_EQ(call(), "");
  EXPECT_EQ(takeLog(), "0/0 load\n0/50 allocate 8192\n"
                       "0/50 launch first 1x1x1 1x1x1 0\n0/50 free\n");

  static int balance;
  context.user = workspace;
  context.allocate = [](void *user, size_t, size_t) { return ++balance, user; };
  context.deallocate = [](void *, void *) { --balance; };
  run = [&](auto, void *given, auto) {
    EXPECT_EQ(given, workspace);
    EXPECT_EQ(balance, 1);
  };
  EXPECT_EQ(call(), "");
  EXPECT_EQ(balance, 0);
  EXPECT_EQ(takeLog(), "");

  context.user = nullptr;
  EXPECT_THAT(call(), HasSubstr("cannot allocate 8192 bytes on"));
  EXPECT_EQ(f.code, MGB_OUT_OF_MEMORY);
  balance = 0;
}

TEST_P(DriverTest, CopiesAnInputThatAnOutputOverlaps) {
  run = [&](const MgbView *views, auto, auto) {
    auto *input = static_cast<int32_t *>(views[0].data);
    EXPECT_NE(input, x.data());
    EXPECT_EQ(std::vector(input, input + 6), x);
  };
  EXPECT_EQ(f.call(onDevice(x), onDevice(x), onDevice(z)), "");
  EXPECT_THAT(takeLog(),
              testing::MatchesRegex(
                  "0/0 load\n0/0 allocate [0-9]+\n0/0 copy 24\n0/0 free\n"));
  EXPECT_EQ(f.call(onDevice(x), onDevice(z), onDevice(z)),
            "@f: result 0 overlaps result 1, and both are written");
}

TEST_P(DriverTest, ChecksWhereAndHowTensorsLie) {
  Tensor host = {x.data(), {2, 3}};
  Tensor transposed = onDevice(x), foreign = onDevice(x);
  transposed.strides = {1, 2};
  foreign.device = kDLVulkan;
  EXPECT_THAT(f.call(host, onDevice(y), onDevice(z)),
              HasSubstr("result 0 must be in host memory"));
  EXPECT_THAT(f.call(onDevice(z), onDevice(y), host),
              HasSubstr("result 1 must be on the device"));
  EXPECT_THAT(f.call(onDevice(x), onDevice(y, 1), onDevice(z)),
              HasSubstr("result 0 must be on device 0"));
  EXPECT_THAT(f.call(foreign, onDevice(y), onDevice(z)),
              HasSubstr("memory, but is on DLPack device type 7"));
  EXPECT_THAT(f.call(transposed, onDevice(y), onDevice(z)),
              HasSubstr("argument 0 is on a device, so must have the strides"));
  EXPECT_THAT(call(2), HasSubstr("there is no device"));
  f.workspaceBytes = 1;
  EXPECT_THAT(call(), HasSubstr("the workspace must have 8192 bytes"));
  EXPECT_EQ(takeLog(), "");
}

TEST_P(DriverTest, CopiesHostTensorsInAndOut) {
  context.device = 1;
  run = [&](const MgbView *views, void *, auto context) {
    EXPECT_NE(views[0].data, x.data());
    EXPECT_EQ(uintptr_t(views[0].data) % 64, uintptr_t(x.data()) % 64);
    AddConstants().function.run(views, nullptr, context);
  };
  // The results interleave, and are written where they lie.
  static constexpr int64_t kStrides[] = {MGB_DYNAMIC, MGB_DYNAMIC};
  f.parameters[1].strides = f.parameters[2].strides = kStrides;
  std::vector<int32_t> both(12);
  EXPECT_EQ(f.call({x.data(), {2, 3}}, {&both[0], {2, 3}, {6, 2}},
                   {&both[11], {2, 3}, {-6, -2}}),
            "");
  EXPECT_EQ(both, (std::vector{100, 205, 101, 204, 102, 203, 103, 202, 104, 201,
                               105, 200}));
  EXPECT_THAT(takeLog(), HasSubstr("1/0 download 44\n1/0 wait\n1/0 free\n"));
}

TEST_P(DriverTest, NamesWhatIsWrongWithAModule) {
  module.imageBytes = 14;
  EXPECT_THAT(call(), HasSubstr("@f: cannot prepare kernel mixed: "));
  module.imageBytes = 3;
  EXPECT_THAT(call(), HasSubstr("@f: cannot load its kernels on Stand-in 0"));
  if (GetParam().type == kDLCUDA) {
    EXPECT_THAT(call(), HasSubstr("line 1: no entry"));
  }
}

TEST_P(DriverTest, ReportsEachFailureAndGoesNoFurther) {
  f.workspace = nullptr;
  run = [](const MgbView *views, void *workspace, auto context) {
    mgbZeroOnDevice(context, workspace, 4);
    mgbCopyOnDevice(context, views[1].data, views[0].data, 4);
    mgbLaunch(context, 0, &kOneThread, nullptr);
    MgbLaunch all = {
        {mgbGetCooperativeLimit(context, 0, 32, 0), 1, 1}, {32, 1, 1}, 0, true};
    mgbLaunch(context, 0, &all, nullptr);
  };
  auto callAfresh = [&](int skipped, int result) {
    mgbUnloadModule(&module);
    CONTROL(standInSetDevice)(1);
    CONTROL(standInTakeCalls)();
    CONTROL(standInFail)(skipped, result);
    return callOnHost();
  };
  auto takeCalls = [&] {
    std::istringstream names(CONTROL(standInTakeCalls)());
    std::vector<std::string> calls(std::istream_iterator<std::string>(names),
                                   {});
    // Nothing can be done about a failure to restore the thread's device.
    if (calls.back() == "hipSetDevice" && calls.size() > 2)
      calls.pop_back();
    return calls;
  };
  for (uintptr_t stream : {0, 0x50}) {
    setStream(stream);
    callAfresh(-1, 0);
    ASSERT_EQ(callAfresh(-1, 0), "");
    std::vector<std::string> calls = takeCalls();
    ASSERT_GT(calls.size(), 20U);
    for (int i = 0; i < int(calls.size()); ++i) {
      int result = i % 2 ? 2 : 999;
      EXPECT_THAT(callAfresh(i, result), HasSubstr(calls[i] + " failed with"));
      EXPECT_EQ(f.code, result == 2 ? MGB_OUT_OF_MEMORY : MGB_DEVICE_ERROR);
      // It may still wait for the copies.
      EXPECT_LE(takeCalls().size(), i + 2U) << calls[i];
      EXPECT_EQ(CONTROL(standInGetDevice)(), 1) << calls[i];
      EXPECT_EQ(CONTROL(standInCountAllocations)(), 0) << calls[i];
    }
  }
}

TEST_P(DriverTest, AForkedChildIsRefused) {
  ASSERT_EQ(call(), "");
  EXPECT_EXIT((std::fputs(call().c_str(), stderr), _exit(0)),
              testing::ExitedWithCode(0), "forked after its first use");
}

class CudaTest : public DriverTest {};

TEST_P(CudaTest, LoadsAgainInANewContextAtAnOldAddress) {
  call();
  takeLog();
  CONTROL(standInReplaceContexts)();
  call();
  EXPECT_THAT(takeLog(), HasSubstr("load"));
}

TEST_P(CudaTest, TakesManagedMemory) {
  Tensor managed = onDevice(x);
  managed.device = kDLCUDAManaged;
  EXPECT_EQ(f.call(managed, onDevice(y), onDevice(z)), "");
}

constexpr Vendor kCuda = {
    .name = "cuda",
    .library = MGB_CUDA_STAND_IN,
    .type = kDLCUDA,
    .target = "sm_90",
    .warpSize = 32,
    .sharedBytes = 227 << 10,
    .launchError = "cuLaunchKernel failed with CUDA_ERROR_INVALID_VALUE (1)"};
constexpr Vendor kHip = {
    .name = "hip",
    .library = MGB_HIP_STAND_IN,
    .type = kDLROCM,
    .target = "gfx942",
    .warpSize = 64,
    .sharedBytes = 64 << 10,
    .launchError =
        "hipModuleLaunchKernel failed with hipErrorInvalidValue (1)"};

std::string getName(const testing::TestParamInfo<Vendor> &test) {
  return test.param.name;
}

INSTANTIATE_TEST_SUITE_P(, DriverTest, testing::Values(kCuda, kHip), getName);
INSTANTIATE_TEST_SUITE_P(, CudaTest, testing::Values(kCuda), getName);

} // namespace
