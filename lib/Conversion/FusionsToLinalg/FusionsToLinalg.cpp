//===- FusionsToLinalg.cpp - Fusions as linalg on tensors -----------------===//

#include "../Fusions.h"
#include "Mgb/Codegen/Accumulators.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Stages.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_FUSIONSTOLINALGPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// Whether `op` is a float sum of more terms than mgb would add in sequence.
static bool isLongSum(ReduceOp op) {
  if (op.picksElement() || op.getMode() == ReduceMode::PRODUCT ||
      !isa<FloatType>(getElementTypeOrSelf(op.getType())))
    return false;
  auto extents = llvm::map_to_vector(op.getAxes(), [&](int64_t axis) {
    return getShape(op.getInput())[axis];
  });
  return ShapedType::isDynamicShape(extents) ||
         ShapedType::getNumElements(extents) > Accumulators::kBlockLength;
}

/// Upstream's loops add in sequence, so the error grows with the length. A
/// wider accumulator hides that, and keeps the form that upstream can split and
/// vectorize, as a compensated sum would not.
static void widenSum(ReduceOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Type type = getElementTypeOrSelf(op.getType());
  Type f64 = builder.getF64Type();
  if (type == f64)
    return;
  op.getInputMutable().set(TypeCvtOp::create(builder, op.getInput(), f64));
  op.getResult().setType(withElementType(op.getType(), f64));

  builder.setInsertionPointAfter(op);
  auto single = TypeCvtOp::create(builder, op, builder.getF32Type());
  Value result =
      type.isF32() ? single : TypeCvtOp::create(builder, single, type);
  op.getResult().replaceAllUsesExcept(result, single);
}

static Value castTensor(ImplicitLocOpBuilder &builder, Value tensor,
                        Type type) {
  return builder.createOrFold<tensor::CastOp>(type, tensor);
}

/// A reshape by way of one axis, which upstream composes where it can.
static Value emitReshape(ImplicitLocOpBuilder &builder, Value source,
                         Value destination) {
  auto type = cast<RankedTensorType>(destination.getType());
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(builder, builder.getLoc(), destination);
  // Upstream cannot lower an expansion of one axis into several `?`.
  if (type.getNumDynamicDims() > 1)
    return tensor::ReshapeOp::create(
        builder, type, source,
        tensor::FromElementsOp::create(
            builder,
            getValueOrCreateConstantIndexOp(builder, builder.getLoc(), sizes)));

  auto groupAllAxes = [](Value tensor) {
    return SmallVector<ReassociationIndices>{
        llvm::to_vector<2>(llvm::seq<int64_t>(getShape(tensor).size()))};
  };
  if (getShape(source).size() > 1)
    source =
        tensor::CollapseShapeOp::create(builder, source, groupAllAxes(source));
  source = castTensor(builder, source,
                      type.clone(type.hasStaticShape() ? type.getNumElements()
                                                       : ShapedType::kDynamic));
  if (type.getRank() == 1)
    return source;
  return tensor::ExpandShapeOp::create(builder, type, source,
                                       groupAllAxes(destination), sizes);
}

/// The tensor dialect's form of a fusion that is just a reshape or a concat of
/// tensors that have axes and may have elements. Otherwise null.
static Value emitTensorOp(ImplicitLocOpBuilder &builder, FusionOp fusion) {
  Operation &op = fusion.getBody()->front();
  if (!isa<ReshapeOp, ConcatOp>(op) ||
      !llvm::equal(fusion.getYieldedValues(), op.getResults()))
    return {};
  auto arrays =
      llvm::map_to_vector(cast<Operator>(op).getArrays(), [&](Value array) {
        return fusion.getInputs()[cast<BlockArgument>(array).getArgNumber()];
      });
  Value destination = fusion.getOutputs().front();
  auto isDegenerate = [](Value array) {
    return getShape(array).empty() || llvm::is_contained(getShape(array), 0);
  };
  if (isDegenerate(destination) || llvm::any_of(arrays, isDegenerate))
    return {};
  if (auto concat = dyn_cast<ConcatOp>(op))
    return castTensor(
        builder, tensor::ConcatOp::create(builder, concat.getAxis(), arrays),
        destination.getType());
  return emitReshape(builder, arrays.front(), destination);
}

namespace {
struct FusionsToLinalg : mgb::impl::FusionsToLinalgPassBase<FusionsToLinalg> {
  using Base::Base;

  LogicalResult lower(FusionOp fusion) {
    if (fusion.getNumResults() == 0)
      return fusion.emitOpError(
          "is on memrefs: convert to linalg before bufferizing");
    if (failed(checkDecomposed(fusion)))
      return failure();
    for (ReduceOp op : fusion.getBody()->getOps<ReduceOp>()) {
      if (widenSums && isLongSum(op))
        widenSum(op);
    }

    ImplicitLocOpBuilder builder(fusion.getLoc(), fusion);
    if (Value result = emitTensorOp(builder, fusion)) {
      fusion.getResult(0).replaceAllUsesWith(result);
    } else {
      auto graph = KernelGraph::build(fusion, /*splitsDims=*/false);
      if (failed(graph))
        return failure();
      fusion.replaceAllUsesWith(emitStages(*graph, builder));
    }
    fusion.erase();
    return success();
  }

  void runOnOperation() final {
    SmallVector<FusionOp> fusions;
    getOperation()->walk([&](FusionOp fusion) { fusions.push_back(fusion); });
    for (FusionOp fusion : fusions) {
      if (failed(lower(fusion)))
        return signalPassFailure();
    }
    getOperation()->walk(lowerConstant);
  }
};
} // namespace
