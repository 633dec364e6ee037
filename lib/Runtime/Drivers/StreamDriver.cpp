//===- StreamDriver.cpp - What CUDA and HIP have in common ----------------===//

#include "StreamDriver.h"

#include <alloca.h>
#include <cstring>

using namespace mlir::mgb::runtime;

/// `CUDA_ERROR_OUT_OF_MEMORY` and `hipErrorOutOfMemory`.
constexpr int kOutOfMemory = 2;

MgbCode StreamDriver::report(const char *function, int result,
                             MgbStatus *status) const {
  const char *name = getErrorName(result);
  return fail(status,
              result == kOutOfMemory ? MGB_OUT_OF_MEMORY : MGB_DEVICE_ERROR,
              "%s failed with %s (%d)", function,
              name ? name : "an unknown error", result);
}

MgbCode StreamDriver::countDevices(int32_t *count, MgbStatus *status) const {
  if (MgbCode code = library.check(status))
    return code;
  if (MgbCode code = call(status, init, 0))
    return code;
  return call(status, getCount, count);
}

MgbCode StreamDriver::describe(int device, const Attributes &attributes,
                               MgbDeviceInfo &info, MgbStatus *status) const {
  int sharedBytes = 0;
  for (auto [value, attribute] :
       {std::pair(&info.warpSize, attributes.warpSize),
        {&info.numProcessors, attributes.numProcessors},
        {&info.maxThreadsPerBlock, attributes.maxThreadsPerBlock},
        {&info.hasCooperativeLaunch, attributes.hasCooperativeLaunch},
        {&sharedBytes, attributes.sharedBytesPerBlock}})
    if (MgbCode code = call(status, getAttribute, value, attribute, device))
      return code;
  info.sharedBytesPerBlock = sharedBytes;
  return call(status, getName, info.name, sizeof info.name - 1, device);
}

MgbCode StreamDriver::launch(const MgbQueue *queue, void *kernel,
                             const MgbLaunch *launch, const char *signature,
                             const uint64_t *arguments,
                             MgbStatus *status) const {
  size_t count = std::strlen(signature);
  auto **addresses = static_cast<void **>(alloca((count + 1) * sizeof(void *)));
  for (size_t i = 0; i < count; ++i)
    addresses[i] = const_cast<uint64_t *>(arguments + i);
  const auto &[grid, block, sharedBytes, cooperative] = *launch;
  if (cooperative)
    return call(status, launchCooperative, kernel, grid[0], grid[1], grid[2],
                block[0], block[1], block[2], sharedBytes, queue->stream,
                addresses);
  return call(status, launchKernel, kernel, grid[0], grid[1], grid[2], block[0],
              block[1], block[2], sharedBytes, queue->stream, addresses,
              nullptr);
}

MgbCode StreamDriver::getOccupancy(void *kernel, int32_t threads,
                                   size_t sharedBytes, int32_t *blocks,
                                   MgbStatus *status) const {
  return call(status, getMaxBlocks, blocks, kernel, threads, sharedBytes);
}

MgbCode StreamDriver::allocate(const MgbQueue *queue, size_t bytes,
                               void **memory, MgbStatus *status) const {
  return call(status, allocateAsync, memory, bytes, queue->stream);
}

void StreamDriver::deallocate(const MgbQueue *queue, void *memory) const {
  freeAsync(memory, queue->stream);
}

MgbCode StreamDriver::copy(const MgbQueue *queue, MgbCopyKind kind, void *to,
                           const void *from, size_t bytes,
                           MgbStatus *status) const {
  return call(status, copies[kind], to, from, bytes, queue->stream);
}

MgbCode StreamDriver::zero(const MgbQueue *queue, void *memory, size_t bytes,
                           MgbStatus *status) const {
  return call(status, setAsync, memory, 0, bytes, queue->stream);
}

MgbCode StreamDriver::synchronize(const MgbQueue *queue,
                                  MgbStatus *status) const {
  return call(status, synchronizeStream, queue->stream);
}
