//===- Partition.h - How a kernel's work is cut up --------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_PARTITION_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_PARTITION_H

#include "../IndexBuilder.h"
#include "LoopPlan.h"

namespace mlir::mgb {

/// The sizes of a kernel's work, as `index` values. They follow from the shapes
/// alone, so no result depends on the number of threads.
///
/// An *item* is one point of the item loops, one block of a tile's cross loop
/// and, if the vector loop is parallel, one tile of that. A *piece* is one
/// chunk of an item's rows, and a task is a range of pieces.
struct Partition {
  Partition(const LoopPlan &plan, IndexBuilder &index, ValueRange symbols);

  Value tileLength;
  Value numTiles;
  Value numBlocks;
  Value numItems;
  /// Along the outermost loop of a row. Only split rows have several chunks.
  Value chunkLength;
  Value numChunks;
  /// Split rows go through all their sweeps a batch at a time.
  Value itemsPerBatch;
  Value piecesPerTask;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_PARTITION_H
