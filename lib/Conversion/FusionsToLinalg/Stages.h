//===- Stages.h - A kernel as a series of linalg ops ------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOLINALG_STAGES_H
#define MGB_LIB_CONVERSION_FUSIONSTOLINALG_STAGES_H

#include "Mgb/Analysis/KernelGraph.h"

namespace mlir::mgb {

/// Emits linalg ops that compute the fusion of `graph`, whose dimensions must
/// not have been split, and returns its results.
SmallVector<Value> emitStages(const KernelGraph &graph,
                              ImplicitLocOpBuilder &builder);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOLINALG_STAGES_H
