//===- Driver.h - The table that stands for a kind of device ------*- C -*-===//
//
// CUDA, HIP, OpenCL and vendors' plug-ins all reach the runtime through one
// table. See docs/devices.md.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_RUNTIME_DRIVER_H
#define MGB_RUNTIME_DRIVER_H

#include "Mgb/Runtime/Device.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  /// Changes when a member changes its meaning. Adding members at the end of
  /// `MgbDriver` changes only its size.
  MGB_DRIVER_VERSION = 1,
};

typedef struct MgbDeviceInfo {
  /// For people.
  char name[256];
  /// What to compile for: "sm_90", "gfx942" or "spirv".
  char target[64];
  /// Nonzero if `loadModule` takes the target's LLVM IR, as text.
  int32_t takesLLVMIR;
  int32_t warpSize;
  int32_t numProcessors;
  int32_t maxThreadsPerBlock;
  int32_t hasCooperativeLaunch;
  int64_t sharedBytesPerBlock;
} MgbDeviceInfo;

/// Where one call's work goes, in order.
typedef struct MgbQueue {
  int32_t device;
  /// The caller's, or null for the driver's default.
  void *stream;
  /// Calls with the same device and context share their loaded modules.
  uint64_t context;
  /// For the driver, from `enter` to `leave`.
  void *state;
} MgbQueue;

typedef enum MgbCopyKind {
  MGB_COPY_TO_DEVICE,
  MGB_COPY_TO_HOST,
  MGB_COPY_ON_DEVICE,
} MgbCopyKind;

/// Many threads may call each function at once. `status` is never null, and no
/// size or extent is 0. Only `synchronize` needs to wait for the device.
typedef struct MgbDriver {
  /// `sizeof(MgbDriver)`.
  uint32_t size;
  /// `MGB_DRIVER_VERSION`.
  uint32_t version;
  /// The first argument of each function.
  void *self;
  /// What users call the device.
  const char *name;
  /// The `DLDeviceType` of tensors in its memory.
  int32_t deviceType;

  /// Comes first: nothing else is called until this has found a device.
  MgbCode (*countDevices)(void *self, int32_t *count, MgbStatus *status);
  MgbCode (*describeDevice)(void *self, int32_t device, MgbDeviceInfo *info,
                            MgbStatus *status);

  /// Optional. These bracket each call, on its thread. `enter` finds `device`
  /// and `stream` set and the rest zero, and may change any of them.
  MgbCode (*enter)(void *self, MgbQueue *queue, MgbStatus *status);
  void (*leave)(void *self, const MgbQueue *queue);

  /// Compiles the image if need be. A zero byte follows it, and it lasts only
  /// for this call.
  MgbCode (*loadModule)(void *self, const MgbQueue *queue, const void *image,
                        size_t bytes, void **module, MgbStatus *status);
  /// Optional. It also frees the module's kernels, which may still be running.
  void (*unloadModule)(void *self, void *module);
  MgbCode (*findKernel)(void *self, const MgbQueue *queue, void *module,
                        const char *name, void **kernel, MgbStatus *status);
  /// `signature` and `arguments` are as in Device.h.
  MgbCode (*launch)(void *self, const MgbQueue *queue, void *kernel,
                    const MgbLaunch *launch, const char *signature,
                    const uint64_t *arguments, MgbStatus *status);
  /// How many such blocks one processor can hold at once. Only devices with
  /// cooperative launch need it.
  MgbCode (*getOccupancy)(void *self, void *kernel, int32_t threads,
                          size_t sharedBytes, int32_t *blocks,
                          MgbStatus *status);

  /// The memory is aligned to at least `MGB_WORKSPACE_ALIGNMENT`.
  MgbCode (*allocate)(void *self, const MgbQueue *queue, size_t bytes,
                      void **memory, MgbStatus *status);
  /// Takes effect after the work that is already in the queue.
  void (*deallocate)(void *self, const MgbQueue *queue, void *memory);
  /// Host memory stays as it is until `synchronize` has returned.
  MgbCode (*copy)(void *self, const MgbQueue *queue, MgbCopyKind kind, void *to,
                  const void *from, size_t bytes, MgbStatus *status);
  MgbCode (*zero)(void *self, const MgbQueue *queue, void *memory, size_t bytes,
                  MgbStatus *status);
  MgbCode (*synchronize)(void *self, const MgbQueue *queue, MgbStatus *status);
} MgbDriver;

/// What a library in `MGB_DRIVER_PLUGINS` defines. The runtime does not.
MGB_EXPORT const MgbDriver *mgbGetPluginDriver(void);

/// Adds a driver for the life of the process. Its name must be new.
MGB_EXPORT MgbCode mgbRegisterDriver(const MgbDriver *driver,
                                     MgbStatus *status);

/// The driver of that name, once it has found a device.
MGB_EXPORT MgbCode mgbFindDriver(const char *name, const MgbDriver **driver,
                                 MgbStatus *status);

MGB_EXPORT MgbCode mgbDescribeDevice(const char *driver, int32_t device,
                                     MgbDeviceInfo *info, MgbStatus *status);

/// Waits for the work on the context's device and stream.
MGB_EXPORT MgbCode mgbSynchronize(const char *driver, const MgbContext *context,
                                  MgbStatus *status);

/// Frees what the runtime keeps for a module, which no call may be using.
MGB_EXPORT void mgbUnloadModule(MgbModule *module);

#ifdef __cplusplus
}
#endif

#endif // MGB_RUNTIME_DRIVER_H
