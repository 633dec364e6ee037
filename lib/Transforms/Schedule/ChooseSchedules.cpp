//===- ChooseSchedules.cpp - Decide how fusions run on a CPU --------------===//

#include "CostModel.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Transforms/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/bit.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_CHOOSESCHEDULESPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

// In the units of CostModel.h. Waking the threads costs about 6000.
static constexpr double kTaskCost = 4096;
static constexpr double kSerialCost = 12288;

/// Enough independent accumulators to hide the latency of an addition.
static constexpr unsigned kReductionUnroll = 4;

/// A loop is unrolled as far as its step stays within this cost.
static constexpr double kMaxStepCost = 32;

/// Computing a row again must cost this much for keeping it to pay.
static constexpr double kMinStagedCost = 6;

namespace {

class Scheduler {
public:
  Scheduler(const KernelGraph &graph, TargetAttr target)
      : graph(graph), target(target), builder(target.getContext()) {}

  SmallVector<Attribute> choose();

private:
  SmallVector<LoopDims> formLoops(ArrayRef<unsigned> dims) const;
  unsigned chooseLanes(const LoopDims &loop) const;
  unsigned chooseUnroll(const LoopDims &loop, unsigned lanes,
                        double pointCost) const;
  DenseSet<Operation *> chooseStaged(unsigned dim, unsigned lanes) const;
  ArrayAttr getPositions(const DenseSet<Operation *> &ops);

  const KernelGraph &graph;
  TargetAttr target;
  Builder builder;
};

} // namespace

/// Merges as many of `dims` as the layouts allow, and orders the loops.
SmallVector<LoopDims> Scheduler::formLoops(ArrayRef<unsigned> dims) const {
  auto loops =
      llvm::map_to_vector(dims, [](unsigned dim) { return LoopDims{dim}; });
  for (LoopDims &outer : loops) {
    while (!outer.empty()) {
      LoopDims *inner = llvm::find_if(loops, [&](const LoopDims &loop) {
        return &loop != &outer && !loop.empty() &&
               graph.canMerge(outer.back(), loop.front());
      });
      if (inner == loops.end())
        break;
      outer.append(std::exchange(*inner, {}));
    }
  }
  llvm::erase(loops, LoopDims());
  llvm::sort(loops, [&](const LoopDims &lhs, const LoopDims &rhs) {
    return std::pair(-getReach(graph, lhs), lhs) <
           std::pair(-getReach(graph, rhs), rhs);
  });
  return loops;
}

/// One register of the widest type, or less if the loop is short.
unsigned Scheduler::chooseLanes(const LoopDims &loop) const {
  unsigned bits = 8;
  for (const KernelNode &node : graph.getNodes()) {
    if ((node.dims & getDimMask(loop)) != 0 || node.kind == KernelNode::Reduce)
      bits = std::max(bits, isHalfFloat(node.elementType)
                                ? 32
                                : node.elementType.getIntOrFloatBitWidth());
  }
  uint64_t lanes = target.getVectorBits() / bits;
  if (std::optional<int64_t> length = getConstant(graph.getSize(loop)))
    lanes = std::min(lanes, llvm::bit_ceil<uint64_t>(*length));
  return lanes;
}

unsigned Scheduler::chooseUnroll(const LoopDims &loop, unsigned lanes,
                                 double pointCost) const {
  unsigned unroll = kReductionUnroll;
  while (graph.getRowDims().empty() && unroll > 1 &&
         pointCost * lanes * unroll > kMaxStepCost)
    unroll /= 2;
  std::optional<int64_t> length = getConstant(graph.getSize(loop));
  while (length && unroll > 1 && int64_t{lanes} * unroll > *length)
    unroll /= 2;
  return unroll;
}

/// The last costly ops that more than one sweep needs.
DenseSet<Operation *> Scheduler::chooseStaged(unsigned dim,
                                              unsigned lanes) const {
  ArrayRef<KernelNode> nodes = graph.getNodes();
  SmallVector<double> costs(nodes.size());
  for (auto [id, node] : llvm::enumerate(nodes)) {
    if (!graph.variesWithinRow(node))
      continue;
    for (NodeId operand : node.operands)
      costs[id] = std::max(costs[id], costs[operand]);
    costs[id] += getNodeCost(graph, node, dim, lanes);
  }

  SmallVector<uint64_t> sweeps(nodes.size());
  for (auto [sweep, roots] : llvm::enumerate(graph.getSweeps())) {
    for (NodeId root : roots)
      sweeps[nodes[root].operands.front()] |= uint64_t{1} << sweep;
  }
  DenseSet<Operation *> staged;
  for (NodeId id : llvm::reverse(llvm::seq<NodeId>(nodes.size()))) {
    if (!graph.variesWithinRow(nodes[id]))
      continue;
    if (llvm::popcount(sweeps[id]) > 1 && costs[id] >= kMinStagedCost &&
        nodes[id].kind == KernelNode::Compute) {
      staged.insert(nodes[id].op);
      sweeps[id] &= -sweeps[id];
    }
    for (NodeId operand : nodes[id].operands)
      sweeps[operand] |= sweeps[id];
  }
  return staged;
}

ArrayAttr Scheduler::getPositions(const DenseSet<Operation *> &ops) {
  SmallVector<int64_t> positions;
  for (auto [position, op] : llvm::enumerate(*graph.getFusion().getBody())) {
    if (ops.contains(&op))
      positions.push_back(static_cast<int64_t>(position));
  }
  return builder.getI64ArrayAttr(positions);
}

SmallVector<Attribute> Scheduler::choose() {
  MLIRContext *context = builder.getContext();
  SmallVector<LoopDims> loops = formLoops(graph.getParallelDims());
  size_t numParallel = loops.size();
  loops.append(formLoops(graph.getRowDims()));
  if (loops.empty())
    return {ScheduleAttr::get(
        context, ScheduleKind::Loop, builder.getArrayAttr({}), /*lanes=*/1,
        /*unroll=*/1, /*copies=*/1, {}, {}, {}, 0, {}, {}, {}, false, {})};

  // The cheapest loop to vectorise goes innermost among its kind.
  auto getCost = [&](const LoopDims &loop) {
    return getPointCost(graph, loop, chooseLanes(loop));
  };
  LoopDims *best = &*llvm::min_element(
      llvm::reverse(loops), [&](const LoopDims &lhs, const LoopDims &rhs) {
        return getCost(lhs) < getCost(rhs);
      });
  LoopDims vectorLoop = *best;
  LoopDims *firstRowLoop = loops.begin() + numParallel;
  ScheduleKind kind = graph.getRowDims().empty() ? ScheduleKind::Loop
                      : best >= firstRowLoop     ? ScheduleKind::Row
                                                 : ScheduleKind::Column;
  std::rotate(best, best + 1,
              kind == ScheduleKind::Row ? loops.end() : firstRowLoop);
  ArrayAttr loopsAttr = builder.getArrayAttr(
      llvm::map_to_vector(loops, [&](const LoopDims &loop) -> Attribute {
        return builder.getI64ArrayAttr(llvm::to_vector_of<int64_t>(loop));
      }));

  double pointCost = getCost(vectorLoop);
  unsigned lanes = chooseLanes(vectorLoop);
  unsigned unroll = chooseUnroll(vectorLoop, lanes, pointCost);

  auto countPoints = [&](double cost) {
    return llvm::bit_ceil(static_cast<uint64_t>(cost / pointCost));
  };
  std::optional<int64_t> taskSize = countPoints(kTaskCost);
  auto serialSize = static_cast<int64_t>(kSerialCost / pointCost);
  std::optional<int64_t> points =
      getConstant(multiply(graph.getExtents(), context));
  if (numParallel == 0 || (points && *points <= serialSize))
    taskSize = std::nullopt;
  if (!taskSize || points)
    serialSize = 0;

  // While a row is swept again from the cache, memory has nothing else to do.
  bool prefetch = kind == ScheduleKind::Row && numParallel > 0 &&
                  graph.getSweeps().size() > 1;
  auto getSchedule = [&](ArrayAttr staged, std::optional<int64_t> maxRow) {
    return ScheduleAttr::get(context, kind, loopsAttr, lanes, unroll,
                             /*copies=*/1, {}, {}, taskSize, serialSize, {}, {},
                             staged, prefetch, maxRow);
  };

  DenseSet<Operation *> staged;
  if (kind == ScheduleKind::Row)
    staged = chooseStaged(vectorLoop.back(), lanes);
  if (staged.empty())
    return {getSchedule({}, {})};

  // Staged rows live on the stack, and are of use only while in the cache.
  int64_t bytes = 0;
  for (Operation *op : staged)
    bytes += graph.getStagedBytes(graph.getStagedNodes(op));
  int64_t maxRow =
      std::min<int64_t>(target.getCacheBytes() / 4, kMaxStagedBytes) / bytes;
  std::optional<int64_t> row = getConstant(graph.getSize(graph.getRowDims()));
  if (maxRow == 0 || (row && *row > maxRow))
    return {getSchedule({}, {})};
  if (row)
    return {getSchedule(getPositions(staged), {})};
  return {getSchedule(getPositions(staged), maxRow), getSchedule({}, {})};
}

namespace {
struct ChooseSchedules : mgb::impl::ChooseSchedulesPassBase<ChooseSchedules> {
  void runOnOperation() final {
    TargetAttr target = getOrSetTarget(getOperation());
    getOperation().walk([&](FusionOp fusion) {
      if (fusion.getSchedules())
        return;
      FailureOr<KernelGraph> graph = KernelGraph::build(fusion);
      if (failed(graph))
        return signalPassFailure();
      fusion.setSchedulesAttr(
          ArrayAttr::get(&getContext(), Scheduler(*graph, target).choose()));
    });
  }
};
} // namespace
