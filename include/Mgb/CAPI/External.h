//===- External.h - C API that registers external functions -------*- C -*-===//
//
// The table belongs to the process, and any thread may change it. A function
// uses what is there when it is compiled. See docs/external.md.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CAPI_EXTERNAL_H
#define MGB_CAPI_EXTERNAL_H

#include "Mgb/Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What stands for a function on one backend. Set at most one of `address`,
/// `library` and `source`. The strings are copied.
typedef struct MgbImplementation {
  /// Null is "host".
  const char *backend;
  /// A scalar function, or an `MgbEntry` for a tensor function. It must stay
  /// valid while any code that calls it may run.
  void (*address)(void);
  /// Null is the function's name.
  const char *symbol;
  /// A shared library that exports `symbol`.
  const char *library;
  /// Text that defines `symbol`: C or CUDA for those backends, else LLVM IR.
  const char *source;
  /// The length of the vectors that it takes and gives, or 0 for scalars.
  uint32_t lanes;
  /// If not null, a prototype must match it: a scalar function's type as IR
  /// prints it, such as "(f32, i32) -> f32", or "tensors".
  const char *signature;
} MgbImplementation;

/// Fails if `name` has an implementation for that backend and lanes already.
MGB_EXPORT MgbCode mgbRegisterExternal(const char *name,
                                       const MgbImplementation *implementation,
                                       MgbStatus *status);

/// Forgets what was registered for `name`. Executables still call it.
MGB_EXPORT void mgbUnregisterExternal(const char *name);

#ifdef __cplusplus
}
#endif

#endif // MGB_CAPI_EXTERNAL_H
