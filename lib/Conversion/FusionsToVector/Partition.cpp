//===- Partition.cpp - How a kernel's work is cut up ----------------------===//

#include "Partition.h"

using namespace mlir;
using namespace mlir::mgb;

/// Few enough that merging their results in turn costs no time or accuracy.
static constexpr int64_t kMaxChunks = 128;

/// A chunk of columns must outweigh the row of partial results that it leaves
/// to one thread. The first two chunks gain the most, and may be shorter.
static constexpr int64_t kMinChunkRows = 256;
static constexpr int64_t kMinRowsToShare = 128;

Partition::Partition(const LoopPlan &plan, IndexBuilder &index,
                     ValueRange symbols) {
  const KernelGraph &graph = plan.graph;
  ScheduleAttr schedule = plan.schedule;
  auto getSize = [&](ArrayRef<unsigned> dims) {
    return index.expand(graph.getSize(dims), {}, symbols);
  };
  Value one = index.constant(1);
  Value width = index.constant(plan.getWidth());
  // The elements for each position of the vector loop in an item.
  Value depth = getSize(graph.getRowDims());
  numBlocks = one;
  if (plan.is(ScheduleKind::Channel)) {
    depth = getSize(plan.crossLoop);
  } else if (plan.is(ScheduleKind::Tile)) {
    depth = index.min(getSize(plan.crossLoop),
                      index.constant(*schedule.getBlock()));
    numBlocks = index.ceilDiv(getSize(plan.crossLoop), depth);
  }

  std::optional<int64_t> taskSize = schedule.getTaskSize();
  Value length = plan.isAlongRow() ? one : getSize(plan.vectorLoop);
  tileLength = length;
  if (std::optional<int64_t> tile = schedule.getTile()) {
    tileLength = index.min(index.constant(*tile), index.roundUp(length, width));
  } else if (taskSize && !plan.isAlongRow()) {
    Value steps = index.div(index.constant(*taskSize), index.mul(depth, width));
    tileLength = index.mul(index.max(steps, one), width);
  }
  numTiles = index.ceilDiv(length, tileLength);
  numItems = index.mul(numTiles, numBlocks);
  for (const LoopDims &loop : plan.itemLoops)
    numItems = index.mul(numItems, getSize(loop));

  Value itemSize = index.mul(index.min(length, tileLength), depth);
  Value task = index.constant(taskSize.value_or(1));
  Value points = index.expand(graph.getNumPoints(), {}, symbols);
  Value isSerial = index.isAtMost(taskSize ? points : index.constant(0),
                                  index.constant(schedule.getSerialSize()));

  numChunks = one;
  if (plan.isSplit()) {
    Value slots = index.div(index.constant(plan.numSlots), tileLength);
    Value most = index.min(slots, index.constant(kMaxChunks));
    Value two = index.constant(2);
    if (!plan.isAlongRow()) {
      Value least = index.select(
          index.isAtMost(index.constant(kMinRowsToShare), depth), two, one);
      most = index.min(
          most,
          index.max(index.div(depth, index.constant(kMinChunkRows)), least));
    }
    Value wanted =
        index.select(isSerial, one, index.min(index.div(itemSize, task), most));
    // An even number is shared out more evenly.
    wanted = index.max(index.mul(index.div(wanted, two), two), one);

    Value extent = getSize(plan.rowLoops.front());
    chunkLength = index.max(index.ceilDiv(extent, wanted), one);
    if (plan.rowLoops.front() == plan.vectorLoop)
      chunkLength = index.roundUp(chunkLength, width);
    numChunks = index.max(index.ceilDiv(extent, chunkLength), one);
    Value fitting =
        index.div(index.constant(*schedule.getBatchSize()), itemSize);
    itemsPerBatch =
        index.max(index.min(index.div(slots, numChunks), fitting), one);
  }

  Value shared = index.div(task, index.div(itemSize, numChunks));
  piecesPerTask = index.max(
      index.select(isSerial, index.mul(numItems, numChunks), shared), one);
}
