//===- Pipelines.h - The way from operators to loops ------------*- C++ -*-===//
//
// Each stage includes those that it needs, and they leave alone what has been
// through them already. So any stage takes any earlier form of a module.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_PIPELINES_PIPELINES_H
#define MGB_PIPELINES_PIPELINES_H

#include "Mgb/Conversion/Passes.h"
#include "Mgb/Transforms/FusionLimits.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::mgb {

/// Operators in either form become `mgb.fusion`s on tensors.
void buildFusePipeline(OpPassManager &pm, FusionLimits limits = {});

/// Each operator that is outside a fusion gets one of its own.
void buildUnfusedPipeline(OpPassManager &pm);

/// Fusions move to memrefs. An operator outside a fusion gets one of its own.
void buildBufferizePipeline(OpPassManager &pm, bool deallocate = true);

/// Fusions on memrefs get schedules.
void buildSchedulePipeline(OpPassManager &pm);

/// Fusions become scalar affine loops.
void buildConvertToAffinePipeline(OpPassManager &pm);

/// Fusions become vector code that follows their schedules.
void buildConvertToVectorPipeline(OpPassManager &pm);

/// Operators and fusions become linalg on tensors. An operator outside a fusion
/// is converted on its own.
void buildConvertToLinalgPipeline(
    OpPassManager &pm, const FusionsToLinalgPassOptions &options = {});

/// Plans the workspace, and makes what repeats cost as much as one turn.
void buildPlanningStages(OpPassManager &pm);

/// Fuses, or gives each operator a fusion of its own, in functions that are to
/// get entry points.
void buildFusionStages(OpPassManager &pm, bool fuse, FusionLimits limits = {});

} // namespace mlir::mgb

#endif // MGB_PIPELINES_PIPELINES_H
