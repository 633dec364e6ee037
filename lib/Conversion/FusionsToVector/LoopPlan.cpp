//===- LoopPlan.cpp - A schedule, checked against its fusion --------------===//

#include "LoopPlan.h"

#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::mgb;

/// A chunk of a row takes one slot, where a chunk of columns takes a tile of
/// them.
static constexpr int64_t kMaxRowSlots = 512;

static LogicalResult readLoops(LoopPlan &plan) {
  const KernelGraph &graph = plan.graph;
  SmallVector<LoopDims> loops = plan.schedule.getLoopDims();
  if (failed(verifyLoops(graph, loops)))
    return failure();
  for (const LoopDims &loop : loops) {
    bool isInRow = llvm::is_contained(graph.getRowDims(), loop.front());
    (isInRow ? plan.rowLoops : plan.itemLoops).push_back(loop);
  }

  bool isColumn = plan.is(ScheduleKind::Column);
  bool hasTwoLoops =
      plan.is(ScheduleKind::Tile) || plan.is(ScheduleKind::Channel);
  size_t numParallel = hasTwoLoops ? 2 : isColumn ? 1 : 0;
  if ((plan.isAlongRow() || isColumn) == plan.rowLoops.empty() ||
      plan.itemLoops.size() < numParallel)
    return emitScheduleError(graph)
           << "is of kind '" << stringifyScheduleKind(plan.schedule.getKind())
           << "', but there are " << plan.itemLoops.size()
           << " parallel loops and " << plan.rowLoops.size() << " within a row";

  if (plan.is(ScheduleKind::Channel))
    plan.crossLoop = plan.itemLoops.pop_back_val();
  if (plan.isAlongRow())
    plan.vectorLoop = plan.rowLoops.back();
  else if (!plan.itemLoops.empty())
    plan.vectorLoop = plan.itemLoops.pop_back_val();
  if (plan.is(ScheduleKind::Tile))
    plan.crossLoop = plan.itemLoops.pop_back_val();
  else if (isColumn && plan.schedule.getBlock() && !plan.isSplit())
    plan.crossLoop = plan.rowLoops.back();
  return success();
}

/// A bound on the size of `dims`, which are a row or part of one, or parallel.
static std::optional<int64_t> getBound(const LoopPlan &plan,
                                       ArrayRef<unsigned> dims) {
  std::optional<int64_t> size = getConstant(plan.graph.getSize(dims));
  bool isRow = getDimMask(dims) == getDimMask(plan.graph.getRowDims());
  return size || !isRow ? size : plan.schedule.getMaxRow();
}

static LogicalResult readPanels(LoopPlan &plan) {
  if (plan.crossLoop.empty())
    return success();
  const KernelGraph &graph = plan.graph;
  std::optional<int64_t> block = plan.schedule.getBlock();
  std::optional<int64_t> width = getBound(plan, plan.crossLoop);
  if (!block || !llvm::has_single_bit<uint64_t>(*block) ||
      (!plan.is(ScheduleKind::Tile) && (!width || *width > *block)))
    return emitScheduleError(graph)
           << "must have a block that is a power of 2 and, unless it is of "
              "kind 'tile', is known to hold all of the cross loop";

  plan.panels = graph.getCrosswiseNodes(plan.vectorLoop.back(), plan.crossLoop);
  int64_t bytes = graph.getStagedBytes(plan.panels);
  if (bytes > 0 && (!plan.schedule.getTile() ||
                    plan.getPanelSize() > kMaxStackBytes / bytes))
    return emitScheduleError(graph) << "must have a tile whose panels fit in "
                                    << kMaxStackBytes << " bytes";
  return success();
}

static LogicalResult readSplit(LoopPlan &plan) {
  if (!plan.isSplit())
    return success();
  const KernelGraph &graph = plan.graph;
  plan.numSlots = graph.getNumSplitSlots();
  if (plan.isAlongRow())
    plan.numSlots = std::min(plan.numSlots, kMaxRowSlots);
  std::optional<int64_t> needed =
      plan.isAlongRow() ? 1 : plan.schedule.getTile();
  if (graph.getSweeps().empty() || plan.schedule.getStaged() || !needed ||
      plan.numSlots < *needed)
    return emitScheduleError(graph)
           << "splits rows, so must sweep them, stage nothing, and have a row "
              "or a tile whose partial results fit in "
           << kMaxStackBytes << " bytes";
  return success();
}

static LogicalResult readStaged(LoopPlan &plan) {
  const KernelGraph &graph = plan.graph;
  ArrayAttr positions = plan.schedule.getStaged();
  if (!positions)
    return success();

  SmallVector<Operation *> body(
      llvm::make_pointer_range(*graph.getFusion().getBody()));
  for (auto position : positions.getAsRange<IntegerAttr>()) {
    auto number = static_cast<size_t>(position.getInt());
    size_t before = plan.staged.size();
    if (number < body.size())
      plan.staged.append(graph.getStagedNodes(body[number]));
    if (plan.staged.size() == before)
      return emitScheduleError(graph)
             << "stages op " << number << ", which computes no row";
  }

  int64_t rows = plan.isAlongRow() ? 1 : plan.getWidth();
  int64_t bytes =
      std::max<int64_t>(graph.getStagedBytes(plan.staged), 1) * rows;
  std::optional<int64_t> capacity = getBound(plan, graph.getRowDims());
  if (!capacity || *capacity > kMaxStackBytes / bytes)
    return emitScheduleError(graph)
           << "stages rows, so they must be known to fit in " << kMaxStackBytes
           << " bytes";
  plan.stageSize = *capacity * rows;
  return success();
}

FailureOr<LoopPlan> LoopPlan::create(const KernelGraph &graph,
                                     ScheduleAttr schedule) {
  LoopPlan plan{graph, schedule};
  for (auto read : {readLoops, readPanels, readSplit, readStaged}) {
    if (failed(read(plan)))
      return failure();
  }
  return plan;
}
