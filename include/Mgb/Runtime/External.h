//===- External.h - Failing part of the way through a call --------*- C -*-===//
//
// Generated code hands the context that `run` was given to these functions. The
// first failure sticks to it, and the entry reports that one. Code with the
// memref ABI has a null context: there a failure is printed, and aborts.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_RUNTIME_EXTERNAL_H
#define MGB_RUNTIME_EXTERNAL_H

#include "Mgb/Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Calls a tensor function, unless the call has failed already. `tensors` are
/// its arguments and then its results; those with a device type of 0 are given
/// the call's device. `name` opens the message if it fails.
MGB_EXPORT void mgbCallExternal(const MgbContext *context, const char *name,
                                MgbEntry *function, DLTensor *tensors,
                                int64_t numArguments, int64_t numResults);

/// Fails the call with "<message> <value>". Any of its tasks may do so.
MGB_EXPORT void mgbFail(const MgbContext *context, int32_t code,
                        const char *message, int64_t value);

/// `MGB_OK`, or the code of the call's first failure.
MGB_EXPORT int32_t mgbGetCode(const MgbContext *context);

#ifdef __cplusplus
}
#endif

#endif // MGB_RUNTIME_EXTERNAL_H
