//===- Copies.cpp - Copies as fusions -------------------------------------===//

#include "Copies.h"

#include "../Fusions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::mgb;

/// Whether the two are one buffer, or one part of it taken twice.
static bool areSameElements(Value lhs, Value rhs) {
  auto left = lhs.getDefiningOp<memref::SubViewOp>();
  auto right = rhs.getDefiningOp<memref::SubViewOp>();
  return lhs == rhs ||
         (left && right &&
          OperationEquivalence::isEquivalentTo(
              left, right, OperationEquivalence::IgnoreLocations));
}

void mgb::replaceByFusion(memref::CopyOp copy) {
  Value source = copy.getSource();
  Value target = copy.getTarget();
  if (!isArrayType(source.getType()) || !isArrayType(target.getType()) ||
      getShape(source) != getShape(target))
    return;
  ImplicitLocOpBuilder builder(copy.getLoc(), copy);
  if (!areSameElements(source, target))
    createCopyFusion(builder, source, target);
  copy.erase();
}

void mgb::splitWideConcat(FusionOp fusion) {
  Block *body = fusion.getBody();
  auto concat = dyn_cast<ConcatOp>(body->front());
  if (!concat || !isWideConcat(concat) ||
      !llvm::equal(fusion.getYieldedValues(), concat->getResults()))
    return;

  ImplicitLocOpBuilder builder(fusion.getLoc(), fusion);
  size_t rank = getShape(concat).size();
  SmallVector<OpFoldResult> offsets(rank, builder.getIndexAttr(0));
  SmallVector<OpFoldResult> steps(rank, builder.getIndexAttr(1));
  // A dynamic offset lets pieces of one shape share a kernel.
  Value start = arith::ConstantIndexOp::create(builder, 0);
  for (Value input : concat.getInputs()) {
    Value piece = fusion.getInputs()[cast<BlockArgument>(input).getArgNumber()];
    offsets[concat.getAxis()] = start;
    Value part = memref::SubViewOp::create(
        builder, fusion.getOutputs().front(), offsets,
        memref::getMixedSizes(builder, builder.getLoc(), piece), steps);
    createCopyFusion(builder, piece, part);
    start = builder.createOrFold<arith::AddIOp>(
        start, builder.createOrFold<memref::DimOp>(piece, concat.getAxis()));
  }
  fusion.erase();
}
