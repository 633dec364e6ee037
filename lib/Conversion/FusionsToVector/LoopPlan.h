//===- LoopPlan.h - A schedule, checked against its fusion ------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_LOOPPLAN_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_LOOPPLAN_H

#include "Mgb/Analysis/Loops.h"

namespace mlir::mgb {

/// The role of each of a kernel's loops, and what it keeps on the stack.
struct LoopPlan {
  /// Reports an error if `schedule` cannot be followed.
  static FailureOr<LoopPlan> create(const KernelGraph &graph,
                                    ScheduleAttr schedule);

  bool is(ScheduleKind kind) const { return schedule.getKind() == kind; }
  bool isAlongRow() const { return is(ScheduleKind::Row); }
  bool isSplit() const { return schedule.getBatchSize().has_value(); }

  /// The lanes in a step of the main loop.
  unsigned getWidth() const {
    return schedule.getLanes() * schedule.getUnroll();
  }

  /// The distance between a panel's rows, padded so that they fall in different
  /// sets of the cache.
  int64_t getPanelPitch() const {
    return schedule.getTile().value_or(0) + schedule.getLanes();
  }
  int64_t getPanelSize() const {
    return getPanelPitch() * schedule.getBlock().value_or(0);
  }

  const KernelGraph &graph;
  ScheduleAttr schedule;
  /// The parallel loops that are neither the vector nor the cross loop.
  SmallVector<LoopDims> itemLoops;
  /// Empty if the kernel has no dimensions.
  LoopDims vectorLoop;
  /// The loop along which panels are transposed, if any.
  LoopDims crossLoop;
  SmallVector<LoopDims> rowLoops;
  SmallVector<NodeId> panels;
  SmallVector<NodeId> staged;
  /// The elements that each staged node takes.
  int64_t stageSize = 0;
  /// For split rows, how many partial results there is room for.
  int64_t numSlots = 0;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_LOOPPLAN_H
