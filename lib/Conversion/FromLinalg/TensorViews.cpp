//===- TensorViews.cpp - The tensor dialect's views -----------------------===//

#include "FromLinalg.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;

bool mgb::isTensorView(Operation *op) {
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ConcatOp,
             tensor::ExpandShapeOp, tensor::ExtractSliceOp, tensor::ReshapeOp,
             tensor::SplatOp>(op);
}

static Value translateCollapse(Translation &t, tensor::CollapseShapeOp op) {
  AffineExprs extents = t.getExtents(op.getSrc());
  return t.reshape(
      op.getSrc(),
      llvm::map_to_vector(
          op.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
            return multiply(
                ArrayRef(extents).slice(group.front(), group.size()),
                op.getContext());
          }));
}

static Value translateReshape(Translation &t, tensor::ReshapeOp op) {
  auto shape = op.getShape().getDefiningOp<tensor::FromElementsOp>();
  if (op.getResultType().hasStaticShape())
    return t.reshape(op.getSource(), t.getExtents(op));
  if (!shape || !shape.getType().getElementType().isIndex())
    return t.decline("has extents that are not a list of `index` values");
  return t.reshape(op.getSource(),
                   t.getIndices(getAsOpFoldResult(shape.getElements())));
}

static Value translateSlice(Translation &t, tensor::ExtractSliceOp op) {
  // The check of an offset that changes in a loop could not be made on entry.
  if (!op.getOffsets().empty() || !op.getStrides().empty())
    return t.decline("has an offset or a step that is not static");
  Value slice = t.slice(op.getSource(), {t.getIndices(op.getMixedOffsets()),
                                         t.getIndices(op.getMixedSizes()),
                                         t.getIndices(op.getMixedStrides())});
  llvm::SmallBitVector isKept = ~op.getDroppedDims();
  return t.shuffle(slice, llvm::to_vector_of<int32_t>(isKept.set_bits()));
}

Value mgb::translateTensorView(Translation &t, Operation *op) {
  return TypeSwitch<Operation *, Value>(op)
      // `commit` gives the result its type.
      .Case([&](tensor::CastOp cast) { return cast.getSource(); })
      .Case([&](tensor::CollapseShapeOp collapse) {
        return translateCollapse(t, collapse);
      })
      .Case([&](tensor::ConcatOp concat) {
        return t.concat(concat.getInputs(), concat.getDim());
      })
      .Case([&](tensor::ExpandShapeOp expand) {
        return t.reshape(expand.getSrc(),
                         t.getIndices(expand.getMixedOutputShape()));
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        return translateSlice(t, slice);
      })
      .Case([&](tensor::ReshapeOp reshape) {
        return translateReshape(t, reshape);
      })
      .Case([&](tensor::SplatOp splat) {
        return t.broadcast(
            t.scalar(splat.getInput()),
            t.getShapes().getIndices(getShape(splat), splat.getDynamicSizes()));
      });
}
