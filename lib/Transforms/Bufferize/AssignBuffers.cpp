//===- AssignBuffers.cpp - From fusions on tensors to memrefs -------------===//

#include "CallViews.h"
#include "Carried.h"
#include "Copies.h"
#include "Destinations.h"
#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Ownership.h"
#include "StraightLine.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_ASSIGNBUFFERSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

static bool hasTensors(ModuleOp module) {
  auto isTensor = llvm::IsaPred<TensorType>;
  return module
      .walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (llvm::any_of(op->getResultTypes(), isTensor))
          return WalkResult::interrupt();
        if (auto function = dyn_cast<func::FuncOp>(op);
            function && llvm::any_of(function.getArgumentTypes(), isTensor))
          return WalkResult::interrupt();
        return isa<FusionOp>(op) ? WalkResult::skip() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// A tensor is a value, so its caller's elements must survive the call.
static void protectArguments(func::FuncOp function) {
  StringRef name = bufferization::BufferizationDialect::kWritableAttrName;
  SmallVector<DictionaryAttr> attrs;
  function.getAllArgAttrs(attrs);
  for (auto [type, own] : llvm::zip_equal(function.getArgumentTypes(), attrs)) {
    if (!isa<TensorType>(type) || own.contains(name))
      continue;
    NamedAttrList marks(own);
    marks.set(name, BoolAttr::get(function.getContext(), false));
    own = marks.getDictionary(function.getContext());
  }
  function.setAllArgAttrs(attrs);
}

/// Upstream builds a memref type from a layout without verifying it.
static LogicalResult checkLayouts(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments()) {
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    auto layout = function.getArgAttrOfType<MemRefLayoutAttrInterface>(
        argument.getArgNumber(),
        bufferization::BufferizationDialect::kBufferLayoutAttrName);
    if (!type || !layout)
      continue;
    auto refuse = [&] {
      return emitError(
          argument.getLoc(),
          "the buffer layout must be strided, and of the argument's rank: ");
    };
    auto buffer = MemRefType::getChecked(
        refuse, type.getShape(), type.getElementType(), layout, Attribute());
    if (!buffer)
      return failure();
    if (!buffer.isStrided())
      return refuse() << layout;
  }
  return success();
}

/// Whether all that is written is tensors that were made for that one write.
static bool cannotConflict(ModuleOp module) {
  auto isSafe = [&](Operation *op) {
    if (auto fusion = dyn_cast<FusionOp>(op))
      return llvm::all_of(fusion.getOutputs(), [&](Value output) {
        auto empty = output.getDefiningOp<tensor::EmptyOp>();
        return empty && output.hasOneUse() &&
               empty->getBlock() == op->getBlock();
      });
    return isa<func::ReturnOp, tensor::DimOp, tensor::ExtractOp>(op) ||
           llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>);
  };
  return !module
              .walk<WalkOrder::PreOrder>([&](Operation *op) {
                if (!isSafe(op))
                  return WalkResult::interrupt();
                return isa<FusionOp>(op) ? WalkResult::skip()
                                         : WalkResult::advance();
              })
              .wasInterrupted();
}

/// One-Shot's analysis is quadratic in the uses of a tensor, and each
/// destination asks for its extents anew.
static void mergeExtents(Block &block) {
  mergeEqualOps(block, llvm::IsaPred<arith::ConstantIndexOp, tensor::DimOp>);
}

static LogicalResult runOneShotBufferize(ModuleOp module, bool isResolved) {
  bufferization::OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  options.setFunctionBoundaryTypeConversion(
      bufferization::LayoutMapOption::IdentityLayoutMap);
  bufferization::BufferizationState state;
  // The analysis is quadratic in the uses of a tensor, so run it only if
  // needed.
  if (isResolved || cannotConflict(module))
    return bufferization::bufferizeModuleOp(module, options, state);
  return bufferization::runOneShotModuleBufferize(module, options, state);
}

/// Upstream gives no location to its helper, nor to the constants that it
/// moves.
static void inheritLocation(Operation *op) {
  if (isa<UnknownLoc>(op->getLoc()) && op->getParentOp())
    op->setLoc(op->getParentOp()->getLoc());
  for (Region &region : op->getRegions()) {
    for (BlockArgument argument : region.getArguments()) {
      if (isa<UnknownLoc>(argument.getLoc()))
        argument.setLoc(op->getLoc());
    }
  }
}

namespace {
struct AssignBuffers : mgb::impl::AssignBuffersPassBase<AssignBuffers> {
  using Base::Base;

  void runOnOperation() final {
    ModuleOp module = getOperation();
    module.walk(lowerConstant);
    if (!hasTensors(module))
      return module.walk(replaceByFusion);

    auto functions = llvm::filter_to_vector(
        module.getOps<func::FuncOp>(),
        [](func::FuncOp function) { return !function.isExternal(); });
    BufferOwnership ownership(module);
    SymbolTableCollection symbols;
    SymbolUserMap callers(symbols, module);
    bool isSimple = llvm::all_of(functions, [&](func::FuncOp function) {
      return isStraightLine(function, !callers.useEmpty(function));
    });
    for (func::FuncOp function : functions) {
      if (failed(checkLayouts(function)))
        return signalPassFailure();
      protectArguments(function);
      if (isSimple) {
        resolveConflicts(function);
        continue;
      }
      offerDestinations(function, !callers.useEmpty(function));
      walkOutsideFusions(function, mergeExtents);
    }
    if (failed(runOneShotBufferize(module, /*isResolved=*/isSimple)))
      return signalPassFailure();

    for (func::FuncOp function : functions) {
      bypassControlFlow(function);
      ownership.copySharedResults(function);
      resolveCarriedExtents(function);
    }
    module.walk(replaceByFusion);
    module.walk(splitWideConcat);
    llvm::for_each(functions, passViewsToCalls);
    if (deallocate && failed(freeBuffers(functions, ownership)))
      signalPassFailure();
  }

  /// Upstream's pipeline would serve every function, but it canonicalizes, and
  /// takes time quadratic in a block's buffers.
  LogicalResult freeBuffers(ArrayRef<func::FuncOp> functions,
                            const BufferOwnership &ownership) {
    SmallVector<func::FuncOp> remaining;
    for (func::FuncOp function : functions) {
      if (!ownership.freeAfterLastUses(function))
        remaining.push_back(function);
    }
    if (remaining.empty())
      return success();

    OpPassManager tracking(func::FuncOp::getOperationName());
    tracking.addPass(
        bufferization::createOwnershipBasedBufferDeallocationPass());
    tracking.addPass(createCanonicalizerPass());
    tracking.addPass(
        bufferization::createBufferDeallocationSimplificationPass());
    for (func::FuncOp function : remaining) {
      if (failed(ownership.protectSourceBuffers(function)) ||
          failed(runPipeline(tracking, function)))
        return failure();
    }
    OpPassManager lowering(ModuleOp::getOperationName());
    lowering.addPass(createConvertBufferizationToMemRefPass());
    if (failed(runPipeline(lowering, getOperation())))
      return failure();

    OpPassManager tidying(func::FuncOp::getOperationName());
    tidying.addPass(createCanonicalizerPass());
    tidying.addPass(bufferization::createOptimizeAllocationLivenessPass());
    for (func::FuncOp function : remaining) {
      if (failed(runPipeline(tidying, function)))
        return failure();
    }
    getOperation().walk<WalkOrder::PreOrder>(inheritLocation);
    return success();
  }
};
} // namespace
