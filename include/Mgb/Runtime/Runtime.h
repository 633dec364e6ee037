//===- Runtime.h - How compiled functions are called --------------*- C -*-===//
//
// The calling convention of JIT-compiled and exported functions. A function
// `f` has an entry, `mgb_run_f`, and a companion, `mgb_shapes_f`, which says
// what the caller must allocate. See docs/runtime.md.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_RUNTIME_RUNTIME_H
#define MGB_RUNTIME_RUNTIME_H

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MGB_EXPORT __attribute__((visibility("default")))

enum {
  /// Rises when the ABI grows, which it does only by new functions and by new
  /// members at the ends of structs that form no arrays. The runtime reads a
  /// member only for functions of a version that has it, so it runs them all.
  MGB_ABI_VERSION = 1,
  MGB_MAX_RANK = 16,
  MGB_WORKSPACE_ALIGNMENT = 64,
  MGB_MESSAGE_BYTES = 1024,
  /// DLPack's `kDLBool` (8 bits), which its headers lack before version 0.8.
  MGB_DL_BOOL = 6,
};

typedef enum MgbCode {
  MGB_OK = 0,
  MGB_INVALID_ARGUMENT = 1,
  MGB_OUT_OF_MEMORY = 2,
  MGB_INCOMPATIBLE_ABI = 3,
  MGB_COMPILE_ERROR = 4,
  MGB_NO_DEVICE = 5,
  MGB_DEVICE_ERROR = 6,
  MGB_UNSUPPORTED_CPU = 7,
  /// An external tensor function returned a code other than `MGB_OK`.
  MGB_EXTERNAL_ERROR = 8,
  /// A gather met an index that is out of range.
  MGB_INDEX_ERROR = 9,
} MgbCode;

/// Receives the reason for a code other than `MGB_OK`, and is otherwise left
/// untouched. May be null wherever it is taken.
typedef struct MgbStatus {
  char message[MGB_MESSAGE_BYTES];
} MgbStatus;

/// Does the tasks in [begin, end).
typedef void (*MgbTask)(void *closure, int64_t begin, int64_t end);

/// The services that a call uses. A null context, or a null function in one,
/// selects the default.
typedef struct MgbContext {
  /// A `CUstream`, `hipStream_t` or `cl_command_queue`. CPU code ignores it.
  void *stream;
  /// The first argument of the functions below.
  void *user;
  /// Gives memory where the call's tensors lie, or null on failure. Set both
  /// this and `deallocate`, or neither. Device memory is handed back while work
  /// on `stream` may still be using it.
  void *(*allocate)(void *user, size_t bytes, size_t alignment);
  void (*deallocate)(void *user, void *memory);
  /// Calls `task` on ranges that partition [0, count), and waits for them.
  void (*parallelFor)(void *user, MgbTask task, void *closure, int64_t count);
  /// Which of its driver's devices runs a call whose tensors are on the host.
  int32_t device;
  /// A call on a device's tensors waits for its kernels only to report their
  /// indices. If this is not null, it does not wait, and instead copies the
  /// function's `numIndexChecks` faults here, in the device's memory.
  int64_t *faults;
} MgbContext;

/// The tensors of one call. A scalar is a tensor of rank 0, and an `index` is
/// an int64.
typedef struct MgbCall {
  const DLTensor *arguments;
  size_t numArguments;
  DLTensor *results;
  size_t numResults;
  /// Memory for temporaries, aligned to `MGB_WORKSPACE_ALIGNMENT`. If null, the
  /// call takes what it needs from the context's allocator.
  void *workspace;
  size_t workspaceBytes;
} MgbCall;

/// A function's entry. When it fails, no tensor has been written, unless a
/// device, an external function or an index failed part of the way through.
typedef MgbCode MgbEntry(const MgbContext *context, const MgbCall *call,
                         MgbStatus *status);

/// A function's companion. It sets `workspaceBytes` and each result's `device`,
/// `dtype` and `ndim`, and fills the array that its `shape` points to, which
/// must have room for the result's rank. It reads the data of scalars only.
typedef MgbCode MgbCompanion(MgbCall *call, MgbStatus *status);

/// The type's name in IR, such as "f32", or null if it is not an element type.
MGB_EXPORT const char *mgbGetTypeName(DLDataType type);

/// The size of the default thread pool: `MGB_NUM_THREADS` if that is a number
/// from 1 to 1024, else the number of CPUs that the process may run on.
MGB_EXPORT int mgbGetNumThreads(void);

#ifdef __cplusplus
}
#endif

#endif // MGB_RUNTIME_RUNTIME_H
