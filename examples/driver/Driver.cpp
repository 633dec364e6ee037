//===- Driver.cpp - A vendor's plug-in, for a simulated GPU ---------------===//
//
//   MGB_DRIVER_PLUGINS=build/lib/libMgbSimulator.so
//   mgb-run examples/softmax.mlir --device=simulator --check
//
// Like most vendors it has a compiler of its own, so it takes LLVM IR. Its work
// is done by the time that each function returns, so it needs no queues.
//
//===----------------------------------------------------------------------===//

#include "Simulator.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

using namespace simulator;

static MgbCode fail(MgbStatus *status, const char *message,
                    MgbCode code = MGB_DEVICE_ERROR) {
  std::snprintf(status->message, sizeof status->message, "%s", message);
  return code;
}

static MgbCode countDevices(void *, int32_t *count, MgbStatus *) {
  *count = 1;
  return MGB_OK;
}

static MgbCode describeDevice(void *, int32_t, MgbDeviceInfo *info,
                              MgbStatus *) {
  *info = {"Simulator", "spirv"};
  info->takesLLVMIR = true;
  info->warpSize = kWarpSize;
  info->numProcessors = kNumProcessors;
  info->maxThreadsPerBlock = kMaxThreads;
  info->hasCooperativeLaunch = true;
  info->sharedBytesPerBlock = 16 << 10;
  return MGB_OK;
}

static MgbCode loadModule(void *, const MgbQueue *, const void *image,
                          size_t bytes, void **module, MgbStatus *status) {
  std::string log;
  *module = compile({static_cast<const char *>(image), bytes}, log);
  return *module ? MGB_OK : fail(status, log.c_str());
}

static void unloadModule(void *, void *module) { dlclose(module); }

static MgbCode findKernel(void *, const MgbQueue *, void *module,
                          const char *name, void **kernel, MgbStatus *status) {
  *kernel = dlsym(module, (std::string(kEntryPrefix) + name).c_str());
  return *kernel ? MGB_OK : fail(status, dlerror());
}

static MgbCode launch(void *, const MgbQueue *, void *kernel,
                      const MgbLaunch *launch, const char *signature,
                      const uint64_t *arguments, MgbStatus *status) {
  const auto &[grid, block, sharedBytes, cooperative] = *launch;
  if (grid[1] * grid[2] * block[1] * block[2] != 1 || block[0] > kMaxThreads ||
      (cooperative && grid[0] > kNumProcessors))
    return fail(status, "the simulator has no such grid");
  run(reinterpret_cast<Kernel *>(kernel), *launch, signature, arguments);
  return MGB_OK;
}

static MgbCode getOccupancy(void *, void *, int32_t, size_t, int32_t *blocks,
                            MgbStatus *) {
  *blocks = 1;
  return MGB_OK;
}

static MgbCode allocate(void *, const MgbQueue *, size_t bytes, void **memory,
                        MgbStatus *status) {
  if (posix_memalign(memory, MGB_WORKSPACE_ALIGNMENT, bytes) != 0)
    return fail(status, "the simulator's memory is full", MGB_OUT_OF_MEMORY);
  return MGB_OK;
}

static void deallocate(void *, const MgbQueue *, void *memory) {
  std::free(memory);
}

static MgbCode copy(void *, const MgbQueue *, MgbCopyKind, void *to,
                    const void *from, size_t bytes, MgbStatus *) {
  std::memcpy(to, from, bytes);
  return MGB_OK;
}

static MgbCode zero(void *, const MgbQueue *, void *memory, size_t bytes,
                    MgbStatus *) {
  std::memset(memory, 0, bytes);
  return MGB_OK;
}

static MgbCode synchronize(void *, const MgbQueue *, MgbStatus *) {
  return MGB_OK;
}

const MgbDriver *mgbGetPluginDriver() {
  static const MgbDriver driver = {
      .size = sizeof(MgbDriver),
      .version = MGB_DRIVER_VERSION,
      .name = "simulator",
      .deviceType = kDLExtDev,
      .countDevices = countDevices,
      .describeDevice = describeDevice,
      .loadModule = loadModule,
      .unloadModule = unloadModule,
      .findKernel = findKernel,
      .launch = launch,
      .getOccupancy = getOccupancy,
      .allocate = allocate,
      .deallocate = deallocate,
      .copy = copy,
      .zero = zero,
      .synchronize = synchronize,
  };
  return &driver;
}
