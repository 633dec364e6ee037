//===- Registration.cpp - What tools and plugins register -----------------===//

#include "Mgb/Pipelines/Registration.h"

#include "Mgb/Codegen/Passes.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/GpuPipeline.h"
#include "Mgb/Pipelines/Pipelines.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferViewFlowOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/ControlFlow/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/ControlFlow/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/Transforms/BufferViewFlowOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

void mgb::registerDialects(DialectRegistry &registry) {
  registry
      .insert<MgbDialect, affine::AffineDialect, arith::ArithDialect,
              bufferization::BufferizationDialect, cf::ControlFlowDialect,
              func::FuncDialect, gpu::GPUDialect, linalg::LinalgDialect,
              LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
              scf::SCFDialect, tensor::TensorDialect, vector::VectorDialect>();
  func::registerInlinerExtension(registry);

  registerBufferizationModels(registry);
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  bufferization::func_ext::registerBufferizableOpInterfaceExternalModels(
      registry);
  cf::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerBufferizableOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerSubsetOpInterfaceExternalModels(registry);
  tensor::registerSubsetOpInterfaceExternalModels(registry);

  arith::registerBufferDeallocationOpInterfaceExternalModels(registry);
  cf::registerBufferDeallocationOpInterfaceExternalModels(registry);
  scf::registerBufferDeallocationOpInterfaceExternalModels(registry);
  arith::registerBufferViewFlowOpInterfaceExternalModels(registry);
  memref::registerBufferViewFlowOpInterfaceExternalModels(registry);

  registerTilingModel(registry);
  affine::registerValueBoundsOpInterfaceExternalModels(registry);
  arith::registerValueBoundsOpInterfaceExternalModels(registry);
  memref::registerValueBoundsOpInterfaceExternalModels(registry);
  scf::registerValueBoundsOpInterfaceExternalModels(registry);
  tensor::registerValueBoundsOpInterfaceExternalModels(registry);
}

namespace {
struct BufferizeFlags : PassPipelineOptions<BufferizeFlags> {
  Option<bool> deallocate{
      *this, "deallocate",
      llvm::cl::desc("Free buffers, as mgb-assign-buffers does"),
      llvm::cl::init(true)};
};

struct LinalgFlags : PassPipelineOptions<LinalgFlags> {
  Option<bool> widenSums{*this, "widen-sums",
                         llvm::cl::desc("Accumulate long float sums in f64"),
                         llvm::cl::init(true)};
};
} // namespace

void mgb::registerPasses() {
  registerMgbTransformsPasses();
  registerMgbCodegenPasses();
  registerMgbConversionPasses();

  PassPipelineRegistration<>("mgb-fuse", "Group mgb operators into kernels",
                             [](OpPassManager &pm) { buildFusePipeline(pm); });
  PassPipelineRegistration<BufferizeFlags>(
      "mgb-bufferize", "Bring mgb ops to fusions on memrefs",
      [](OpPassManager &pm, const BufferizeFlags &flags) {
        buildBufferizePipeline(pm, flags.deallocate);
      });
  PassPipelineRegistration<>("mgb-schedule",
                             "Bring mgb ops to fusions with CPU schedules",
                             buildSchedulePipeline);
  PassPipelineRegistration<>("mgb-convert-to-affine",
                             "Lower mgb ops to scalar affine loops",
                             buildConvertToAffinePipeline);
  PassPipelineRegistration<>("mgb-convert-to-vector",
                             "Lower mgb ops to vector code",
                             buildConvertToVectorPipeline);
  PassPipelineRegistration<LinalgFlags>(
      "mgb-convert-to-linalg", "Lower mgb ops to linalg on tensors",
      [](OpPassManager &pm, const LinalgFlags &flags) {
        buildConvertToLinalgPipeline(pm, {flags.widenSums});
      });
  registerCpuPipelines();
  registerGpuPipelines();
}
