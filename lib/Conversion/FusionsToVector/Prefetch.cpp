//===- Prefetch.cpp - Fetching what later steps will read -----------------===//
//
// A core keeps few loads in flight by itself, and none while it sweeps a row or
// a panel again from the cache.
//
//===----------------------------------------------------------------------===//

#include "VectorEmitter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mgb;

/// About what a core can read in the time that memory takes to answer.
static constexpr int64_t kDistanceBytes = 2048;

/// Plain columns read many runs of memory at once, each at a fraction of that
/// pace.
static constexpr int64_t kColumnSteps = 2;

static void emitPrefetch(ImplicitLocOpBuilder &builder, Value buffer,
                         Value address, bool isWrite) {
  memref::PrefetchOp::create(builder, buffer, address, isWrite,
                             /*localityHint=*/3,
                             /*isDataCache=*/true);
}

void VectorEmitter::prefetchAhead(const KernelNode &node) {
  Polynomial address = graph.getAddress(node);
  std::optional<int64_t> stride = graph.getStep(node, getVectorDim());
  if (!stride || std::abs(*stride) > kMaxShuffledStride)
    return;
  auto getStride = [&](unsigned dim) {
    return address.getStride(dim).value_or(0);
  };
  int64_t distance = kDistanceBytes / node.getBytes();
  int64_t elements = step.lanes * std::abs(*stride);
  int64_t sign = *stride < 0 ? -1 : 1;

  Polynomial ahead = sign * distance;
  if (plan.is(ScheduleKind::Tile)) {
    ahead = *stride * plan.schedule.getTile().value_or(0);
  } else if (plan.is(ScheduleKind::Column) && plan.isSplit()) {
    const Loop &rows = rowLoops.front();
    int64_t block = plan.schedule.getBlock().value_or(1);
    Polynomial pitch = getStride(rows.dim);
    if (estimate(pitch * block) >= static_cast<double>(distance))
      ahead = pitch * block;
    // The hardware runs further ahead of lines that are asked for in order.
    if (*stride == 1 && rowLoops.size() == 1 &&
        isConstantIntValue(work.numTiles, 1) &&
        pitch == Polynomial(graph.getSize(plan.vectorLoop))) {
      Polynomial row(getDim(rows.dim) - rows.begin);
      ahead = ahead + row * (step.lanes - pitch) +
              Polynomial(getDim(getVectorDim())) * (block - 1);
    }
  } else if (plan.is(ScheduleKind::Column)) {
    ahead = *stride * plan.getWidth() * kColumnSteps;
  } else if (!plan.isSplit() && graph.getSweeps().size() > 1 &&
             !plan.itemLoops.empty()) {
    if (estimateSize(graph, graph.getRowDims()) >=
        static_cast<double>(distance))
      ahead = getStride(plan.itemLoops.back().back());
  } else if (rowLoops.size() > 1 && length && *length < distance) {
    ahead = getStride(rowLoops.end()[-2].dim) *
            (distance / std::max<int64_t>(*length, 1));
  }
  Value first = emitScalar(address + ahead);
  for (int64_t offset = 0; offset < elements;
       offset += kCacheLineBytes / node.getBytes())
    emitPrefetch(builder, buffers[node.buffer],
                 index.add(first, index.constant(sign * offset)),
                 node.kind == KernelNode::Store);
}

/// The steps of a tile fetch the next one between them, in the array's order.
void VectorEmitter::prefetchNextPanel(const KernelNode &node) {
  int64_t block = plan.schedule.getBlock().value_or(1);
  int64_t tile = plan.schedule.getTile().value_or(0);
  int64_t width = std::min(
      block, getConstant(graph.getSize(plan.crossLoop)).value_or(block));
  AffineExpr along = getDim(item.tile.dim) - item.tile.begin;
  AffineExpr across = getDim(item.block.dim) - item.block.begin;
  Polynomial address = graph.getAddress(node);
  Polynomial stride = address.getStride(item.tile.dim).value_or(0);
  Polynomial origin =
      address + stride * Polynomial(tile - along) - Polynomial(across);
  AffineExpr first = plan.is(ScheduleKind::Tile)
                         ? across * tile + along
                         : along * width + across * step.lanes;
  for (int64_t offset = 0; offset < step.lanes;
       offset += kCacheLineBytes / node.getBytes()) {
    AffineExpr element = first + offset;
    Polynomial place = origin + stride * Polynomial(element.floorDiv(width)) +
                       Polynomial(element % width);
    emitPrefetch(builder, buffers[node.buffer], emitScalar(place),
                 node.kind == KernelNode::Store);
  }
}

void VectorEmitter::prefetch() {
  // A row's second sweep is the first that leaves memory idle.
  bool rereads = !plan.isSplit() && graph.getSweeps().size() > 1;
  if (!plan.schedule.getPrefetch() || (rereads && currentSweep != 1))
    return;

  // Of a stencil's loads, the last in memory meets each element first.
  llvm::SmallMapVector<unsigned, NodeId, 4> leaders;
  ArrayRef<KernelNode> nodes = graph.getNodes();
  auto isAfter = [&](const KernelNode &node, const KernelNode &other) {
    Polynomial distance = graph.getAddress(node) - graph.getAddress(other);
    return distance != 0 && distance.getTerms().back().coefficient > 0;
  };
  for (auto [id, node] : llvm::enumerate(nodes)) {
    // A broadcast operand stays in the cache.
    if (!node.accessesMemory() || node.isGathered() ||
        std::cmp_less(llvm::popcount(node.dims), graph.getExtents().size()))
      continue;
    NodeId &leader = leaders.try_emplace(node.buffer, id).first->second;
    if (isAfter(node, nodes[leader]))
      leader = id;
  }

  for (NodeId id : llvm::make_second_range(leaders)) {
    // Stores of whole lines need not read them, but those from squares are
    // short.
    bool isLoad = nodes[id].kind == KernelNode::Load;
    if (!llvm::is_contained(plan.panels, id)) {
      if (isLoad)
        prefetchAhead(nodes[id]);
    } else if (isLoad || plan.schedule.getBlock() > kMaxInterleavedChannels) {
      prefetchNextPanel(nodes[id]);
    }
  }
}
