//===- Mappings.h - Which loop holds a kernel's vectors ---------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_SCHEDULE_MAPPINGS_H
#define MGB_LIB_TRANSFORMS_SCHEDULE_MAPPINGS_H

#include "CostModel.h"

namespace mlir::mgb {

/// The ways to vectorise a kernel with these loops, each list outermost first.
class Mappings {
public:
  Mappings(const KernelGraph &graph, TargetAttr target,
           ArrayRef<LoopDims> parallelLoops, ArrayRef<LoopDims> rowLoops)
      : graph(graph), target(target), parallelLoops(parallelLoops),
        rowLoops(rowLoops) {}

  /// There must be a loop.
  Mapping getCheapest() const;

  /// For rows of unknown length, one that suits those of a few elements.
  std::optional<Mapping> getForShortRows() const;

  /// The loops in the order that a schedule lists them.
  SmallVector<LoopDims> orderLoops(const Mapping &mapping) const;

private:
  unsigned chooseLanes(const LoopDims &loop) const;
  std::optional<Mapping> cross(ScheduleKind kind, const LoopDims &vectorLoop,
                               const LoopDims &crossLoop, int64_t block) const;

  const KernelGraph &graph;
  TargetAttr target;
  ArrayRef<LoopDims> parallelLoops;
  ArrayRef<LoopDims> rowLoops;
};

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_SCHEDULE_MAPPINGS_H
