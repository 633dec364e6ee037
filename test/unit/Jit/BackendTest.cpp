//===- BackendTest.cpp - The JIT with backends of our own -----------------===//

#include "Mgb/Jit/Cache.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

#include <gtest/gtest.h>

#include <future>
#include <latch>

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// The MLIR backend, with other properties and on a machine that may change.
struct Wrapper : Backend {
  using Backend::Backend;

  std::string getFingerprint() const override { return machine; }

  FailureOr<std::string> lower(ModuleOp module, const CpuOptions &options,
                               const Device &device,
                               Stage stage) const override {
    beforeLowering();
    return inner->lower(module, options, device, stage);
  }

  std::unique_ptr<Backend> inner = createMlirBackend();
  std::string machine;
  std::function<void()> beforeLowering = [] {};
};

constexpr StringLiteral kSumOfProducts = R"(
  !v = tensor<8xf32>
  func.func @f(%a: !v, %b: !v, %c: !v) -> tensor<1xf32> {
    %0 = mgb.Elemwise mul %a, %b : (!v, !v) -> !v
    %1 = mgb.Elemwise mul %0, %c : (!v, !v) -> !v
    %2 = mgb.Elemwise abs %1 : (!v) -> !v
    %3 = mgb.Reduce sum %2 axes [0] : !v -> tensor<1xf32>
    return %3 : tensor<1xf32>
  })";

unsigned countKernels(const Backend &backend, const CpuOptions &options = {}) {
  return llvm::cantFail(compileCached(kSumOfProducts, "", {backend, options}))
      .getFunction()
      .numKernels;
}

class BackendTest : public testing::Test {
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("mgb-cache", folder));
    setenv("MGB_CACHE_DIR", folder.c_str(), /*replace=*/1);
    unsetenv("MGB_JIT_BACKEND");
    clearMemoryCache();
  }

  void TearDown() override {
    EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
  }

  SmallString<128> folder;
};

TEST_F(BackendTest, RegistryFindsBackendsByDeviceAndName) {
  auto add = [](const char *name) {
    return toString(registerBackend(std::make_unique<Wrapper>(
        Backend::Properties{name, {"cpu", "opencl"}})));
  };
  auto find = [](StringRef device, StringRef name) {
    llvm::Expected<const Backend &> backend = lookupBackend(device, name);
    return backend ? backend->getProperties().name
                   : toString(backend.takeError());
  };
  EXPECT_EQ(add("OTHER"), "");
  EXPECT_EQ(add("other"),
            "a backend is named 'other' already: this build has "
            "MLIR (any device), NVRTC (cuda), OTHER (cpu, opencl)");
  EXPECT_EQ(find("cpu", ""), "MLIR");
  EXPECT_EQ(find("cpu", "Other"), "OTHER");
  EXPECT_EQ(find("opencl", ""), "MLIR");
  EXPECT_EQ(find("cuda", "other"),
            "backend 'other' does not run on cuda: this build has MLIR (any "
            "device), NVRTC (cuda), OTHER (cpu, opencl)");
}

TEST_F(BackendTest, FusionKeepsToTheLimits) {
  EXPECT_EQ(countKernels(Wrapper({"A"})), 1U);
  EXPECT_EQ(countKernels(Wrapper({"B", {}, {.reductions = false}})), 2U);
  EXPECT_EQ(countKernels(Wrapper({"C", {}, {.maxInputs = 2}})), 2U);
  EXPECT_EQ(countKernels(Wrapper({"D", {}, {false, 2}})), 3U);
}

TEST_F(BackendTest, CodeFromAnotherMachineIsAMiss) {
  Wrapper backend({"A"});
  auto compilesOn = [&](const char *machine) {
    backend.machine = machine;
    clearMemoryCache();
    uint64_t before = getCacheInfo().compiles;
    countKernels(backend);
    return getCacheInfo().compiles > before;
  };
  EXPECT_TRUE(compilesOn("+avx512f"));
  EXPECT_TRUE(compilesOn("-avx512f"));
  EXPECT_FALSE(compilesOn("+avx512f"));
}

TEST_F(BackendTest, TheHostsFingerprintHoldsItsFeatures) {
  std::string fingerprint = createMlirBackend()->getFingerprint();
  for (const auto &[name, isPresent] : llvm::sys::getHostCPUFeatures())
    EXPECT_TRUE(StringRef(fingerprint)
                    .contains(((isPresent ? "+" : "-") + name).str()));
}

// Neither compile can finish until both have begun.
TEST_F(BackendTest, DifferentKernelsCompileSideBySide) {
  std::latch bothHaveBegun(2);
  Wrapper backend({"A"});
  backend.beforeLowering = [&] { bothHaveBegun.arrive_and_wait(); };
  auto fused =
      std::async(std::launch::async, [&] { return countKernels(backend); });
  EXPECT_EQ(countKernels(backend, {.fuse = false}), 4U);
  EXPECT_EQ(fused.get(), 1U);
}

} // namespace
