//===- Device.h - What generated code asks of a device ------------*- C -*-===//
//
// A function that runs on a device has an `MgbModule`. Before calling its `run`
// the runtime has chosen the device and the stream, and loaded the module
// there. `run` hands the context that it was given to the functions below.
//
// They return no status, so generated code needs no branches. The runtime
// checks each one: after a failure the rest do nothing, and the entry reports
// the first.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_RUNTIME_DEVICE_H
#define MGB_RUNTIME_DEVICE_H

#include "Mgb/Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The letters of `MgbKernel.signature`. A scalar's letter is its size in
/// bytes: '1', '2', '4' or '8'.
enum {
  /// An address in the device's memory, anywhere within an allocation.
  MGB_ARGUMENT_POINTER = 'p',
  /// A buffer of shared memory, as SPIR-V kernels take them. The argument is
  /// its size in bytes.
  MGB_ARGUMENT_SHARED = 's',
};

typedef struct MgbKernel {
  const char *name;
  /// One letter for each argument.
  const char *signature;
} MgbKernel;

/// A device binary. It is writable, and several functions may share one.
typedef struct MgbModule {
  /// "cuda", "hip", "opencl" or a plug-in's name.
  const char *driver;
  /// PTX, a cubin, an AMD code object or SPIR-V. Text needs no terminator.
  const void *image;
  uint64_t imageBytes;
  const MgbKernel *kernels;
  uint64_t numKernels;
  /// Null at first. The runtime keeps here where the image has been loaded.
  void *loaded;
} MgbModule;

typedef struct MgbLaunch {
  /// Blocks in x, y and z. If any is 0, nothing is launched.
  int64_t grid[3];
  /// Threads of each block.
  int64_t block[3];
  /// Dynamic shared memory of each block.
  int64_t sharedBytes;
  /// Nonzero if all blocks must run at once, as a grid barrier needs.
  int64_t cooperative;
} MgbLaunch;

/// Enqueues the module's kernel with that index. Each argument lies at the
/// start of its own 8-byte slot.
MGB_EXPORT void mgbLaunch(const MgbContext *context, int64_t kernel,
                          const MgbLaunch *launch, const uint64_t *arguments);

/// The most blocks of that size that a cooperative launch of the kernel may
/// have. A device with no such launch can still run 1.
MGB_EXPORT int64_t mgbGetCooperativeLimit(const MgbContext *context,
                                          int64_t kernel, int64_t threads,
                                          int64_t sharedBytes);

/// The device's multiprocessors or compute units: at least 1.
MGB_EXPORT int64_t mgbGetNumProcessors(const MgbContext *context);

/// Enqueues the zeroing of device memory.
MGB_EXPORT void mgbZeroOnDevice(const MgbContext *context, void *memory,
                                int64_t bytes);

/// Enqueues a copy between ranges of device memory that do not overlap.
MGB_EXPORT void mgbCopyOnDevice(const MgbContext *context, void *to,
                                const void *from, int64_t bytes);

#ifdef __cplusplus
}
#endif

#endif // MGB_RUNTIME_DEVICE_H
