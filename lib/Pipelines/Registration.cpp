//===- Registration.cpp - What tools and plugins register -----------------===//

#include "Mgb/Pipelines/Registration.h"

#include "Mgb/Codegen/Passes.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/Pipelines.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/ControlFlow/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

void mgb::registerDialects(DialectRegistry &registry) {
  registry.insert<MgbDialect, affine::AffineDialect, arith::ArithDialect,
                  bufferization::BufferizationDialect, cf::ControlFlowDialect,
                  func::FuncDialect, LLVM::LLVMDialect, math::MathDialect,
                  memref::MemRefDialect, scf::SCFDialect, tensor::TensorDialect,
                  vector::VectorDialect>();
  func::registerInlinerExtension(registry);

  registerBufferizationModels(registry);
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  bufferization::func_ext::registerBufferizableOpInterfaceExternalModels(
      registry);
  cf::registerBufferizableOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
}

void mgb::registerPasses() {
  registerMgbTransformsPasses();
  registerMgbCodegenPasses();
  registerMgbConversionPasses();

  PassPipelineRegistration<>("mgb-fuse", "Group mgb operators into kernels",
                             [](OpPassManager &pm) { buildFusePipeline(pm); });
  PassPipelineRegistration<>("mgb-bufferize",
                             "Bring mgb ops to fusions on memrefs",
                             buildBufferizePipeline);
  PassPipelineRegistration<>("mgb-schedule",
                             "Bring mgb ops to fusions with CPU schedules",
                             buildSchedulePipeline);
  PassPipelineRegistration<>("mgb-convert-to-affine",
                             "Lower mgb ops to scalar affine loops",
                             buildConvertToAffinePipeline);
  PassPipelineRegistration<>("mgb-convert-to-vector",
                             "Lower mgb ops to vector code",
                             buildConvertToVectorPipeline);
  registerCpuPipelines();
}
