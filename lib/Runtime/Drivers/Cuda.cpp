//===- Cuda.cpp - NVIDIA's GPUs, through the driver API of CUDA 12 --------===//

#include "Registry.h"
#include "StreamDriver.h"

#include <cstdio>
#include <map>
#include <mutex>

using namespace mlir::mgb::runtime;

// Of `CUdevice_attribute`.
constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;
constexpr int kMaxSharedBytesOptIn = 97;
// Of `CUfunction_attribute`.
constexpr int kStaticSharedBytes = 1;
constexpr int kMaxDynamicSharedBytes = 8;
// Of `CUjit_option`.
constexpr int kErrorLog = 5;
constexpr int kErrorLogBytes = 6;
/// The null stream, `CU_STREAM_LEGACY` and this one belong to every context.
constexpr uintptr_t kPerThreadStream = 2;

namespace {

class CudaDriver final : public StreamDriver {
public:
  CudaDriver() : StreamDriver(Api::Cuda, {"libcuda.so.1"}) {}

  MgbCode describeDevice(int32_t ordinal, MgbDeviceInfo *info,
                         MgbStatus *status) const {
    int device, major, minor;
    if (MgbCode code = call(status, getDevice, &device, ordinal))
      return code;
    for (auto [value, attribute] :
         {std::pair(&major, kCapabilityMajor), {&minor, kCapabilityMinor}})
      if (MgbCode code = call(status, getAttribute, value, attribute, device))
        return code;
    std::snprintf(info->target, sizeof info->target, "sm_%d%d", major, minor);
    return describe(device,
                    {.warpSize = 10,
                     .numProcessors = 16,
                     .maxThreadsPerBlock = 1,
                     .hasCooperativeLaunch = 95,
                     .sharedBytesPerBlock = kMaxSharedBytesOptIn},
                    *info, status);
  }

  /// Works in the stream's context; else in the thread's, if that is on the
  /// device; else in the primary one, which CUDA's runtime library uses too.
  MgbCode enter(MgbQueue *queue, MgbStatus *status) {
    MgbCode code = switchContext(*queue, status);
    if (code == MGB_OK)
      code = call(status, getContextId, nullptr, &queue->context);
    if (code != MGB_OK)
      leave(queue);
    return code;
  }

  void leave(const MgbQueue *queue) const {
    if (void *popped = queue->state)
      popContext(&popped);
  }

  MgbCode loadModule(const MgbQueue *, const void *image, size_t, void **module,
                     MgbStatus *status) const {
    char log[MGB_MESSAGE_BYTES] = {};
    int options[] = {kErrorLog, kErrorLogBytes};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA takes sizes this way.
    void *values[] = {log, reinterpret_cast<void *>(sizeof log - 1)};
    MgbStatus cause;
    if (MgbCode code =
            call(&cause, loadData, module, image, 2, options, values))
      return fail(status, code, "%s%s%s", cause.message, *log ? ": " : "", log);
    return MGB_OK;
  }

  /// A kernel has to ask before it may have more than 48 KiB of shared memory.
  MgbCode findKernel(const MgbQueue *, void *module, const char *name,
                     void **kernel, MgbStatus *status) const {
    int device, total, fixed;
    if (MgbCode code = call(status, getFunction, kernel, module, name))
      return code;
    if (MgbCode code = call(status, getCurrentDevice, &device))
      return code;
    if (MgbCode code =
            call(status, getAttribute, &total, kMaxSharedBytesOptIn, device))
      return code;
    if (MgbCode code = call(status, getKernelAttribute, &fixed,
                            kStaticSharedBytes, *kernel))
      return code;
    return call(status, setKernelAttribute, *kernel, kMaxDynamicSharedBytes,
                total - fixed);
  }

private:
  /// Sets `state` if it has pushed a context.
  MgbCode switchContext(MgbQueue &queue, MgbStatus *status) {
    int wanted, found = -1;
    void *current;
    if (MgbCode code = call(status, getDevice, &wanted, queue.device))
      return code;
    if (MgbCode code = call(status, getCurrentContext, &current))
      return code;
    if (MgbCode code =
            current ? call(status, getCurrentDevice, &found) : MGB_OK)
      return code;

    void *context = current;
    if (MgbCode code =
            uintptr_t(queue.stream) > kPerThreadStream
                ? call(status, getStreamContext, queue.stream, &context)
            : found != wanted ? getPrimaryContext(wanted, context, status)
                              : MGB_OK)
      return code;
    if (context != current) {
      if (MgbCode code = call(status, pushContext, context))
        return code;
      queue.state = context;
      if (MgbCode code = call(status, getCurrentDevice, &found))
        return code;
    }
    if (found != wanted)
      return fail(status, MGB_INVALID_ARGUMENT,
                  "the stream must be on cuda:%d, but is on cuda:%d", wanted,
                  found);
    return MGB_OK;
  }

  MgbCode getPrimaryContext(int device, void *&context, MgbStatus *status) {
    std::scoped_lock lock(mutex);
    void *&retained = primaryContexts[device];
    if (MgbCode code =
            retained ? MGB_OK : call(status, retainPrimary, &retained, device))
      return code;
    context = retained;
    return MGB_OK;
  }

  const char *getErrorName(int result) const override {
    const char *name = nullptr;
    getResultName(result, &name);
    return name;
  }

  std::mutex mutex;
  std::map<int, void *> primaryContexts;

  Symbol<int(int result, const char **name)> getResultName{library,
                                                           "cuGetErrorName"};
  Symbol<int(int *device, int ordinal)> getDevice{library, "cuDeviceGet"};
  Symbol<int(void **context, int device)> retainPrimary{
      library, "cuDevicePrimaryCtxRetain"};
  Symbol<int(void **context)> getCurrentContext{library, "cuCtxGetCurrent"};
  Symbol<int(int *device)> getCurrentDevice{library, "cuCtxGetDevice"};
  /// Unlike its address, a context's ID is never used again.
  Symbol<int(void *context, uint64_t *id)> getContextId{library, "cuCtxGetId"};
  Symbol<int(void *context)> pushContext{library, "cuCtxPushCurrent_v2"};
  Symbol<int(void **context)> popContext{library, "cuCtxPopCurrent_v2"};
  Symbol<int(void *stream, void **context)> getStreamContext{library,
                                                             "cuStreamGetCtx"};
  Symbol<int(void **module, const void *image, unsigned count, int *options,
             void **values)>
      loadData{library, "cuModuleLoadDataEx"};
  Symbol<int(int *value, int attribute, void *kernel)> getKernelAttribute{
      library, "cuFuncGetAttribute"};
  Symbol<int(void *kernel, int attribute, int value)> setKernelAttribute{
      library, "cuFuncSetAttribute"};
};

} // namespace

const MgbDriver *mlir::mgb::runtime::createCudaDriver() {
  return StreamDriver::create<CudaDriver>("cuda", kDLCUDA);
}
