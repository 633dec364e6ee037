//===- Jit.h - C API that compiles and runs a function ------------*- C -*-===//
//
// Every function here may be called from many threads at once.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CAPI_JIT_H
#define MGB_CAPI_JIT_H

#include "Mgb/Runtime/Function.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MgbExecutable MgbExecutable;

/// The way from mgb operators to loops.
typedef enum MgbPath {
  MGB_PATH_FUSED_VECTOR = 0,
  MGB_PATH_FUSED_AFFINE = 1,
  MGB_PATH_UNFUSED_AFFINE = 2,
} MgbPath;

/// All zeros are the defaults.
typedef struct MgbCompileOptions {
  /// May be null if the source has one public function.
  const char *function;
  /// A target that this machine can run, such as "x86-64-v3". Null is "native".
  const char *target;
  MgbPath path;
  /// Null, or one tensor for each argument. The code is then specialised on
  /// which of their extents are 1, and on their layouts. No data is read.
  const DLTensor *examples;
  size_t numExamples;
} MgbCompileOptions;

/// Compiles one function of `source`, which is IR as text or bytecode. Null
/// `options` are the defaults.
MGB_EXPORT MgbCode mgbCompile(const char *source, size_t sourceBytes,
                              const MgbCompileOptions *options,
                              MgbExecutable **executable, MgbStatus *status);

/// Frees the code. Null is allowed.
MGB_EXPORT void mgbExecutableDestroy(MgbExecutable *executable);

/// The function's parameters, valid for as long as the executable is.
MGB_EXPORT const MgbFunction *
mgbExecutableGetFunction(const MgbExecutable *executable);

/// How many kernels one call runs.
MGB_EXPORT size_t mgbExecutableGetNumKernels(const MgbExecutable *executable);

/// Gives result shapes and the workspace size: see `MgbCompanion`.
MGB_EXPORT MgbCode mgbExecutableInferShapes(const MgbExecutable *executable,
                                            MgbCall *call, MgbStatus *status);

/// Runs the function: see `MgbEntry`.
MGB_EXPORT MgbCode mgbExecutableRun(const MgbExecutable *executable,
                                    const MgbContext *context,
                                    const MgbCall *call, MgbStatus *status);

#ifdef __cplusplus
}
#endif

#endif // MGB_CAPI_JIT_H
