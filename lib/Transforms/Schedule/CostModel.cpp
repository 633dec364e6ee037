//===- CostModel.cpp - Rough costs of a kernel on a CPU -------------------===//

#include "CostModel.h"

using namespace mlir;
using namespace mlir::mgb;

/// Starting an inner loop, and combining the lanes of an accumulator.
static constexpr double kLoopCost = 10;
static constexpr double kLaneFoldCost = 12;

/// An integer division for each lane of an index.
static constexpr double kDivisionCost = 4;

double mgb::getNodeCost(const KernelGraph &graph, const KernelNode &node,
                        unsigned dim, unsigned lanes) {
  if (!node.accessesMemory())
    return node.op ? getElementCost(node.op) : 0;

  std::optional<Polynomial> stride = graph.getAddress(node).getStride(dim);
  if (!stride)
    return (2 + kDivisionCost) * lanes;
  std::optional<int64_t> step = stride->getConstant();
  if (step && *step >= -1 && *step <= 1)
    return *step < 0 ? 2 : 1;
  if (step && *step > 1 && *step <= kMaxShuffledStride &&
      node.kind == KernelNode::Load)
    return 2.0 * static_cast<double>(*step);
  return (node.kind == KernelNode::Load ? 2.0 : 3.0) * lanes;
}

double mgb::getPointCost(const KernelGraph &graph, const LoopDims &loop,
                         unsigned lanes) {
  auto estimateSize = [&](ArrayRef<unsigned> dims) {
    return std::max(estimate(Polynomial(graph.getSize(dims))), 1.0);
  };
  double length = estimateSize(loop);
  double row = estimateSize(graph.getRowDims());
  double vectorsPerPoint = std::ceil(length / lanes) / length;
  bool isAlongRow = llvm::is_contained(graph.getRowDims(), loop.back());
  // How often, for each point, the code around the vector loop runs.
  double outside = isAlongRow ? 1 / row : 1 / (length * row);

  double cost = isAlongRow ? kLoopCost / length : kLoopCost * outside;
  for (const KernelNode &node : graph.getNodes()) {
    double once = getNodeCost(graph, node, loop.back(), lanes);
    if (node.kind == KernelNode::Reduce)
      cost += once * vectorsPerPoint + (isAlongRow ? kLaneFoldCost / row : 0);
    else if (graph.variesWithinRow(node))
      cost += once * vectorsPerPoint;
    else if ((node.dims & getDimMask(loop)) != 0)
      cost += once * vectorsPerPoint / row;
    else if (node.dims != 0)
      cost += once * outside;
  }
  return cost;
}

double mgb::getReach(const KernelGraph &graph, const LoopDims &loop) {
  double reach = 0;
  for (const KernelNode &node : graph.getNodes()) {
    if (!node.accessesMemory())
      continue;
    if (auto stride = graph.getAddress(node).getStride(loop.back()))
      reach += std::log2(1 + estimate(*stride));
  }
  return reach;
}
