//===- Model.cpp - mgb.fusion under TilingInterface -----------------------===//

#include "Tile.h"

#include "Mgb/Analysis/KernelGraph.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace mlir::mgb;

using Indices = ArrayRef<OpFoldResult>;

static OpFoldResult foldConstant(OpFoldResult index) {
  auto value = dyn_cast<Value>(index);
  return value ? getAsOpFoldResult(value) : index;
}

/// The tile at `offsets`. A dimension that is certain to be whole is not cut.
static Tile getTile(OpBuilder &builder, FusionOp fusion, Indices offsets,
                    Indices sizes) {
  Tile tile(fusion.getNumDims());
  for (auto [dim, cut, offset, size] : llvm::enumerate(tile, offsets, sizes)) {
    OpFoldResult extent = getDomainExtent(builder, fusion, dim);
    if (!ValueBoundsConstraintSet::areEqual(size, extent).value_or(false))
      cut = Range{offset, foldConstant(size), builder.getIndexAttr(1)};
  }
  return tile;
}

static FailureOr<TilingResult>
tileFusion(OpBuilder &builder, FusionOp fusion, Indices offsets, Indices sizes,
           function_ref<InFlightDiagnostic()> refuse) {
  // This reports a body that does not fit its iteration space.
  if (failed(KernelGraph::build(fusion)))
    return failure();
  // Upstream's slices reject an axis of static extent 0, whatever the offset.
  for (Value operand : fusion.getOperands()) {
    if (llvm::is_contained(getShape(operand), 0))
      return refuse() << "an operand of type " << operand.getType()
                      << " has no elements to slice";
  }
  Tile tile = getTile(builder, fusion, offsets, sizes);
  for (int64_t dim : fusion.getRowDims()) {
    if (tile[dim])
      return refuse() << "a tile must hold whole rows, but may hold only part "
                         "of dimension "
                      << dim << ", one of the row_dims";
  }
  return createTiledFusion(builder, fusion, tile);
}

namespace {

struct FusionTiling : TilingInterface::ExternalModel<FusionTiling, FusionOp> {
  SmallVector<utils::IteratorType> getLoopIteratorTypes(Operation *op) const {
    auto fusion = cast<FusionOp>(op);
    SmallVector<utils::IteratorType> types(fusion.getNumDims(),
                                           utils::IteratorType::parallel);
    for (int64_t dim : fusion.getRowDims())
      types[dim] = utils::IteratorType::reduction;
    return types;
  }

  SmallVector<Range> getIterationDomain(Operation *op,
                                        OpBuilder &builder) const {
    auto fusion = cast<FusionOp>(op);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(op);
    return llvm::map_to_vector(
        llvm::seq(fusion.getNumDims()), [&](unsigned dim) {
          return Range{builder.getIndexAttr(0),
                       getDomainExtent(builder, fusion, dim),
                       builder.getIndexAttr(1)};
        });
  }

  FailureOr<TilingResult> getTiledImplementation(Operation *op,
                                                 OpBuilder &builder,
                                                 Indices offsets,
                                                 Indices sizes) const {
    return tileFusion(builder, cast<FusionOp>(op), offsets, sizes,
                      [&] { return op->emitOpError("cannot be tiled: "); });
  }

  LogicalResult
  getResultTilePosition(Operation *op, OpBuilder &builder, unsigned result,
                        Indices offsets, Indices sizes,
                        SmallVector<OpFoldResult> &resultOffsets,
                        SmallVector<OpFoldResult> &resultSizes) const {
    auto fusion = cast<FusionOp>(op);
    Tile tile = getTile(builder, fusion, offsets, sizes);
    Box box(builder, getOutputTile(fusion, result, tile),
            fusion.getOutputs()[result]);
    resultOffsets = box.offsets;
    resultSizes = box.sizes;
    return success();
  }

  LogicalResult getIterationDomainTileFromResultTile(
      Operation *op, OpBuilder &builder, unsigned result, Indices resultOffsets,
      Indices resultSizes, SmallVectorImpl<OpFoldResult> &offsets,
      SmallVectorImpl<OpFoldResult> &sizes) const {
    for (const Range &range : getIterationDomain(op, builder)) {
      offsets.push_back(range.offset);
      sizes.push_back(range.size);
    }
    for (auto [coordinate, offset, size] :
         llvm::zip_equal(cast<FusionOp>(op).getMap(result).getResults(),
                         resultOffsets, resultSizes)) {
      if (auto dim = dyn_cast<AffineDimExpr>(coordinate)) {
        offsets[dim.getPosition()] = offset;
        sizes[dim.getPosition()] = size;
      }
    }
    return success();
  }

  FailureOr<TilingResult>
  generateResultTileValue(Operation *op, OpBuilder &builder, unsigned result,
                          Indices resultOffsets, Indices resultSizes) const {
    SmallVector<OpFoldResult> offsets;
    SmallVector<OpFoldResult> sizes;
    (void)getIterationDomainTileFromResultTile(
        op, builder, result, resultOffsets, resultSizes, offsets, sizes);
    // Drivers go on without a producer that declines, so this is no error.
    FailureOr<TilingResult> tiled =
        tileFusion(builder, cast<FusionOp>(op), offsets, sizes, [&] {
          return emitWarning(
              op->getLoc(),
              "'mgb.fusion' op cannot join its consumer's tile: ");
        });
    if (failed(tiled))
      return failure();

    Value value = tiled->tiledValues[result];
    Type expected = cast<ShapedType>(value.getType())
                        .clone(decomposeMixedValues(resultSizes).first);
    tiled->tiledValues = {
        builder.createOrFold<tensor::CastOp>(op->getLoc(), expected, value)};
    return tiled;
  }
};

} // namespace

void mgb::registerTilingModel(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, MgbDialect *) {
    FusionOp::attachInterface<FusionTiling>(*context);
  });
}
