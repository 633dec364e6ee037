//===- Copies.cpp - Copies as fusions -------------------------------------===//

#include "Copies.h"

#include "../Fusion/Group.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mgb;

FusionOp mgb::createCopy(OpBuilder &builder, Location loc, Value source,
                         Value destination) {
  unsigned numDims = 0;
  auto index = llvm::map_to_vector(getShape(destination), [&](int64_t extent) {
    return extent == 1 ? builder.getAffineConstantExpr(0)
                       : builder.getAffineDimExpr(numDims++);
  });
  auto map = AffineMap::get(numDims, 0, index, builder.getContext());
  SmallVector<Type, 1> resultTypes;
  if (isa<TensorType>(destination.getType()))
    resultTypes.push_back(destination.getType());
  auto fusion = FusionOp::create(builder, loc, resultTypes, source, destination,
                                 builder.getAffineMapArrayAttr(map),
                                 ArrayRef<int64_t>(), /*schedules=*/nullptr);

  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&fusion.getRegion(), {},
                                    getValueType(source.getType()), loc);
  YieldOp::create(builder, loc, body->getArguments());
  return fusion;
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
    createCopy(builder, builder.getLoc(), piece, part);
    start = builder.createOrFold<arith::AddIOp>(
        start, builder.createOrFold<memref::DimOp>(piece, concat.getAxis()));
  }
  fusion.erase();
}
