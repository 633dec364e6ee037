//===- CostModel.h - Rough costs of a kernel on a CPU -----------*- C++ -*-===//
//
// The unit is one simple instruction, about a fifth of a nanosecond.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_TRANSFORMS_SCHEDULE_COSTMODEL_H
#define MGB_LIB_TRANSFORMS_SCHEDULE_COSTMODEL_H

#include "Mgb/Analysis/Loops.h"

namespace mlir::mgb {

/// Prefetchers follow about this many runs of memory at once.
inline constexpr double kMaxRuns = 32;

/// One way to lay vectors over an iteration space.
struct Mapping {
  ScheduleKind kind;
  LoopDims vectorLoop;
  unsigned lanes;
  /// Empty if there is none.
  LoopDims crossLoop;
  SmallVector<NodeId> panels;
  /// The positions of the cross loop that a panel must hold.
  int64_t block = 0;
};

/// The cost of one evaluation of a node, as a vector if it is one.
double getNodeCost(const KernelGraph &graph, NodeId id, const Mapping &mapping);

/// The cost for each point of the iteration space.
double getPointCost(const KernelGraph &graph, const Mapping &mapping);

/// The bytes that each point moves to or from memory.
double getPointBytes(const KernelGraph &graph);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_SCHEDULE_COSTMODEL_H
