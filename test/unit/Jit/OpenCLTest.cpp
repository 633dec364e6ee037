//===- OpenCLTest.cpp - Running on the caller's own queue and memory ------===//

#include "Mgb/Jit/Cache.h"

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl_ext.h>

#include <gtest/gtest.h>

#include <dlfcn.h>
#include <numeric>

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// Two kernels, of which the second needs what the first wrote.
constexpr StringLiteral kSource = R"(
  !v = tensor<?xf32>
  func.func @f(%x: !v) -> !v {
    %0 = mgb.Elemwise mul %x, %x : (!v, !v) -> !v
    %1 = mgb.Elemwise negate %0 : (!v) -> !v
    return %1 : !v
  })";

#define CL(name) reinterpret_cast<decltype(&(name))>(dlsym(loader, #name))

/// The parameter is whether memory is SYCL's, and the queue out of order.
class OpenCLTest : public testing::TestWithParam<bool> {};

TEST_P(OpenCLTest, RunsWhereTheTensorsLie) {
  setenv("MGB_CACHE_DIR", "", /*replace=*/1);
  llvm::Expected<Device> device = Device::find("opencl");
  if (!device) {
    std::string cause = toString(device.takeError());
    ASSERT_FALSE(getenv("MGB_REQUIRE_DEVICES")) << cause;
    GTEST_SKIP() << cause;
  }
  CachedFunction function = llvm::cantFail(compileCached(
      kSource, "",
      {llvm::cantFail(lookupBackend("opencl")), {.fuse = false}, {}, *device}));

  void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  cl_platform_id platform;
  cl_device_id id;
  CL(clGetPlatformIDs)(1, &platform, nullptr);
  CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr);
  cl_context context =
      CL(clCreateContext)(nullptr, 1, &id, nullptr, nullptr, nullptr);
  const cl_queue_properties outOfOrder[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_command_queue queue = CL(clCreateCommandQueueWithProperties)(
      context, id, GetParam() ? outOfOrder : nullptr, nullptr);

  int64_t size = 1000;
  size_t bytes = 3 * size * sizeof(float);
  auto allocateUnified = reinterpret_cast<clSharedMemAllocINTEL_fn>(
      CL(clGetExtensionFunctionAddressForPlatform)(platform,
                                                   "clSharedMemAllocINTEL"));
  auto *memory = static_cast<float *>(
      GetParam()
          ? allocateUnified(context, id, nullptr, bytes, 0, nullptr)
          : CL(clSVMAlloc)(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0));
  ASSERT_TRUE(memory);
  std::iota(memory, memory + 3 * size, 0.0F);

  // The result starts inside the argument.
  auto at = [&](size_t offset) {
    return DLTensor{memory,  {kDLOpenCL, 0},        1, {kDLFloat, 32, 1}, &size,
                    nullptr, offset * sizeof(float)};
  };
  DLTensor argument = at(3), result = at(501);
  MgbContext services = {.stream = queue};
  MgbStatus status;
  ASSERT_EQ(function.run(&services, {&argument, 1, &result, 1}, &status),
            MGB_OK)
      << status.message;
  ASSERT_EQ(mgbSynchronize("opencl", &services, &status), MGB_OK);
  for (int i = 0; i < 3 * size; ++i)
    ASSERT_EQ(memory[i], i < 501 || i > 1500 ? i : -(i - 498) * (i - 498)) << i;
}

INSTANTIATE_TEST_SUITE_P(, OpenCLTest, testing::Bool());

} // namespace
