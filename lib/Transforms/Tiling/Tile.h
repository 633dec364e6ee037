//===- Tile.h - A box in the iteration space of a fusion --------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_TILING_TILE_H
#define MGB_LIB_TRANSFORMS_TILING_TILE_H

#include "Mgb/Dialect/Ops.h"
#include "mlir/Interfaces/TilingInterface.h"

namespace mlir::mgb {

/// For each dimension or axis, the range that is covered; nothing if all is.
using Tile = SmallVector<std::optional<Range>>;

/// A tile of one array, spelled out as a slice's offsets and sizes.
struct Box {
  /// `getExtent` gives the size of an axis that is whole.
  Box(Builder &builder, const Tile &tile,
      function_ref<OpFoldResult(unsigned axis)> getExtent);
  Box(OpBuilder &builder, const Tile &tile, Value array);

  SmallVector<OpFoldResult> offsets;
  SmallVector<OpFoldResult> sizes;
};

/// The tile of `fusion`'s output that `tile` of its iteration space writes.
Tile getOutputTile(FusionOp fusion, unsigned output, const Tile &tile);

/// The extents within a fusion's body, and their values outside it.
class BodyShapes : public SymbolicShapes {
public:
  explicit BodyShapes(FusionOp fusion);

  /// Builds the value of `expr`, in which `d0` stands for `dim`.
  OpFoldResult evaluate(OpBuilder &builder, AffineExpr expr,
                        OpFoldResult dim = {});

private:
  FusionOp fusion;
};

/// The extent of one of `fusion`'s dimensions.
OpFoldResult getDomainExtent(OpBuilder &builder, FusionOp fusion, unsigned dim);

/// Builds a fusion that computes `tile`, which must hold whole rows.
TilingResult createTiledFusion(OpBuilder &builder, FusionOp fusion,
                               const Tile &tile);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_TILING_TILE_H
