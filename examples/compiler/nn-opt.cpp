//===- nn-opt.cpp - A compiler built on mgb -------------------------------===//

#include "Nn.h"

#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/Pipelines.h"
#include "Mgb/Pipelines/Registration.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include "NnDialect.cpp.inc"

#define GET_OP_CLASSES
#include "NnOps.cpp.inc"

using namespace mlir;

void nn::NnDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "NnOps.cpp.inc"
      >();
}

static void buildCompilePipeline(OpPassManager &pm) {
  pm.addPass(nn::createLowerToMgbPass());
  mgb::buildFusePipeline(pm);
  mgb::buildConvertToVectorPipeline(pm);
  mgb::buildConvertToLLVMPipeline(pm);
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<nn::NnDialect>();
  mgb::registerDialects(registry);
  mgb::registerPasses();
  registerPass(nn::createLowerToMgbPass);
  PassPipelineRegistration<>("nn-compile", "Lower nn to the LLVM dialect",
                             buildCompilePipeline);
  return asMainReturnCode(MlirOptMain(argc, argv, "nn compiler", registry));
}
