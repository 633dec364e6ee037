//===- PreparedCall.h - Calls that differ only in their data ------*- C -*-===//
//
// `mgbRun` in two steps, for a caller that repeats a call. The first checks all
// that depends on types, shapes and strides. The second checks the addresses.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_RUNTIME_PREPAREDCALL_H
#define MGB_RUNTIME_PREPAREDCALL_H

#include "Mgb/Runtime/Function.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MgbPreparedCall MgbPreparedCall;

enum {
  /// Promises that at each run the results are new memory, which no other
  /// tensor overlaps.
  MGB_PREPARE_NEW_RESULTS = 1,
  /// Lets a CPU function's tensors lie at any address, as a mapped file's may.
  /// Such an input is read where it lies, and an output goes through a copy.
  MGB_PREPARE_UNALIGNED = 2,
};

/// Prepares calls on tensors like those of `example`. It reads the data of
/// scalars only, and keeps nothing but `function`.
MGB_EXPORT MgbCode mgbPrepareCall(const MgbCall *example, uint32_t flags,
                                  MgbPreparedCall **prepared, MgbStatus *status,
                                  const MgbFunction *function);

/// Null is allowed.
MGB_EXPORT void mgbPreparedCallDestroy(MgbPreparedCall *prepared);

/// What changes from one run to the next.
typedef struct MgbAddresses {
  /// The element at index zero of each argument, then of each result.
  void *const *data;
  /// As in `MgbCall`.
  void *workspace;
  size_t workspaceBytes;
} MgbAddresses;

/// Acts as an `MgbEntry`, and may likewise be called by many threads at once.
/// Scalars may take any values that leave the results' shapes as they were.
MGB_EXPORT MgbCode mgbRunPrepared(const MgbContext *context,
                                  const MgbPreparedCall *prepared,
                                  const MgbAddresses *addresses,
                                  MgbStatus *status);

#ifdef __cplusplus
}
#endif

#endif // MGB_RUNTIME_PREPAREDCALL_H
