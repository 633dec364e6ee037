//===- Tile.cpp - A box in the iteration space of a fusion ----------------===//

#include "Tile.h"

#include "Mgb/Analysis/Access.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::mgb;

static OpFoldResult getArrayExtent(OpBuilder &builder, Value array,
                                   unsigned axis) {
  return isa<MemRefType>(array.getType())
             ? memref::getMixedSize(builder, array.getLoc(), array, axis)
             : tensor::getMixedSize(builder, array.getLoc(), array, axis);
}

Box::Box(Builder &builder, const Tile &tile,
         function_ref<OpFoldResult(unsigned)> getExtent) {
  for (auto [axis, cut] : llvm::enumerate(tile)) {
    offsets.push_back(cut ? cut->offset : builder.getIndexAttr(0));
    sizes.push_back(cut ? cut->size : getExtent(axis));
  }
}

Box::Box(OpBuilder &builder, const Tile &tile, Value array)
    : Box(builder, tile,
          [&](unsigned axis) { return getArrayExtent(builder, array, axis); }) {
}

Tile mgb::getOutputTile(FusionOp fusion, unsigned output, const Tile &tile) {
  Tile result;
  for (AffineExpr coordinate : fusion.getMap(output).getResults()) {
    auto dim = dyn_cast<AffineDimExpr>(coordinate);
    result.push_back(dim ? tile[dim.getPosition()] : std::nullopt);
  }
  return result;
}

BodyShapes::BodyShapes(FusionOp fusion)
    : SymbolicShapes(fusion.getContext()), fusion(fusion) {
  for (Operator op : fusion.getBody()->getOps<Operator>()) {
    visit(op);
    assume(op.getRequirements(*this));
  }
}

OpFoldResult BodyShapes::evaluate(OpBuilder &builder, AffineExpr expr,
                                  OpFoldResult dim) {
  OpFoldResult unused = builder.getIndexAttr(0);
  SmallVector<OpFoldResult> operands{dim ? dim : unused};
  for (auto [position, symbol] : llvm::enumerate(getSymbols())) {
    Value input =
        fusion.getInputs()[cast<BlockArgument>(symbol.value).getArgNumber()];
    if (!expr.isFunctionOfSymbol(position))
      operands.push_back(unused);
    else if (symbol.axis)
      operands.push_back(getArrayExtent(builder, input, *symbol.axis));
    else
      operands.push_back(input);
  }
  return affine::makeComposedFoldedAffineApply(
      builder, fusion.getLoc(), AffineMap::get(1, getSymbols().size(), expr),
      operands);
}

OpFoldResult mgb::getDomainExtent(OpBuilder &builder, FusionOp fusion,
                                  unsigned dim) {
  for (auto [number, output] : llvm::enumerate(fusion.getOutputs())) {
    if (std::optional<unsigned> axis = fusion.getMap(number).getResultPosition(
            builder.getAffineDimExpr(dim)))
      return getArrayExtent(builder, output, *axis);
  }
  for (ReduceOp reduce : fusion.getBody()->getOps<ReduceOp>()) {
    for (auto [rowDim, axis] :
         llvm::zip(fusion.getRowDims(), reduce.getLoopAxes())) {
      if (rowDim != dim)
        continue;
      BodyShapes shapes(fusion);
      return shapes.evaluate(builder,
                             shapes.getExtent(reduce.getInput(), axis));
    }
  }
  // Nothing ranges over it, which KernelGraph reports.
  return builder.getIndexAttr(1);
}
