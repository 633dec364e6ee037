//===- Hip.cpp - A libamdhip64.so.6 with no GPU behind it -----------------===//
//
// AMD's header gives these functions their types, and the attributes their
// numbers.
//
//===----------------------------------------------------------------------===//

#include "Control.h"
#include "Machine.h"

#include <cstdio>
#include <map>

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>

// Debian 12 has HIP 5.2, which lacks these. MGB_HIP_INCLUDE_DIR can name a
// later header, to check them against.
#if HIP_VERSION_MAJOR < 6
struct hipDeviceProp_tR0600 { // NOLINT(readability-identifier-naming)
  char before[1160];
  char gcnArchName[256];
  char after[56];
};

extern "C" {
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *, int);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned,
                                            unsigned, unsigned, unsigned,
                                            unsigned, unsigned, hipStream_t,
                                            void **);
}
using CopySource = void *;
#elif HIP_VERSION_MAJOR == 6
using CopySource = void *;
#else
using CopySource = const void *;
#endif
#pragma GCC visibility pop

using namespace mlir::mgb;
using namespace mlir::mgb::test;

static_assert(sizeof(hipDeviceProp_tR0600) == 1472);
static_assert(+hipErrorOutOfMemory == OutOfMemory &&
              +hipErrorCooperativeLaunchTooLarge == CooperativeLaunchTooLarge);

constexpr int kSharedBytes = 64 << 10;

template <typename Action>
static hipError_t serve(Action act, const char *name = __builtin_FUNCTION()) {
  // A thread starts on the first device.
  standInSetDevice(std::max(standInGetDevice(), 0));
  return hipError_t(attempt(act, name));
}

static Kernel &unwrap(hipFunction_t kernel) {
  return *reinterpret_cast<Kernel *>(kernel);
}

const char *hipGetErrorName(hipError_t result) {
  return result == hipErrorInvalidValue ? "hipErrorInvalidValue"
                                        : "hipErrorUnknown";
}

hipError_t hipInit(unsigned flags) {
  return serve([&] { return flags ? InvalidValue : Success; });
}

hipError_t hipGetDeviceCount(int *count) {
  return serve([&] { *count = kNumDevices; });
}

hipError_t hipGetDevice(int *device) {
  return serve([&] { *device = standInGetDevice(); });
}

hipError_t hipSetDevice(int device) {
  return serve([&] { standInSetDevice(device); });
}

hipError_t hipDeviceGetName(char *name, int bytes, hipDevice_t device) {
  return serve([&] { std::snprintf(name, bytes, "Stand-in %d", device); });
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties,
                                       int device) {
  return serve([&] {
    *properties = {};
    std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s",
                  device == 0 ? "gfx942:sramecc+:xnack-" : "gfx90a");
  });
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute,
                                 int device) {
  const std::map<hipDeviceAttribute_t, int> values = {
      {hipDeviceAttributeCooperativeLaunch, device == 0},
      {hipDeviceAttributeMaxSharedMemoryPerBlock, kSharedBytes},
      {hipDeviceAttributeMaxThreadsPerBlock, kMaxThreadsPerBlock},
      {hipDeviceAttributeMultiprocessorCount, kNumProcessors},
      {hipDeviceAttributeWarpSize, 64}};
  return serve([&] { *value = values.at(attribute); });
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  return serve(
      [&] { return loadModule(*reinterpret_cast<void **>(module), image); });
}

hipError_t hipModuleGetFunction(hipFunction_t *kernel, hipModule_t module,
                                const char *name) {
  return serve([&] {
    return findKernel(*reinterpret_cast<Kernel **>(kernel), module, name,
                      kSharedBytes);
  });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    int *blocks, hipFunction_t, int threads, size_t sharedBytes) {
  return serve([&] {
    *blocks = std::min(kThreadsPerProcessor / threads,
                       kSharedBytes / int(sharedBytes + 1));
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned gx, unsigned gy,
                                 unsigned gz, unsigned bx, unsigned by,
                                 unsigned bz, unsigned sharedBytes,
                                 hipStream_t stream, void **arguments,
                                 void **extra) {
  return serve([&] {
    return extra ? InvalidValue
                 : launch(unwrap(kernel),
                          {{gx, gy, gz}, {bx, by, bz}, sharedBytes, false},
                          stream, arguments);
  });
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t kernel, unsigned gx,
                                            unsigned gy, unsigned gz,
                                            unsigned bx, unsigned by,
                                            unsigned bz, unsigned sharedBytes,
                                            hipStream_t stream,
                                            void **arguments) {
  return serve([&] {
    return launch(unwrap(kernel),
                  {{gx, gy, gz}, {bx, by, bz}, sharedBytes, true}, stream,
                  arguments);
  });
}

hipError_t hipMallocAsync(void **memory, size_t bytes, hipStream_t stream) {
  return serve([&] { return allocate(*memory, bytes, stream); });
}

hipError_t hipFreeAsync(void *memory, hipStream_t stream) {
  return hipError_t(deallocate(memory, stream));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, CopySource from, size_t bytes,
                              hipStream_t stream) {
  return serve([&] { return copy("upload", to, from, bytes, stream); });
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
  return serve([&] { return copy("download", to, from, bytes, stream); });
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from,
                              size_t bytes, hipStream_t stream) {
  return serve([&] { return copy("copy", to, from, bytes, stream); });
}

hipError_t hipMemsetD8Async(hipDeviceptr_t memory, unsigned char value,
                            size_t bytes, hipStream_t stream) {
  return serve([&] { return fill(memory, value, bytes, stream); });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return serve([&] { return synchronize(stream); });
}
