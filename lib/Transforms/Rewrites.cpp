//===- Rewrites.cpp - Small rewrites that passes share --------------------===//

#include "Mgb/Transforms/Rewrites.h"

#include "Mgb/Analysis/Equivalence.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::mgb;

void mgb::walkOutsideFusions(Operation *root,
                             function_ref<void(Block &)> visit) {
  root->walk([&](Block *block) {
    if (!isa<FusionOp>(block->getParentOp()))
      visit(*block);
  });
}

void mgb::eraseDeadOps(Block &block, function_ref<bool(Operation *)> mayErase) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if ((!mayErase || mayErase(&op)) && isOpTriviallyDead(&op))
      op.erase();
  }
}

void mgb::mergeEqualOps(Block &block,
                        function_ref<bool(Operation *)> mayMerge) {
  DenseSet<Operation *, SameValue> seen;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!mayMerge(&op) || !isMemoryEffectFree(&op))
      continue;
    if (auto [first, isNew] = seen.insert(&op); !isNew) {
      op.replaceAllUsesWith(*first);
      op.erase();
    }
  }
}

Value mgb::createEmptyLike(OpBuilder &builder, Location loc, Value like,
                           ArrayRef<AffineExpr> extents,
                           SymbolicShapes &shapes) {
  SmallVector<Value> sizes;
  for (auto [stated, extent] : llvm::zip_equal(getShape(like), extents)) {
    if (ShapedType::isDynamic(stated))
      sizes.push_back(getValueOrCreateConstantIndexOp(
          builder, loc, shapes.materialize(builder, loc, extent)));
  }
  return tensor::EmptyOp::create(builder, loc, getShape(like),
                                 getElementTypeOrSelf(like), sizes);
}

Value mgb::castTo(ImplicitLocOpBuilder &builder, Type type, Value value) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

LogicalResult mgb::removeCasts(Operation *root, StringRef place) {
  SmallVector<UnrealizedConversionCastOp> casts, remaining;
  root->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts, &remaining);
  if (!remaining.empty())
    return remaining.front().emitOpError("has no counterpart in ") << place;
  return success();
}

void mgb::lowerConstant(SconstOp op) {
  if (isa<FusionOp>(op->getParentOp()))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  TypedAttr value = op.getValue();
  if (op.getType().isUnsignedInteger())
    value = builder.getIntegerAttr(
        builder.getIntegerType(op.getType().getIntOrFloatBitWidth()),
        cast<IntegerAttr>(value).getValue());
  op.replaceAllUsesWith(
      castTo(builder, op.getType(), arith::ConstantOp::create(builder, value)));
  op.erase();
}
