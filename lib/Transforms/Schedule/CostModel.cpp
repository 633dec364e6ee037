//===- CostModel.cpp - Rough costs of a kernel on a CPU -------------------===//

#include "CostModel.h"

using namespace mlir;
using namespace mlir::mgb;

/// Starting an inner loop, and combining the lanes of an accumulator.
static constexpr double kLoopCost = 10;
static constexpr double kLaneFoldCost = 12;

/// An integer division for each lane of an index.
static constexpr double kDivisionCost = 4;

/// A vector of a run of memory that the prefetchers have lost.
static constexpr double kLostRunCost = 4;

/// Each channel of an array is one more run of memory to keep open. The cost is
/// for one vector.
static double getRunsCost(const KernelGraph &graph, const Mapping &mapping) {
  double channels = estimateSize(graph, mapping.crossLoop);
  auto accesses = static_cast<double>(
      llvm::count_if(graph.getNodes(), [&](const KernelNode &node) {
        return node.accessesMemory() &&
               graph.getStep(node, mapping.vectorLoop.back()) != 0 &&
               graph.getStep(node, mapping.crossLoop.back()) != 0;
      }));
  return channels / 4 +
         (channels * accesses > kMaxRuns ? kLostRunCost * accesses : 0);
}

/// The cost of taking one vector through a panel.
static double getPanelCost(const KernelGraph &graph, const KernelNode &node,
                           const Mapping &mapping) {
  double width = estimateSize(graph, mapping.crossLoop);
  double through = node.kind == KernelNode::Load ? 2 : 3;
  std::optional<int64_t> step = graph.getStep(node, mapping.vectorLoop.back());
  if (step && *step <= kMaxInterleavedChannels && *step == std::lround(width))
    return through + width;

  double rows = std::min<double>(mapping.lanes, kMaxTransposedSide);
  double side = std::min(rows, std::exp2(std::ceil(std::log2(width))));
  double square = rows + side * std::log2(side);
  double length = estimateSize(graph, mapping.vectorLoop);
  double scalarShare = length < rows ? 1 : 0;
  return through +
         square * std::ceil(width / side) / width * mapping.lanes / rows +
         scalarShare * 3 * mapping.lanes;
}

double mgb::getNodeCost(const KernelGraph &graph, NodeId id,
                        const Mapping &mapping) {
  const KernelNode &node = graph.getNodes()[id];
  if (!node.accessesMemory())
    return node.op ? getElementCost(node.op) : 0;
  if (llvm::is_contained(mapping.panels, id))
    return getPanelCost(graph, node, mapping);

  std::optional<Polynomial> stride =
      graph.getStride(node, mapping.vectorLoop.back());
  if (!stride)
    return (node.isGathered() ? 2 : 2 + kDivisionCost) * mapping.lanes;
  std::optional<int64_t> step = stride->getConstant();
  if (step && *step >= -1 && *step <= 1)
    return *step < 0 ? 2 : 1;
  double perPart = node.kind == KernelNode::Load ? 2 : 3;
  if (step && std::abs(*step) <= kMaxShuffledStride)
    return 2 + perPart * std::abs(static_cast<double>(*step));
  return perPart * mapping.lanes;
}

double mgb::getPointCost(const KernelGraph &graph, const Mapping &mapping) {
  // The loops that run for each row, or within a step of the vector loop.
  ArrayRef<unsigned> innerDims = mapping.kind == ScheduleKind::Channel
                                     ? mapping.crossLoop
                                     : graph.getRowDims();
  double length = estimateSize(graph, mapping.vectorLoop);
  double inner = estimateSize(graph, innerDims);
  double vectorsPerPoint = std::ceil(length / mapping.lanes) / length;
  bool isAlongRow = mapping.kind == ScheduleKind::Row;
  // How often, for each point, the code around the vector loop runs.
  double outside = isAlongRow ? 1 / inner : 1 / (length * inner);

  double cost = isAlongRow ? kLoopCost / length : kLoopCost * outside;
  if (mapping.kind == ScheduleKind::Channel && mapping.panels.empty())
    cost += getRunsCost(graph, mapping) * vectorsPerPoint;
  for (auto [id, node] : llvm::enumerate(graph.getNodes())) {
    double once = getNodeCost(graph, id, mapping);
    if (node.kind == KernelNode::Reduce)
      cost += once * vectorsPerPoint + (isAlongRow ? kLaneFoldCost / inner : 0);
    else if ((node.dims & getDimMask(innerDims)) != 0)
      cost += once * vectorsPerPoint;
    else if ((node.dims & getDimMask(mapping.vectorLoop)) != 0)
      cost += once * vectorsPerPoint / inner;
    else if (node.dims != 0)
      cost += once * outside;
  }
  return cost;
}

double mgb::getPointBytes(const KernelGraph &graph) {
  double points = std::max(estimate(Polynomial(graph.getNumPoints())), 1.0);
  llvm::SmallDenseSet<unsigned> seen;
  double bytes = 0;
  for (const KernelNode &node : graph.getNodes()) {
    if (!node.accessesMemory() || !seen.insert(node.buffer).second)
      continue;
    AffineExpr size =
        multiply(graph.getOperandExtents(node.buffer), node.loc.getContext());
    // A small part of a large array is still a small part.
    double share = std::min<double>(estimate(Polynomial(size)) / points,
                                    node.isGathered() ? 1 : kMaxShuffledStride);
    bytes += share * static_cast<double>(node.getBytes());
  }
  return std::max(bytes, 1.0);
}
