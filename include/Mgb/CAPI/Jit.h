//===- Jit.h - C API that compiles and runs a function ------------*- C -*-===//
//
// Every function here may be called from many threads at once, and on both
// sides of a fork. See docs/jit.md.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CAPI_JIT_H
#define MGB_CAPI_JIT_H

#include "Mgb/Jit/CacheInfo.h"
#include "Mgb/Runtime/PreparedCall.h"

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
  /// A target that this machine can run, such as "x86-64-v3". Null is the
  /// device's own.
  const char *target;
  MgbPath path;
  /// Null, or one tensor for each argument. The code is then specialised on
  /// which of their extents are 1, and on their layouts. No data is read.
  const DLTensor *examples;
  size_t numExamples;
  /// Null is `MGB_JIT_BACKEND`, or else "MLIR".
  const char *backend;
  /// A driver's name with an optional index, as in "cuda:1". Null is "cpu".
  const char *device;
  /// The folder of the CUDA Toolkit, or of NVIDIA's wheels. Null is
  /// `CUDA_HOME`, or else /usr/local/cuda.
  const char *toolkit;
} MgbCompileOptions;

/// Compiles one function of `source`, which is IR as text or bytecode, unless
/// a cache has its code. Null `options` are the defaults.
MGB_EXPORT MgbCode mgbCompile(const char *source, size_t sourceBytes,
                              const MgbCompileOptions *options,
                              MgbExecutable **executable, MgbStatus *status);

/// Null is allowed. The code is freed once nothing else holds it.
MGB_EXPORT void mgbExecutableDestroy(MgbExecutable *executable);

/// The function's parameters, valid for as long as the executable is.
MGB_EXPORT const MgbFunction *
mgbExecutableGetFunction(const MgbExecutable *executable);

/// How many kernels one call runs.
MGB_EXPORT size_t mgbExecutableGetNumKernels(const MgbExecutable *executable);

/// Gives result shapes and the workspace size: see `MgbCompanion`.
MGB_EXPORT MgbCode mgbExecutableInferShapes(const MgbExecutable *executable,
                                            MgbCall *call, MgbStatus *status);

/// Runs the function: see `MgbEntry`. With a null context, host tensors go to
/// the device that the options named.
MGB_EXPORT MgbCode mgbExecutableRun(const MgbExecutable *executable,
                                    const MgbContext *context,
                                    const MgbCall *call, MgbStatus *status);

/// The same, for a call that was prepared for the executable's function.
MGB_EXPORT MgbCode mgbExecutableRunPrepared(const MgbExecutable *executable,
                                            const MgbContext *context,
                                            const MgbPreparedCall *prepared,
                                            const MgbAddresses *addresses,
                                            MgbStatus *status);

MGB_EXPORT void mgbGetCacheInfo(MgbCacheInfo *info);

/// Empties the memory cache. Executables that are in use stay valid.
MGB_EXPORT void mgbClearCache(void);

/// How far `mgbPrint` takes a function.
typedef enum MgbStage {
  /// Operators, inlined and specialised.
  MGB_STAGE_OPERATORS = 0,
  /// Fusions on tensors.
  MGB_STAGE_FUSED = 1,
  /// Vector code or affine loops.
  MGB_STAGE_LOOPS = 2,
  MGB_STAGE_LLVM = 3,
  MGB_STAGE_ASSEMBLY = 4,
} MgbStage;

typedef void (*MgbTextCallback)(void *user, const char *text, size_t bytes);

/// Calls `receive` once, with the function as `mgbCompile` has it at `stage`.
MGB_EXPORT MgbCode mgbPrint(const char *source, size_t sourceBytes,
                            const MgbCompileOptions *options, MgbStage stage,
                            MgbTextCallback receive, void *user,
                            MgbStatus *status);

/// Calls `receive` once, with a JSON object that says how the function is cut
/// into kernels, and why. Bytes are counted on the examples' extents, and on
/// the data of those that are an `index`.
MGB_EXPORT MgbCode mgbExplain(const char *source, size_t sourceBytes,
                              const MgbCompileOptions *options,
                              MgbTextCallback receive, void *user,
                              MgbStatus *status);

#ifdef __cplusplus
}
#endif

#endif // MGB_CAPI_JIT_H
