//===- Mappings.cpp - Which loop holds a kernel's vectors -----------------===//

#include "Mappings.h"

#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::mgb;

/// The longest rows that are transposed whole.
static constexpr int64_t kMaxPanelRow = 64;

static unsigned getRegisterBits(const KernelGraph &graph,
                                const KernelNode &node) {
  if (node.kind == KernelNode::Reduce &&
      cast<ReduceOp>(node.op).givesPosition())
    return graph.getPositionBits();
  return isHalfFloat(node.elementType)
             ? 32
             : node.elementType.getIntOrFloatBitWidth();
}

/// One register of the widest type, or less if the loop is short.
unsigned Mappings::chooseLanes(const LoopDims &loop) const {
  unsigned bits = 8;
  for (const KernelNode &node : graph.getNodes()) {
    if ((node.dims & getDimMask(loop)) != 0 || node.kind == KernelNode::Reduce)
      bits = std::max(bits, getRegisterBits(graph, node));
  }
  uint64_t lanes = target.getVectorBits() / bits;
  if (std::optional<int64_t> length = getConstant(graph.getSize(loop)))
    lanes = std::min(lanes, llvm::bit_ceil<uint64_t>(*length));
  return lanes;
}

/// Nothing if even the smallest panels would not fit.
std::optional<Mapping> Mappings::cross(ScheduleKind kind,
                                       const LoopDims &vectorLoop,
                                       const LoopDims &crossLoop,
                                       int64_t block) const {
  Mapping mapping{kind, vectorLoop, chooseLanes(vectorLoop), crossLoop,
                  graph.getCrosswiseNodes(vectorLoop.back(), crossLoop)};
  mapping.block = static_cast<int64_t>(llvm::bit_ceil<uint64_t>(block));
  int64_t bytes =
      graph.getStagedBytes(mapping.panels) * mapping.block * mapping.lanes;
  if ((mapping.panels.empty() && kind != ScheduleKind::Channel) ||
      bytes > kMaxStackBytes / 8)
    return std::nullopt;
  return mapping;
}

Mapping Mappings::getCheapest() const {
  // The first of equals wins, so inner loops and plain kinds come first.
  SmallVector<Mapping> all;
  for (const LoopDims &loop : llvm::reverse(rowLoops))
    all.push_back({ScheduleKind::Row, loop, chooseLanes(loop)});
  ScheduleKind plain =
      rowLoops.empty() ? ScheduleKind::Loop : ScheduleKind::Column;
  for (const LoopDims &loop : llvm::reverse(parallelLoops))
    all.push_back({plain, loop, chooseLanes(loop)});

  auto getShortLength = [&](const LoopDims &loop, int64_t limit) {
    std::optional<int64_t> length = getConstant(graph.getSize(loop));
    return length && *length > 0 && *length <= limit ? length : std::nullopt;
  };
  auto add = [&](std::optional<Mapping> mapping) {
    if (mapping)
      all.push_back(std::move(*mapping));
  };
  for (const LoopDims &loop : llvm::reverse(parallelLoops)) {
    if (rowLoops.size() == 1) {
      if (auto length = getShortLength(rowLoops.front(), kMaxPanelRow))
        add(cross(plain, loop, rowLoops.front(), *length));
    }
    for (const LoopDims &other : parallelLoops) {
      if (!rowLoops.empty() || other == loop)
        continue;
      if (auto length = getShortLength(other, kMaxChannels))
        add(cross(ScheduleKind::Channel, loop, other, *length));
      else
        add(cross(ScheduleKind::Tile, loop, other, kMaxTransposedSide));
    }
  }

  auto costs = llvm::map_to_vector(all, [&](const Mapping &mapping) {
    return getPointCost(graph, mapping);
  });
  return all[llvm::min_element(costs) - costs.begin()];
}

std::optional<Mapping> Mappings::getForShortRows() const {
  if (parallelLoops.empty() || rowLoops.size() != 1 ||
      estimateSize(graph, parallelLoops.back()) < kMaxTransposedSide)
    return std::nullopt;
  return cross(
      ScheduleKind::Column, parallelLoops.back(), rowLoops.front(),
      std::min<int64_t>(chooseLanes(parallelLoops.back()), kMaxTransposedSide));
}

SmallVector<LoopDims> Mappings::orderLoops(const Mapping &mapping) const {
  SmallVector<LoopDims> parallel(parallelLoops);
  SmallVector<LoopDims> row(rowLoops);
  auto moveToEnd = [](SmallVector<LoopDims> &loops, const LoopDims &loop) {
    llvm::erase(loops, loop);
    loops.push_back(loop);
  };
  if (mapping.kind == ScheduleKind::Tile)
    moveToEnd(parallel, mapping.crossLoop);
  moveToEnd(mapping.kind == ScheduleKind::Row ? row : parallel,
            mapping.vectorLoop);
  if (mapping.kind == ScheduleKind::Channel)
    moveToEnd(parallel, mapping.crossLoop);
  parallel.append(row);
  return parallel;
}
