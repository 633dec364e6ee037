//===- CSource.cpp - C and CUDA source ------------------------------------===//

#include "Mgb/Export/CSource.h"

#include "Mgb/Codegen/Passes.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Export/Header.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Target/Cpp/CppEmitter.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::mgb;

static FailureOr<std::string> convertAndPrint(ModuleOp module,
                                              PassManager &pm) {
  pm.addPass(createLowerToEmitCPass());
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (failed(pm.run(module)) || failed(emitc::translateToCpp(module, stream)))
    return failure();
  return text;
}

FailureOr<std::string> mgb::exportCSource(ModuleOp module) {
  if (module->hasAttr(TargetAttr::kDeviceAttrName))
    return emitError(module.getLoc(), "C source is for a CPU, but the target "
                                      "is a GPU");
  if (failed(checkExportedNames(module)))
    return failure();
  PassManager pm(module.getContext());
  CpuOptions options = {.vectorize = false};
  buildFrontStages(pm, options.fuse);
  buildCpuPlanningStages(pm, options);
  buildCpuLoopStages(pm, options);
  pm.addPass(createLowerScalarCallsPass({.backend = "c"}));
  pm.addPass(createLowerSourceMathPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCSEPass());
  return convertAndPrint(module, pm);
}

FailureOr<std::string> mgb::printCudaKernels(ModuleOp module) {
  StringRef triple = getOrSetDevice(module).getTriple();
  if (!llvm::Triple(triple).isNVPTX())
    return emitError(module.getLoc(), "CUDA source is for a target such as "
                                      "sm_80, but the device is ")
           << triple;
  PassManager calls(module.getContext()), pm(module.getContext());
  calls.addPass(createLowerScalarCallsPass({.backend = "cuda-source"}));
  if (failed(calls.run(module)))
    return failure();
  pm.addPass(createLowerSourceMathPass());
  return convertAndPrint(*OwningOpRef<ModuleOp>(module.clone()), pm);
}
