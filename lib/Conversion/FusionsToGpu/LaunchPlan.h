//===- LaunchPlan.h - A GPU schedule, worked out on the host ----*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOGPU_LAUNCHPLAN_H
#define MGB_LIB_CONVERSION_FUSIONSTOGPU_LAUNCHPLAN_H

#include "HostIndex.h"
#include "Mgb/Analysis/GpuAccess.h"

namespace mlir::mgb {

/// Loops laid end to end, and counted in pieces of `lanes` elements of the
/// innermost. Its values are the host's.
struct Axis {
  Axis(HostIndex &host, const KernelGraph &graph, ArrayRef<LoopDims> loops,
       unsigned lanes);

  SmallVector<LoopDims> loops;
  unsigned lanes;
  /// The dimensions of all loops, as a bit mask.
  uint64_t dims = 0;
  /// In pieces for the innermost loop, whose last piece may be short.
  SmallVector<Value> extents;
  Value size;
};

/// An axis, and how a block covers it: with `unroll` pieces for each thread,
/// which make one tile.
struct BlockAxis : Axis {
  using Axis::Axis;

  unsigned unroll = 1;
  /// A power of 2.
  Value threads;
  Value numTiles;
};

/// How a load or store is done.
struct AccessPlan {
  /// The elements of one access.
  unsigned width = 1;
  /// Whether the access runs along y, and fills a tile in shared memory.
  bool isTiled = false;
};

/// The geometry of a launch, and the condition for it.
class LaunchPlan {
public:
  /// Reports an error if `schedule` cannot be followed.
  static LogicalResult check(const KernelGraph &graph, GpuScheduleAttr schedule,
                             TargetAttr device);

  /// `operands` are the fusion's, as storage types.
  LaunchPlan(const KernelGraph &graph, GpuScheduleAttr schedule,
             TargetAttr device, HostIndex &host, ValueRange operands);

  bool hasRows() const { return !graph.getRowDims().empty(); }
  bool unrollsX() const {
    return schedule.getKind() == GpuScheduleKind::Loop ||
           schedule.getKind() == GpuScheduleKind::Row;
  }
  /// The axis along which a team lies, and the other.
  const BlockAxis &along() const { return unrollsX() ? x : y; }
  const BlockAxis &across() const { return unrollsX() ? y : x; }

  unsigned getMaxThreads() const {
    return std::max(schedule.getThreads(), schedule.getTeam());
  }
  /// The elements of a transpose's tile along x, and along y.
  unsigned getTileWidth() const {
    return schedule.getThreads() / schedule.getTeam() * x.lanes;
  }
  unsigned getTileHeight() const { return schedule.getTeam() * y.unroll; }
  /// Padded, so that a column's elements lie in different banks.
  unsigned getTilePitch() const { return getTileWidth() + 1; }

  const KernelGraph &graph;
  GpuScheduleAttr schedule;
  TargetAttr device;
  HostIndex &host;

  BlockAxis x, y;
  Value threads;
  /// The blocks that share a row, and the steps that each takes of it.
  Value numSplits;
  Value stepsPerSplit;
  Value numBlocks;
  /// Whether a row is known to take one step.
  bool isResident = false;
  /// Whether the last piece of x's innermost loop may be short.
  bool isPadded = false;
  /// Whether indices have 32 bits, and the grid a block for each tile.
  bool isNarrow = false;

  /// By node.
  SmallVector<AccessPlan> accesses;
  /// For each operand, a bound on its addresses.
  SmallVector<Value> spans;
  /// An i1: whether the schedule's conditions hold.
  Value applies;

private:
  void planThreads();
  void planRows();
  void planAccesses(ValueRange operands);
  void requireAligned(const KernelNode &node, const WideAccess &access,
                      unsigned width, Value buffer);
  void planIndices(size_t numOperands);
  Value bound(const Polynomial &expr, ArrayRef<AffineExpr> extents,
              SmallVectorImpl<Value> &intermediates);
  void require(arith::CmpIPredicate predicate, Value lhs, int64_t rhs);
  void requireMultiple(Value value, int64_t factor);
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOGPU_LAUNCHPLAN_H
