//===- Cuda.cpp - A libcuda.so.1 with no GPU behind it --------------------===//
//
// NVIDIA's header gives these functions their types and versioned names, and
// the attributes their numbers.
//
//===----------------------------------------------------------------------===//

#include "Control.h"
#include "Machine.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <bit>
#include <cstdio>
#include <map>

using namespace mlir::mgb;
using namespace mlir::mgb::test;

static_assert(+CUDA_ERROR_OUT_OF_MEMORY == OutOfMemory &&
              +CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE ==
                  CooperativeLaunchTooLarge);

constexpr int kSharedBytes = 48 << 10;
constexpr int kOptInSharedBytes = 227 << 10;
constexpr int kStaticSharedBytes = 1 << 10;

struct CUctx_st {};
static CUctx_st contexts[kNumDevices];
static thread_local std::vector<int> pushedOver;

template <typename Action>
static CUresult serve(Action act, const char *name = __builtin_FUNCTION()) {
  return CUresult(attempt(act, name));
}

static Kernel &unwrap(CUfunction kernel) {
  return *reinterpret_cast<Kernel *>(kernel);
}

static void *unwrap(CUdeviceptr address) {
  return std::bit_cast<void *>(address);
}

CUresult cuGetErrorName(CUresult result, const char **name) {
  *name =
      result == CUDA_ERROR_INVALID_VALUE ? "CUDA_ERROR_INVALID_VALUE" : nullptr;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
  return serve([&] { return flags ? InvalidValue : Success; });
}

CUresult cuDeviceGetCount(int *count) {
  return serve([&] { *count = kNumDevices; });
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return serve([&] { *device = ordinal; });
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device) {
  return serve([&] { std::snprintf(name, bytes, "Stand-in %d", device); });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice device) {
  const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device == 0 ? 9 : 8},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device == 0 ? 0 : 6},
      {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, device == 0},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
       kOptInSharedBytes},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kMaxThreadsPerBlock},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, kNumProcessors},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32}};
  return serve([&] { *value = values.at(attribute); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return serve([&] { *context = &contexts[device]; });
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  int device = standInGetDevice();
  return serve([&] { *context = device < 0 ? nullptr : &contexts[device]; });
}

CUresult cuCtxGetDevice(CUdevice *device) {
  return serve([&] {
    *device = standInGetDevice();
    return *device < 0 ? InvalidContext : Success;
  });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  int device = context ? int(context - contexts) : standInGetDevice();
  return serve([&] {
    *id = getContextId(device);
    return device < 0 ? InvalidContext : Success;
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return serve([&] {
    pushedOver.push_back(standInGetDevice());
    standInSetDevice(int(context - contexts));
  });
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  *context = &contexts[standInGetDevice()];
  standInSetDevice(pushedOver.at(pushedOver.size() - 1));
  pushedOver.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  bool isSpecial =
      !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  return serve([&] {
    int device = isSpecial ? standInGetDevice() : getDeviceOf(stream);
    *context = device < 0 ? nullptr : &contexts[device];
    return *context ? Success : InvalidContext;
  });
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  std::map<CUjit_option, void *> given;
  for (unsigned i = 0; i < count; ++i)
    given[options[i]] = values[i];
  return serve([&] {
    int result = loadModule(*reinterpret_cast<void **>(module), image);
    if (result == InvalidImage)
      std::snprintf(static_cast<char *>(given.at(CU_JIT_ERROR_LOG_BUFFER)),
                    size_t(given.at(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)),
                    "line 1: no entry");
    return result;
  });
}

CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module,
                             const char *name) {
  return serve([&] {
    return findKernel(*reinterpret_cast<Kernel **>(kernel), module, name,
                      kSharedBytes - kStaticSharedBytes);
  });
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute,
                            CUfunction) {
  return serve([&] {
    *value = kStaticSharedBytes;
    return attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? Success
                                                            : InvalidValue;
  });
}

CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute,
                            int value) {
  return serve([&] {
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        value + kStaticSharedBytes > kOptInSharedBytes)
      return InvalidValue;
    unwrap(kernel).maxSharedBytes = value;
    return Success;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction,
                                                     int threads,
                                                     size_t sharedBytes) {
  return serve([&] {
    *blocks = std::min(kThreadsPerProcessor / threads,
                       kOptInSharedBytes / int(sharedBytes + 1));
  });
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned gx, unsigned gy,
                        unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned sharedBytes, CUstream stream, void **arguments,
                        void **extra) {
  return serve([&] {
    return extra ? InvalidValue
                 : launch(unwrap(kernel),
                          {{gx, gy, gz}, {bx, by, bz}, sharedBytes, false},
                          stream, arguments);
  });
}

CUresult cuLaunchCooperativeKernel(CUfunction kernel, unsigned gx, unsigned gy,
                                   unsigned gz, unsigned bx, unsigned by,
                                   unsigned bz, unsigned sharedBytes,
                                   CUstream stream, void **arguments) {
  return serve([&] {
    return launch(unwrap(kernel),
                  {{gx, gy, gz}, {bx, by, bz}, sharedBytes, true}, stream,
                  arguments);
  });
}

CUresult cuMemAllocAsync(CUdeviceptr *memory, size_t bytes, CUstream stream) {
  return serve([&] {
    void *allocated = nullptr;
    int result = allocate(allocated, bytes, stream);
    *memory = CUdeviceptr(allocated);
    return result;
  });
}

CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream) {
  return CUresult(deallocate(unwrap(memory), stream));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
                           CUstream stream) {
  return serve([&] { return copy("upload", unwrap(to), from, bytes, stream); });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  return serve(
      [&] { return copy("download", to, unwrap(from), bytes, stream); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  return serve(
      [&] { return copy("copy", unwrap(to), unwrap(from), bytes, stream); });
}

CUresult cuMemsetD8Async(CUdeviceptr memory, unsigned char value, size_t bytes,
                         CUstream stream) {
  return serve([&] { return fill(unwrap(memory), value, bytes, stream); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return serve([&] { return synchronize(stream); });
}
