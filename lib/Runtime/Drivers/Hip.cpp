//===- Hip.cpp - AMD's GPUs, through HIP 6 or 7 ---------------------------===//

#include "Registry.h"
#include "StreamDriver.h"

#include <cstdio>
#include <cstring>

using namespace mlir::mgb::runtime;

namespace {

/// `hipDeviceProp_tR0600`. No attribute gives the architecture.
struct alignas(8) Properties {
  char before[1160];
  /// With its features, as in "gfx942:sramecc+:xnack-".
  char architecture[256];
  char after[56];
};

class HipDriver final : public StreamDriver {
public:
  HipDriver()
      : StreamDriver(Api::Hip, {"libamdhip64.so.7", "libamdhip64.so.6"}) {}

  MgbCode describeDevice(int32_t device, MgbDeviceInfo *info,
                         MgbStatus *status) const {
    Properties properties = {};
    if (MgbCode code = call(status, getProperties, &properties, device))
      return code;
    std::snprintf(info->target, sizeof info->target, "%.*s",
                  int(std::strcspn(properties.architecture, ":")),
                  properties.architecture);
    return describe(device,
                    {.warpSize = 87,
                     .numProcessors = 63,
                     .maxThreadsPerBlock = 56,
                     .hasCooperativeLaunch = 10,
                     .sharedBytesPerBlock = 74},
                    *info, status);
  }

  /// If it changes the thread's device, `state` is the earlier one plus 1.
  MgbCode enter(MgbQueue *queue, MgbStatus *status) const {
    int current;
    if (MgbCode code = call(status, getDevice, &current))
      return code;
    if (current == queue->device)
      return MGB_OK;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    queue->state = reinterpret_cast<void *>(intptr_t(current) + 1);
    return call(status, setDevice, queue->device);
  }

  void leave(const MgbQueue *queue) const {
    if (queue->state)
      setDevice(int(intptr_t(queue->state) - 1));
  }

  /// HIP may go on reading the image, and the module is never unloaded.
  MgbCode loadModule(const MgbQueue *, const void *image, size_t bytes,
                     void **module, MgbStatus *status) const {
    auto *kept = new char[bytes + 1]();
    std::memcpy(kept, image, bytes);
    MgbCode code = call(status, loadData, module, kept);
    if (code != MGB_OK)
      delete[] kept;
    return code; // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)
  }

  MgbCode findKernel(const MgbQueue *, void *module, const char *name,
                     void **kernel, MgbStatus *status) const {
    return call(status, getFunction, kernel, module, name);
  }

private:
  const char *getErrorName(int result) const override {
    return getResultName(result);
  }

  Symbol<const char *(int result)> getResultName{library, "hipGetErrorName"};
  Symbol<int(Properties *, int device)> getProperties{
      library, "hipGetDevicePropertiesR0600"};
  Symbol<int(int *device)> getDevice{library, "hipGetDevice"};
  Symbol<int(int device)> setDevice{library, "hipSetDevice"};
  Symbol<int(void **module, const void *image)> loadData{library,
                                                         "hipModuleLoadData"};
};

} // namespace

const MgbDriver *mlir::mgb::runtime::createHipDriver() {
  return StreamDriver::create<HipDriver>("hip", kDLROCM);
}
