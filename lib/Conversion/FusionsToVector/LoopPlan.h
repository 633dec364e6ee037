//===- LoopPlan.h - A schedule, checked against its fusion ------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_LOOPPLAN_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_LOOPPLAN_H

#include "IndexBuilder.h"
#include "Mgb/Analysis/KernelGraph.h"

namespace mlir::mgb {

/// A kernel's work is a list of equal items, and a task is a range of them. An
/// item is one point of the outer parallel loops and, if the vector loop is
/// parallel too, one tile of that.
struct LoopPlan {
  using Dims = SmallVector<unsigned>;

  /// Reports an error if `schedule` cannot be followed.
  static FailureOr<LoopPlan> create(const KernelGraph &graph,
                                    ScheduleAttr schedule);

  /// The sizes of the work, as `index` values.
  struct Partition {
    /// The length of a tile, and how many the vector loop has.
    Value tileLength;
    Value numTiles;
    Value numItems;
    Value itemsPerTask;
  };
  Partition partition(IndexBuilder &index, ValueRange symbols) const;

  bool isAlongRow() const { return schedule.getKind() == ScheduleKind::Row; }

  /// The lanes in a step of the main loop.
  unsigned getWidth() const {
    return schedule.getLanes() * schedule.getUnroll();
  }

  const KernelGraph &graph;
  ScheduleAttr schedule;
  SmallVector<Dims> itemLoops;
  /// Empty if the kernel has no dimensions.
  Dims vectorLoop;
  SmallVector<Dims> rowLoops;
  SmallVector<NodeId> staged;
  /// The elements that a staged row has room for.
  int64_t rowCapacity = 0;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_LOOPPLAN_H
