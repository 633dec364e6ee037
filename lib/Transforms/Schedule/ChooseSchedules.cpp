//===- ChooseSchedules.cpp - Decide how fusions run on a CPU --------------===//

#include "Mappings.h"
#include "Mgb/Analysis/Equivalence.h"
#include "Mgb/Dialect/LoopLists.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Transforms/Passes.h"
#include "Staging.h"
#include "llvm/ADT/bit.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_CHOOSESCHEDULESPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

// In the units of CostModel.h. Waking the threads costs about 3000.
static constexpr double kTaskCost = 4096;
static constexpr double kSerialCost = 7168;

/// Enough independent accumulators to hide the latency of an addition.
static constexpr unsigned kReductionUnroll = 4;

/// A loop is unrolled as far as its step stays within this cost. A long formula
/// waits on latency and gains more, up to a bound on the time to compile it.
static constexpr double kMaxStepCost = 32;
static constexpr double kMaxLongStepCost = 1024;
/// The cost for each vector moved from which a formula counts as long.
static constexpr double kLongFormulaCost = 7;
/// The same for a short loop within a step, which unrolls whole or not at all.
static constexpr double kMaxCopiedCost = 160;

/// A kernel that moves more would flush a typical last-level cache anyway.
static constexpr double kStreamedBytes = 32 << 20;
/// What a batch of split rows may move, to stay in that cache between sweeps.
static constexpr double kBatchBytes = 8 << 20;

/// Split columns go along a few rows at a time, in runs of this length.
static constexpr int64_t kSplitColumnRows = 4;
static constexpr int64_t kSplitColumnBits = int64_t{2048} * 8;

/// Small panels let loads, arithmetic and stores overlap, but a transpose needs
/// long runs on both of its sides.
static constexpr double kPanelBytes = 8 << 10;
static constexpr double kTransposedBytes = 64 << 10;
static constexpr double kTransposedRunBytes = 512;

/// With this many rows, threads have no need to share one.
static constexpr double kEnoughRows = 64;

static int64_t floorToPowerOf2(double number) {
  return static_cast<int64_t>(
      llvm::bit_floor(static_cast<uint64_t>(std::clamp(number, 1.0, 0x1p30))));
}

namespace {

/// A `ScheduleAttr` that is still being filled in.
struct Schedule {
  ScheduleKind kind = ScheduleKind::Loop;
  SmallVector<LoopDims> loops;
  unsigned lanes = 1;
  unsigned unroll = 1;
  unsigned copies = 1;
  std::optional<int64_t> tile, block, taskSize;
  int64_t serialSize = 0;
  std::optional<int64_t> streamSize, batchSize;
  SmallVector<int64_t> staged;
  bool prefetch = false;
  std::optional<int64_t> maxRow;

  int64_t getWidth() const { return int64_t{lanes} * unroll; }

  Attribute toAttribute(Builder builder) const {
    return ScheduleAttr::get(
        builder.getContext(), kind, encodeLoops(builder.getContext(), loops),
        lanes, unroll, copies, tile, block, taskSize, serialSize, streamSize,
        batchSize,
        staged.empty() ? ArrayAttr() : builder.getI64ArrayAttr(staged),
        prefetch, maxRow);
  }
};

/// Works out the sizes that go with one mapping.
class Scheduler {
public:
  Scheduler(const KernelGraph &graph, TargetAttr target,
            const Mappings &mappings, Mapping mapping)
      : graph(graph), target(target), mapping(std::move(mapping)),
        loops(mappings.orderLoops(this->mapping)) {}

  /// A schedule in which a task does whole rows, with the `maxRow` up to which
  /// that is best.
  Schedule keepRowsWhole(bool mayStage) const;
  /// One in which tasks share rows, if their partial results fit.
  std::optional<Schedule> splitRows() const;

private:
  Schedule start() const;
  unsigned chooseUnroll() const;
  unsigned chooseCopies(unsigned unroll) const;
  void sizePanels(Schedule &schedule) const;
  void allowStreaming(Schedule &schedule) const;
  void stage(Schedule &schedule) const;
  std::optional<int64_t> getLongestWholeRow() const;

  bool hasLongFormula() const {
    double vectorsPerPoint = pointBytes * 8 / target.getVectorBits();
    return pointCost >= kLongFormulaCost * vectorsPerPoint;
  }

  /// The loops that run within a step of the vector loop.
  ArrayRef<unsigned> getInnerDims() const {
    if (mapping.kind == ScheduleKind::Column)
      return graph.getRowDims();
    return mapping.kind == ScheduleKind::Channel ? ArrayRef(mapping.crossLoop)
                                                 : ArrayRef<unsigned>();
  }

  const KernelGraph &graph;
  TargetAttr target;
  Mapping mapping;
  SmallVector<LoopDims> loops;
  double pointCost = getPointCost(graph, mapping);
  double pointBytes = getPointBytes(graph);
  std::optional<int64_t> length =
      getConstant(graph.getSize(mapping.vectorLoop));
  std::optional<int64_t> points = getConstant(graph.getNumPoints());
};

} // namespace

/// Whether an array is read at several places.
static bool isStencil(const KernelGraph &graph) {
  llvm::SmallDenseSet<unsigned> seen;
  return llvm::any_of(graph.getNodes(), [&](const KernelNode &node) {
    return node.kind == KernelNode::Load && !seen.insert(node.buffer).second;
  });
}

unsigned Scheduler::chooseUnroll() const {
  bool accumulates = !graph.getRowDims().empty() && mapping.crossLoop.empty() &&
                     estimateSize(graph, graph.getRowDims()) > kMaxChannels;
  // A step that a concat's seam crosses is slow, so it must be one of many.
  bool hasSeams = llvm::any_of(graph.getNodes(), [&](const KernelNode &node) {
    return node.kind == KernelNode::Choose &&
           (node.access.getDims() & getDimMask(mapping.vectorLoop)) != 0;
  });
  int64_t minSteps = hasSeams ? 16 : 1;
  // A short loop within a step gives independent work already.
  double maxCost = hasLongFormula() ? kMaxLongStepCost : kMaxStepCost;
  if (!getInnerDims().empty())
    maxCost = kMaxCopiedCost / estimateSize(graph, getInnerDims());
  // A tail's vectors are masked and not unrolled, so they should be few.
  auto hasShortTail = [&](int64_t width) {
    int64_t rest = length.value_or(0) % width;
    return rest <= mapping.lanes || rest * 8 <= length;
  };
  unsigned unroll = kReductionUnroll;
  for (; unroll > 1; unroll /= 2) {
    int64_t width = int64_t{mapping.lanes} * unroll;
    if ((accumulates || pointCost * static_cast<double>(width) <= maxCost) &&
        (!length || (width * minSteps <= *length && hasShortTail(width))))
      break;
  }
  return unroll;
}

unsigned Scheduler::chooseCopies(unsigned unroll) const {
  double trips = estimateSize(graph, getInnerDims());
  bool fits = trips <= kMaxChannels &&
              pointCost * mapping.lanes * unroll * trips <= kMaxCopiedCost;
  return fits ? static_cast<unsigned>(trips) : 1;
}

void Scheduler::sizePanels(Schedule &schedule) const {
  schedule.block = mapping.block;
  if (mapping.panels.empty())
    return;
  bool isTile = mapping.kind == ScheduleKind::Tile;
  auto bytes = static_cast<double>(graph.getStagedBytes(mapping.panels));
  double elements = (isTile ? kTransposedBytes : kPanelBytes) / bytes;
  int64_t block = mapping.block;
  if (isTile)
    block = std::max(block,
                     floorToPowerOf2(std::min(
                         {kTransposedRunBytes / bytes,
                          elements / static_cast<double>(schedule.getWidth()),
                          2 * estimateSize(graph, mapping.crossLoop) - 1})));
  schedule.block = block;
  schedule.tile =
      std::max(schedule.getWidth(), floorToPowerOf2(elements) / block);
}

void Scheduler::allowStreaming(Schedule &schedule) const {
  bool writesEachPoint =
      llvm::any_of(graph.getNodes(), [&](const KernelNode &node) {
        return node.kind == KernelNode::Store &&
               (graph.getRowDims().empty() || graph.variesWithinRow(node));
      });
  auto size = static_cast<int64_t>(kStreamedBytes / pointBytes);
  if (writesEachPoint && (!points || *points > size))
    schedule.streamSize = size;
}

Schedule Scheduler::start() const {
  Schedule schedule{mapping.kind, loops, mapping.lanes, chooseUnroll()};
  auto serialSize = static_cast<int64_t>(kSerialCost / pointCost);
  if (!points || *points > serialSize)
    schedule.taskSize = floorToPowerOf2(kTaskCost / pointCost);
  if (!points)
    schedule.serialSize = serialSize;
  // The hardware prefetches well for a plain loop that only waits on memory.
  bool isLarge = !points || static_cast<double>(*points) * pointBytes >
                                2.0 * target.getCacheBytes();
  schedule.prefetch = isLarge && (mapping.kind != ScheduleKind::Loop ||
                                  hasLongFormula() || isStencil(graph));
  return schedule;
}

/// Staged rows live on the stack, and are of use only while in the cache.
void Scheduler::stage(Schedule &schedule) const {
  DenseSet<Operation *> ops = chooseStagedOps(graph, mapping);
  int64_t bytes = 0;
  for (Operation *op : ops)
    bytes += graph.getStagedBytes(graph.getStagedNodes(op));
  if (mapping.kind == ScheduleKind::Column)
    bytes *= schedule.getWidth();
  int64_t room = std::min<int64_t>(target.getCacheBytes() / 4, kMaxStackBytes);
  if (bytes == 0 || bytes > room)
    return;
  schedule.maxRow = std::min(room / bytes, schedule.maxRow.value_or(room));
  for (auto [position, op] : llvm::enumerate(*graph.getFusion().getBody())) {
    if (ops.contains(&op))
      schedule.staged.push_back(static_cast<int64_t>(position));
  }
}

std::optional<int64_t> Scheduler::getLongestWholeRow() const {
  if (graph.getSweeps().empty())
    return std::nullopt;
  if (!mapping.crossLoop.empty())
    return mapping.block;
  double rows = estimateSize(graph, graph.getParallelDims());
  auto sweeps = static_cast<double>(graph.getSweeps().size());
  // Each sweep of a split row wakes the threads.
  double serial = sweeps * kSerialCost / pointCost;
  if (mapping.kind == ScheduleKind::Row) {
    if (getConstant(graph.getSize(graph.getParallelDims())) &&
        rows >= kEnoughRows)
      return std::nullopt;
    return std::llround(std::max(serial * std::min(rows, 8.0), 1.0));
  }

  // A step goes down all its rows, each a run of memory of its own, unless they
  // lie so close together that the cache holds them for the next step.
  double columns = estimateSize(graph, mapping.vectorLoop);
  double close = target.getCacheBytes() / (4 * pointBytes * columns);
  if (rows / columns < 4)
    close = std::min(close, serial / columns);
  return std::llround(std::max(kMaxRuns * sweeps, close));
}

Schedule Scheduler::keepRowsWhole(bool mayStage) const {
  Schedule schedule = start();
  schedule.copies = chooseCopies(schedule.unroll);
  if (!mapping.crossLoop.empty())
    sizePanels(schedule);
  if (graph.getParallelDims().empty()) {
    schedule.taskSize = std::nullopt;
    schedule.serialSize = 0;
  }
  // A step down plain columns writes only part of a line in each row.
  if (mapping.kind != ScheduleKind::Column || !mapping.crossLoop.empty())
    allowStreaming(schedule);
  schedule.maxRow = getLongestWholeRow();
  if (mayStage)
    stage(schedule);
  return schedule;
}

std::optional<Schedule> Scheduler::splitRows() const {
  Schedule schedule = start();
  allowStreaming(schedule);
  schedule.batchSize = floorToPowerOf2(
      graph.getSweeps().size() > 1 ? kBatchBytes / pointBytes : 0x1p30);
  int64_t slots = graph.getNumSplitSlots();
  if (mapping.kind == ScheduleKind::Column) {
    schedule.block = kSplitColumnRows;
    // Leaves room for several chunks.
    schedule.tile =
        std::min(kSplitColumnBits * mapping.lanes / target.getVectorBits(),
                 floorToPowerOf2(static_cast<double>(slots) / 8));
    if (schedule.tile < schedule.getWidth())
      return std::nullopt;
  }
  return slots > 0 ? std::optional(schedule) : std::nullopt;
}

/// Variants for ever longer rows, of which those of a known length need one.
static SmallVector<Schedule, 1> chooseSchedules(const KernelGraph &graph,
                                                TargetAttr target) {
  SmallVector<LoopDims> parallelLoops =
      formLoops(graph, graph.getParallelDims());
  SmallVector<LoopDims> rowLoops = formLoops(graph, graph.getRowDims());
  if (parallelLoops.empty() && rowLoops.empty())
    return {Schedule()};
  Mappings mappings(graph, target, parallelLoops, rowLoops);
  Mapping cheapest = mappings.getCheapest();
  Scheduler scheduler(graph, target, mappings, cheapest);

  Schedule best = scheduler.keepRowsWhole(/*mayStage=*/true);
  std::optional<int64_t> row = getConstant(graph.getSize(graph.getRowDims()));
  if (!best.maxRow || (row && row <= best.maxRow))
    return {best};

  Schedule longest = scheduler.keepRowsWhole(/*mayStage=*/false);
  if (longest.maxRow && (!row || row > longest.maxRow) &&
      cheapest.crossLoop.empty())
    longest = scheduler.splitRows().value_or(longest);

  SmallVector<Schedule, 1> variants;
  if (!row && cheapest.kind == ScheduleKind::Row) {
    if (std::optional<Mapping> across = mappings.getForShortRows())
      variants.push_back(Scheduler(graph, target, mappings, *across)
                             .keepRowsWhole(/*mayStage=*/true));
  }
  // Splitting a lone row costs little even where it is short.
  if (!row && (!parallelLoops.empty() || !best.staged.empty()))
    variants.push_back(best);
  variants.push_back(longest);
  return variants;
}

namespace {
struct ChooseSchedules : mgb::impl::ChooseSchedulesPassBase<ChooseSchedules> {
  void runOnOperation() final {
    TargetAttr target = getOrSetTarget(getOperation());
    Builder builder(&getContext());
    auto choose = [&](const KernelGraph &graph) {
      SmallVector<Schedule, 1> variants = chooseSchedules(graph, target);
      variants.back().maxRow = std::nullopt;
      return builder.getArrayAttr(
          llvm::map_to_vector(variants, [&](const Schedule &schedule) {
            return schedule.toAttribute(builder);
          }));
    };
    for (ArrayRef<FusionOp> equal : findEqualFusions(getOperation())) {
      if (FusionOp(equal.front()).getSchedules())
        continue;
      FailureOr<KernelGraph> graph = KernelGraph::build(equal.front());
      if (failed(graph)) {
        signalPassFailure();
        continue;
      }
      ArrayAttr schedules = choose(*graph);
      for (FusionOp fusion : equal)
        fusion.setSchedulesAttr(schedules);
    }
  }
};
} // namespace
