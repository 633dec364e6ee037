//===- Pipelines.cpp - The way from operators to loops --------------------===//

#include "Mgb/Pipelines/Pipelines.h"

#include "Mgb/Codegen/Passes.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::mgb;

static void addFusionStages(OpPassManager &pm,
                            const FormFusionsPassOptions &options) {
  pm.addPass(createCheckLimitsPass());
  OpPassManager &functions =
      pm.getOpAnchorName() == func::FuncOp::getOperationName()
          ? pm
          : pm.nest<func::FuncOp>();
  functions.addPass(createResolveCallsPass());
  functions.addPass(createImportBuffersPass());
  functions.addPass(createDecomposePass());
  if (!options.alone) {
    functions.addPass(createMergeDuplicatesPass());
    if (options.reductions)
      functions.addPass(createUnrollReductionsPass());
  }
  functions.addPass(createResolveShapesPass());
  functions.addPass(createPlaceUpdatesPass());
  functions.addPass(createFormFusionsPass(options));
}

void mgb::buildFusePipeline(OpPassManager &pm, FusionLimits limits) {
  addFusionStages(pm, {.reductions = limits.reductions,
                       .maxInputs = limits.maxInputs,
                       .maxOutputs = limits.maxOutputs});
}

void mgb::buildUnfusedPipeline(OpPassManager &pm) {
  addFusionStages(pm, {.alone = true});
}

void mgb::buildFusionStages(OpPassManager &pm, bool fuse, FusionLimits limits) {
  pm.addNestedPass<func::FuncOp>(createCheckForeignOpsPass());
  if (fuse)
    buildFusePipeline(pm, limits);
  else
    buildUnfusedPipeline(pm);
}

void mgb::buildBufferizePipeline(OpPassManager &pm, bool deallocate) {
  buildUnfusedPipeline(pm);
  pm.addPass(createAssignBuffersPass({.deallocate = deallocate}));
}

void mgb::buildPlanningStages(OpPassManager &pm) {
  pm.addPass(createPlanWorkspacePass());
  pm.addPass(createShareKernelsPass());
  pm.addPass(createRollLoopsPass());
}

void mgb::buildSchedulePipeline(OpPassManager &pm) {
  buildBufferizePipeline(pm);
  pm.addPass(createChooseSchedulesPass());
}

// The lowerings end in CSE, not canonicalization, which would fold maths ops
// with the host's library.

void mgb::buildConvertToAffinePipeline(OpPassManager &pm) {
  buildBufferizePipeline(pm);
  pm.addPass(createFusionsToAffinePass());
  pm.addPass(createCSEPass());
  pm.addPass(createLowerScalarCallsPass());
}

void mgb::buildConvertToVectorPipeline(OpPassManager &pm) {
  buildSchedulePipeline(pm);
  pm.addPass(createFusionsToVectorPass());
  pm.addPass(createCSEPass());
  pm.addPass(createLowerScalarCallsPass());
}

void mgb::buildConvertToLinalgPipeline(
    OpPassManager &pm, const FusionsToLinalgPassOptions &options) {
  addFusionStages(pm, {.alone = true});
  pm.addPass(createFusionsToLinalgPass(options));
  pm.addPass(createCSEPass());
  if (pm.getOpAnchorName() != func::FuncOp::getOperationName())
    pm.addPass(createLowerScalarCallsPass());
}
