//===- ChooseGpuSchedules.cpp - Decide how fusions run on a GPU -----------===//

#include "Mgb/Analysis/GpuAccess.h"
#include "Mgb/Dialect/LoopLists.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Transforms/Passes.h"
#include "llvm/ADT/bit.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_CHOOSEGPUSCHEDULESPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;
using Kind = GpuScheduleKind;

static constexpr int64_t kBlockThreads = 256;
/// Enough blocks, and threads, to fill the largest devices. No device's own
/// numbers enter, since they would decide the order of sums.
static constexpr int64_t kGridBlocks = 1024;
static constexpr int64_t kGridThreads = kGridBlocks * kBlockThreads;

/// What neighbouring threads should cover together: a cache line.
static constexpr int64_t kLineBytes = 128;
/// The least that memory moves.
static constexpr int64_t kSectorBytes = 32;
/// What each thread should have in flight to hide the latency of memory.
static constexpr int64_t kBytesInFlight = 32;

/// The registers for a thread's elements: as a rule, and at most.
static constexpr int64_t kUsualRegisters = 16;
static constexpr int64_t kMaxRegisters = 64;
/// A larger block leaves each thread only 64 registers in all.
static constexpr int64_t kRoomyThreads = 512;
/// The most code for the elements of one step, in instructions.
static constexpr int64_t kMaxThreadCost = 2048;

/// A row of fewer steps is done before a second kernel would have started.
static constexpr int64_t kMinSplitSteps = 8;

namespace {

/// A schedule in the making.
struct Choice {
  int64_t threads = kBlockThreads;
  int64_t team = kBlockThreads;
  int64_t unroll = 1;
  bool narrow = false;
  std::optional<int64_t> minRow, maxRow, blocks;
};

class GpuScheduler {
public:
  GpuScheduler(const KernelGraph &graph, TargetAttr device)
      : graph(graph), device(device) {}

  SmallVector<Attribute> choose();

private:
  void arrangeElementwise(SmallVector<LoopDims> loops);
  void arrangeRows(SmallVector<LoopDims> parallel, SmallVector<LoopDims> row);
  void chooseLanes();
  void addLoops();
  void addTransposes();
  void addRows();
  bool addKnownRow(Choice choice, int64_t pieces);
  void add(const Choice &choice, bool aligned);
  void addBothAlignments(const Choice &choice);

  int64_t countRegisters() const;
  int64_t getMaxUnroll(int64_t registers) const;
  int64_t getMaxExchangeThreads() const;
  std::optional<int64_t> countPieces(ArrayRef<LoopDims> axis,
                                     int64_t lanes) const;
  int64_t limit(int64_t threads) const {
    return std::min<int64_t>(threads, device.getMaxThreads());
  }
  bool isDynamic() const { return !graph.getSymbols().empty(); }

  const KernelGraph &graph;
  TargetAttr device;
  Kind kind = Kind::Loop;
  SmallVector<LoopDims> x, y;
  int64_t lanes = 1;
  /// Of the widest element that is streamed.
  int64_t elementBytes = 1;
  SmallVector<Attribute> schedules;
};

} // namespace

static int64_t ceilToPowerOf2(int64_t value) {
  return static_cast<int64_t>(llvm::bit_ceil<uint64_t>(value));
}

static int64_t floorToPowerOf2(int64_t value) {
  return static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::max<int64_t>(value, 1)));
}

//===----------------------------------------------------------------------===//
// Measures
//===----------------------------------------------------------------------===//

/// The most registers that one element holds at once: what a sweep loads, and
/// what earlier sweeps leave for it or for later ones.
int64_t GpuScheduler::countRegisters() const {
  ArrayRef<KernelNode> nodes = graph.getNodes();
  SmallVector<uint64_t> sweeps = findSweepsOfNodes(graph);
  auto getFirst = [&](NodeId id) -> size_t {
    return sweeps[id] == 0 ? 0 : llvm::countr_zero(sweeps[id]);
  };
  SmallVector<size_t> last(nodes.size());
  for (auto [id, node] : llvm::enumerate(nodes)) {
    for (NodeId operand : node.operands)
      last[operand] = std::max(last[operand], getFirst(id));
  }

  SmallVector<int64_t> live(std::max<size_t>(graph.getSweeps().size(), 1), 0);
  for (auto [id, node] : llvm::enumerate(nodes)) {
    bool isLoaded = node.kind == KernelNode::Load && isStreamed(graph, node);
    if (!isLoaded && !graph.variesWithinRow(node))
      continue;
    for (size_t sweep = getFirst(id) + (isLoaded ? 0 : 1);
         sweep <= std::max(last[id], getFirst(id)); ++sweep)
      live[sweep] += node.getBytes() == 8 ? 2 : 1;
  }
  return std::max<int64_t>(*llvm::max_element(live), 1);
}

/// The most pieces whose elements fit in `registers`, and whose code is not too
/// long.
int64_t GpuScheduler::getMaxUnroll(int64_t registers) const {
  int64_t cost = 1;
  for (const KernelNode &node : graph.getNodes())
    cost += node.op && node.dims != 0 ? getElementCost(node.op) : 1;
  int64_t elements =
      std::min(registers / countRegisters(), kMaxThreadCost / cost);
  return std::max<int64_t>(elements / lanes, 1);
}

/// The largest block whose partial results fit in shared memory.
int64_t GpuScheduler::getMaxExchangeThreads() const {
  constexpr int64_t kPositionBytes = 8;
  int64_t most = 1;
  for (ArrayRef<NodeId> sweep : graph.getSweeps()) {
    int64_t bytes = 0;
    for (NodeId id : sweep) {
      if (auto op = dyn_cast_if_present<ReduceOp>(graph.getNodes()[id].op))
        bytes +=
            (op.givesPosition() ? kPositionBytes : 0) +
            (getElementTypeOrSelf(op.getInput()).getIntOrFloatBitWidth() > 32
                 ? 8
                 : 4);
    }
    most = std::max(most, bytes * (kind == Kind::Column ? lanes : 1));
  }
  return limit(floorToPowerOf2(device.getCacheBytes() / most));
}

/// How many pieces of `lanes` an axis has, if the types tell.
std::optional<int64_t> GpuScheduler::countPieces(ArrayRef<LoopDims> axis,
                                                 int64_t lanes) const {
  int64_t count = 1;
  for (const LoopDims &loop : axis) {
    std::optional<int64_t> extent = getConstant(graph.getSize(loop));
    if (!extent)
      return std::nullopt;
    count *= &loop == &axis.back() ? llvm::divideCeilSigned(*extent, lanes)
                                   : *extent;
  }
  return count;
}

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

/// Threads follow the stores. A load that runs across them makes a transpose,
/// unless they run so short a way that a warp reads along the load anyway.
void GpuScheduler::arrangeElementwise(SmallVector<LoopDims> loops) {
  constexpr int64_t kMinTileWidth = 16;
  x = std::move(loops);
  if (x.empty())
    return;
  LoopDims *stored = llvm::find_if(x, [&](const LoopDims &loop) {
    return isDenseAlong(graph, graph.getNodes().back(), loop);
  });
  if (stored != x.end())
    std::rotate(stored, stored + 1, x.end());
  if (countPieces(x.back(), 1).value_or(kMinTileWidth) < kMinTileWidth)
    return;

  auto countTiles = [&](const LoopDims &loop) {
    return llvm::count_if(graph.getNodes(), [&](const KernelNode &node) {
      return isStreamed(graph, node) && needsTile(graph, node, x.back(), loop);
    });
  };
  LoopDims *across =
      llvm::max_element(x, [&](const LoopDims &lhs, const LoopDims &rhs) {
        return countTiles(lhs) < countTiles(rhs);
      });
  if (countTiles(*across) == 0)
    return;
  kind = Kind::Transpose;
  y.push_back(*across);
  x.erase(across);
}

void GpuScheduler::arrangeRows(SmallVector<LoopDims> parallel,
                               SmallVector<LoopDims> row) {
  auto countDense = [&](const LoopDims &loop) {
    return llvm::count_if(graph.getNodes(), [&](const KernelNode &node) {
      return isStreamed(graph, node) && isDenseAlong(graph, node, loop);
    });
  };
  bool isColumn =
      !parallel.empty() && countDense(parallel.back()) > countDense(row.back());
  kind = isColumn ? Kind::Column : Kind::Row;
  x = isColumn ? parallel : row;
  y = isColumn ? row : parallel;
}

/// The widest access of the widest type, or as much of it as the layouts allow.
void GpuScheduler::chooseLanes() {
  constexpr int64_t kMaxCrosswiseLanes = 8;
  for (const KernelNode &node : graph.getNodes()) {
    if (isStreamed(graph, node))
      elementBytes = std::max<int64_t>(elementBytes, node.getBytes());
  }
  if (x.empty())
    return;

  SmallVector<LoopDims> loops = x;
  loops.append(y);
  auto helps = [&](const KernelNode &node) {
    return isStreamed(graph, node) &&
           findWideAccess(graph, node, loops, x.back(), lanes);
  };
  lanes = device.getVectorBits() / 8 / elementBytes;
  // Across rows, each lane has accumulators of its own.
  if (kind == Kind::Column || kind == Kind::Transpose)
    lanes = std::min(lanes, kMaxCrosswiseLanes);
  while (lanes > 1 && (llvm::none_of(graph.getNodes(), helps) ||
                       lanes * countRegisters() > 2 * kMaxRegisters ||
                       getMaxExchangeThreads() < limit(kBlockThreads / 2)))
    lanes /= 2;
}

//===----------------------------------------------------------------------===//
// Schedules
//===----------------------------------------------------------------------===//

void GpuScheduler::add(const Choice &choice, bool aligned) {
  MLIRContext *context = device.getContext();
  schedules.push_back(GpuScheduleAttr::get(
      context, kind, encodeLoops(context, x), encodeLoops(context, y),
      limit(choice.threads), limit(choice.team), lanes, choice.unroll, aligned,
      choice.narrow, choice.minRow, choice.maxRow, choice.blocks));
}

/// Both give each thread the same elements, so no sum depends on an address.
void GpuScheduler::addBothAlignments(const Choice &choice) {
  if (lanes > 1)
    add(choice, /*aligned=*/true);
  add(choice, /*aligned=*/false);
}

void GpuScheduler::addLoops() {
  constexpr int64_t kMaxUnroll = 4;
  int64_t loaded = 0;
  for (const KernelNode &node : graph.getNodes()) {
    if (node.kind == KernelNode::Load && isStreamed(graph, node))
      loaded += node.getBytes();
  }
  auto choose = [&](bool narrow) {
    int64_t unroll =
        std::min({kMaxUnroll, getMaxUnroll(kMaxRegisters),
                  llvm::divideCeilSigned(
                      kBytesInFlight, std::max(loaded, elementBytes) * lanes)});
    if (std::optional<int64_t> pieces = countPieces(x, lanes))
      unroll = std::min(unroll, *pieces / kGridThreads);
    return Choice{.unroll = floorToPowerOf2(unroll), .narrow = narrow};
  };
  // Unaligned, neighbouring threads should take neighbouring elements.
  if (lanes > 1 || (isDynamic() && x.size() > 1))
    add(choose(isDynamic()), /*aligned=*/lanes > 1);
  lanes = 1;
  add(choose(/*narrow=*/false), /*aligned=*/false);
}

void GpuScheduler::addTransposes() {
  constexpr int64_t kTileSide = 32;
  constexpr int64_t kMaxUntiled = 4;
  std::optional<int64_t> height = countPieces(y, 1);
  auto choose = [&](bool narrow) {
    // A thread reads a few neighbours itself, as the channels of a pixel.
    if (height && *height <= kMaxUntiled)
      return Choice{
          .team = 1, .unroll = std::max<int64_t>(*height, 1), .narrow = narrow};
    int64_t threads = limit(kBlockThreads / 2);
    int64_t side = std::max(kTileSide, lanes * 8);
    int64_t rows = std::min(side, ceilToPowerOf2(height.value_or(side)));
    int64_t team = std::clamp<int64_t>(threads * lanes / side, 2, rows);
    return Choice{.threads = threads,
                  .team = team,
                  .unroll = floorToPowerOf2(
                      std::min(rows / team, getMaxUnroll(kMaxRegisters))),
                  .narrow = narrow};
  };
  if (lanes > 1)
    add(choose(isDynamic()), /*aligned=*/true);
  lanes = 1;
  add(choose(/*narrow=*/false), /*aligned=*/false);
}

/// Keeps a row of that many `pieces` in registers, if it fits a team.
bool GpuScheduler::addKnownRow(Choice choice, int64_t pieces) {
  constexpr int64_t kMinTeam = 8;
  int64_t team = ceilToPowerOf2(
      llvm::divideCeilSigned(pieces, getMaxUnroll(kUsualRegisters)));
  // Neighbouring threads share a row, unless one alone wastes no part of it.
  if (kind == Kind::Row && pieces * lanes * elementBytes > kSectorBytes)
    team = std::max(team, std::min(ceilToPowerOf2(pieces), kMinTeam));
  choice.team = std::min(choice.team, team);
  choice.unroll = llvm::divideCeilSigned(pieces, choice.team);
  if (choice.unroll > getMaxUnroll(graph.getSweeps().size() > 1
                                       ? kMaxRegisters
                                       : kUsualRegisters))
    return false;
  addBothAlignments(choice);
  return true;
}

void GpuScheduler::addRows() {
  int64_t warp = device.getWarpSize();
  int64_t rowLanes = kind == Kind::Row ? lanes : 1;
  bool rereads = graph.getSweeps().size() > 1;
  Choice looped{.threads =
                    std::clamp(getMaxExchangeThreads(), warp, kBlockThreads),
                .unroll = floorToPowerOf2(getMaxUnroll(2 * kUsualRegisters))};
  looped.unroll = std::min<int64_t>(looped.unroll, rowLanes >= 4 ? 4 : 8);
  int64_t maxTeam = 0;
  if (kind == Kind::Row) {
    maxTeam = std::clamp(getMaxExchangeThreads(), warp, warp * warp);
  } else {
    int64_t across = std::min(kLineBytes / (lanes * elementBytes), warp);
    std::optional<int64_t> columns = countPieces(x, lanes);
    maxTeam = looped.threads /
              std::min(across, ceilToPowerOf2(columns.value_or(across)));
    if (columns && !rereads)
      maxTeam =
          std::min(maxTeam, floorToPowerOf2(kGridThreads / (*columns + 1)));
  }
  looped.team = std::min(maxTeam, looped.threads);

  Choice resident = looped;
  resident.team = std::min(maxTeam, kRoomyThreads);
  if (kind == Kind::Row)
    resident.threads = std::max(looped.threads / 2, warp);
  std::optional<int64_t> pieces =
      countPieces(kind == Kind::Row ? x : y, rowLanes);
  if (pieces > 0 && addKnownRow(resident, *pieces))
    return;

  auto addBucket = [&](int64_t team, int64_t unroll) {
    resident.team = team;
    resident.unroll = unroll;
    resident.narrow = true;
    resident.maxRow = team * unroll * rowLanes;
    addBothAlignments(resident);
  };
  // One array in and one out: unaligned, each takes registers for addresses.
  bool isLight = countRegisters() == 1 &&
                 llvm::count_if(graph.getNodes(), [&](const KernelNode &node) {
                   return node.accessesMemory() && graph.variesWithinRow(node);
                 }) <= 2;
  if (!pieces && kind == Kind::Row)
    addBucket(warp, 1);
  if (!pieces && rereads)
    addBucket(isLight ? maxTeam : std::min(maxTeam, kRoomyThreads),
              std::min(getMaxUnroll(2 * kUsualRegisters),
                       std::max<int64_t>(kUsualRegisters / lanes, 1)));

  // The fewer rows are under way, the more of each is still in the cache.
  if (rereads && kind == Kind::Row)
    looped.team = std::min(maxTeam, kRoomyThreads);
  Choice split = looped;
  split.blocks = kGridBlocks;
  split.minRow = kMinSplitSteps * split.team * split.unroll * rowLanes;
  std::optional<int64_t> rows =
      kind == Kind::Row ? countPieces(y, 1) : countPieces(x, lanes);
  int64_t maxRows = kGridBlocks / GpuScheduleAttr::kMinSplits *
                    std::max<int64_t>(split.threads / split.team, 1);
  if (rows.value_or(0) <= maxRows &&
      (!pieces || *pieces * rowLanes >= split.minRow))
    addBothAlignments(split);
  addBothAlignments(looped);
}

SmallVector<Attribute> GpuScheduler::choose() {
  SmallVector<LoopDims> parallel = formLoops(graph, graph.getParallelDims());
  if (graph.getRowDims().empty())
    arrangeElementwise(std::move(parallel));
  else
    arrangeRows(std::move(parallel), formLoops(graph, graph.getRowDims()));
  chooseLanes();
  if (kind == Kind::Loop)
    addLoops();
  else if (kind == Kind::Transpose)
    addTransposes();
  else
    addRows();
  return schedules;
}

namespace {
struct ChooseGpuSchedules
    : mgb::impl::ChooseGpuSchedulesPassBase<ChooseGpuSchedules> {
  void runOnOperation() final {
    TargetAttr device = getOrSetDevice(getOperation());
    getOperation().walk([&](FusionOp fusion) {
      if (fusion.getSchedules())
        return;
      FailureOr<KernelGraph> graph = KernelGraph::build(fusion);
      if (failed(graph))
        return signalPassFailure();
      fusion.setSchedulesAttr(
          ArrayAttr::get(&getContext(), GpuScheduler(*graph, device).choose()));
    });
  }
};
} // namespace
