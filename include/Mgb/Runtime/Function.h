//===- Function.h - What generated code gives the runtime ---------*- C -*-===//
//
// The compiler describes each function `f` by a constant, `mgb_function_f`. The
// runtime checks and prepares a call from that table, so generated code only
// ever sees tensors that it was compiled for.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_RUNTIME_FUNCTION_H
#define MGB_RUNTIME_FUNCTION_H

#include "Mgb/Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// An extent or stride that is known only at run time.
#define MGB_DYNAMIC INT64_MIN

enum {
  /// Passed by value, so read before anything is written.
  MGB_PARAMETER_SCALAR = 1,
  /// An integer that takes both signed and unsigned data.
  MGB_PARAMETER_SIGNLESS = 2,
  /// A result, or a buffer that the function assigns to.
  MGB_PARAMETER_WRITTEN = 4,
};

/// An argument or a result.
typedef struct MgbParameter {
  DLDataType dtype;
  uint32_t flags;
  int32_t rank;
  /// What the address of the first element must be a multiple of.
  uint32_t alignment;
  const int64_t *shape;
  /// In elements. Null means row-major without gaps.
  const int64_t *strides;
  /// The arguments that may be the very same elements as this output.
  const int64_t *inPlaceInputs;
  int64_t numInPlaceInputs;
} MgbParameter;

/// A tensor as generated code sees it. `data` is the element at index zero.
typedef struct MgbView {
  void *data;
  int64_t shape[MGB_MAX_RANK];
  int64_t strides[MGB_MAX_RANK];
} MgbView;

/// What a shape function finds, besides the extents of results.
typedef struct MgbShapeReport {
  int64_t workspaceBytes;
  /// Whether the check that failed was a comparison, and of which values.
  int64_t isComparison;
  int64_t lhs;
  int64_t rhs;
} MgbShapeReport;

typedef struct MgbFunction {
  uint32_t abiVersion;
  uint32_t numArguments;
  uint32_t numResults;
  /// How many kernels one call runs.
  uint32_t numKernels;
  const char *name;
  /// The arguments, then the results. `views` below has the same order.
  const MgbParameter *parameters;
  /// Sets the results' dynamic extents and returns null, or returns the message
  /// of the first check that fails.
  const char *(*shapes)(MgbView *views, MgbShapeReport *report);
  void (*run)(const MgbView *views, void *workspace, const MgbContext *context);
  /// The kernels that `run` launches (see Device.h), or null on the CPU.
  struct MgbModule *module;
  /// What `shapes` and `run` need of the CPU, as the bits of CpuFeatures.h.
  uint64_t cpuFeatures;
  /// The workspace ends with this many *faults*, each an int64 that starts as
  /// 0. A kernel stores an index there that is out of range.
  uint64_t numIndexChecks;
  /// For each fault, the gather and the axis that it stands for.
  const char *const *indexChecks;
} MgbFunction;

/// The body of every `MgbEntry`.
MGB_EXPORT MgbCode mgbRun(const MgbContext *context, const MgbCall *call,
                          MgbStatus *status, const MgbFunction *function);

/// The body of every `MgbCompanion`.
MGB_EXPORT MgbCode mgbInferShapes(MgbCall *call, MgbStatus *status,
                                  const MgbFunction *function);

/// Does the tasks in [0, count) on the context's threads.
MGB_EXPORT void mgbParallelFor(const MgbContext *context, MgbTask task,
                               void *closure, int64_t count);

#ifdef __cplusplus
}
#endif

#endif // MGB_RUNTIME_FUNCTION_H
