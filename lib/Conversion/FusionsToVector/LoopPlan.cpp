//===- LoopPlan.cpp - A schedule, checked against its fusion --------------===//

#include "LoopPlan.h"

using namespace mlir;
using namespace mlir::mgb;

static InFlightDiagnostic emitScheduleError(const KernelGraph &graph) {
  return graph.getFusion().emitOpError("has a schedule that ");
}

static LogicalResult readLoops(LoopPlan &plan) {
  const KernelGraph &graph = plan.graph;
  SmallVector<LoopPlan::Dims> loops = plan.schedule.getLoopDims();
  SmallVector<unsigned> listed;
  for (const LoopPlan::Dims &loop : loops)
    listed.append(loop);
  size_t numParallel = graph.getParallelDims().size();
  if (listed.size() != graph.getExtents().size() ||
      !std::ranges::is_permutation(ArrayRef(listed).take_front(numParallel),
                                   graph.getParallelDims()) ||
      !std::ranges::is_permutation(ArrayRef(listed).drop_front(numParallel),
                                   graph.getRowDims()))
    return emitScheduleError(graph)
           << "must list the dimensions [" << graph.getParallelDims()
           << "] and then [" << graph.getRowDims() << "], each once";

  for (const LoopPlan::Dims &loop : loops) {
    for (auto [outer, inner] : llvm::zip(loop, llvm::drop_begin(loop))) {
      if (!graph.canMerge(outer, inner))
        return emitScheduleError(graph)
               << "merges dimensions " << outer << " and " << inner
               << ", which the layouts do not allow";
    }
    bool isInRow = llvm::is_contained(graph.getRowDims(), loop.front());
    (isInRow ? plan.rowLoops : plan.itemLoops).push_back(loop);
  }

  ScheduleKind kind = plan.schedule.getKind();
  if ((kind == ScheduleKind::Loop) != plan.rowLoops.empty() ||
      (kind == ScheduleKind::Column && plan.itemLoops.empty()))
    return emitScheduleError(graph)
           << "is of kind '" << stringifyScheduleKind(kind)
           << "', but there are " << plan.itemLoops.size()
           << " parallel loops and " << plan.rowLoops.size() << " within a row";
  if (plan.isAlongRow())
    plan.vectorLoop = plan.rowLoops.back();
  else if (!plan.itemLoops.empty())
    plan.vectorLoop = plan.itemLoops.pop_back_val();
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

  int64_t bytes = graph.getStagedBytes(plan.staged);
  std::optional<int64_t> row = getConstant(graph.getSize(graph.getRowDims()));
  std::optional<int64_t> capacity = row ? row : plan.schedule.getMaxRow();
  if (!plan.isAlongRow() || !capacity ||
      *capacity > kMaxStagedBytes / std::max<int64_t>(bytes, 1))
    return emitScheduleError(graph) << "stages rows, so must be of kind 'row', "
                                       "with rows known to fit in "
                                    << kMaxStagedBytes << " bytes";
  plan.rowCapacity = *capacity;
  return success();
}

FailureOr<LoopPlan> LoopPlan::create(const KernelGraph &graph,
                                     ScheduleAttr schedule) {
  LoopPlan plan{graph, schedule};
  if (failed(readLoops(plan)) || failed(readStaged(plan)))
    return failure();
  return plan;
}

LoopPlan::Partition LoopPlan::partition(IndexBuilder &index,
                                        ValueRange symbols) const {
  auto getSize = [&](ArrayRef<unsigned> dims) {
    return index.expand(graph.getSize(dims), {}, symbols);
  };
  Value one = index.constant(1);
  Value rowSize = getSize(graph.getRowDims());
  Value length = isAlongRow() ? one : getSize(vectorLoop);
  Partition work{.tileLength = length, .numTiles = index.min(length, one)};

  std::optional<int64_t> taskSize = schedule.getTaskSize();
  if (taskSize && !isAlongRow()) {
    Value width = index.constant(getWidth());
    Value steps =
        index.div(index.constant(*taskSize), index.mul(rowSize, width));
    work.tileLength = index.mul(index.max(steps, one), width);
    work.numTiles = index.ceilDiv(length, work.tileLength);
  }
  work.numItems = work.numTiles;
  for (const Dims &loop : itemLoops)
    work.numItems = index.mul(work.numItems, getSize(loop));

  work.itemsPerTask = work.numItems;
  if (taskSize) {
    Value itemSize = index.mul(index.min(length, work.tileLength), rowSize);
    Value shared = index.div(index.constant(*taskSize), itemSize);
    // All the items where they are few enough to run serially, else none.
    Value serial =
        index.div(index.constant(schedule.getSerialSize()), itemSize);
    Value alone = index.mul(work.numItems,
                            index.min(index.div(serial, work.numItems), one));
    work.itemsPerTask = index.max(index.max(shared, alone), one);
  }
  return work;
}
