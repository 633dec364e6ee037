//===- GpuAccess.cpp - How a GPU kernel meets memory ----------------------===//

#include "Mgb/Analysis/GpuAccess.h"

using namespace mlir;
using namespace mlir::mgb;

bool mgb::isStreamed(const KernelGraph &graph, const KernelNode &node) {
  uint64_t all = llvm::maskTrailingOnes<uint64_t>(graph.getExtents().size());
  return node.accessesMemory() && node.dims == all;
}

bool mgb::isDenseAlong(const KernelGraph &graph, const KernelNode &node,
                       const LoopDims &loop) {
  std::optional<Polynomial> stride = graph.getStride(node, loop.back());
  return stride == Polynomial(1) || stride == Polynomial(-1);
}

bool mgb::needsTile(const KernelGraph &graph, const KernelNode &node,
                    const LoopDims &x, const LoopDims &y) {
  return node.kind == KernelNode::Load && !node.isGathered() &&
         node.access.guards.empty() && (node.dims & getDimMask(x)) != 0 &&
         !isDenseAlong(graph, node, x) && isDenseAlong(graph, node, y);
}

bool mgb::isFlat(const KernelGraph &graph, ArrayRef<LoopDims> loops) {
  return loops.size() == 1 && graph.getRowDims().empty();
}

std::optional<WideAccess> mgb::findWideAccess(const KernelGraph &graph,
                                              const KernelNode &node,
                                              ArrayRef<LoopDims> loops,
                                              const LoopDims &loop,
                                              unsigned width) {
  if (!node.accessesMemory() || width == 1)
    return std::nullopt;
  auto rulesOut = [&](const Polynomial &count) {
    return count.getConstant().value_or(0) % int64_t{width} != 0;
  };
  Polynomial address = graph.getAddress(node);
  if (graph.getStride(node, loop.back()) != Polynomial(1) ||
      (!isFlat(graph, loops) && rulesOut(Polynomial(graph.getSize(loop)))) ||
      (Access{{}, node.access.guards}.getDims() & getDimMask(loop)) != 0)
    return std::nullopt;

  MLIRContext *context = node.elementType.getContext();
  WideAccess access;
  // A lookup moves the access as a loop does.
  size_t numDims = graph.getAccessExtents(node).size();
  auto others =
      llvm::to_vector(llvm::seq<unsigned>(graph.getExtents().size(), numDims));
  for (const LoopDims &other : loops) {
    if (other != loop)
      others.push_back(other.back());
  }
  for (unsigned other : others) {
    std::optional<Polynomial> stride = address.getStride(other);
    if (!stride || rulesOut(*stride))
      return std::nullopt;
    if (!stride->getConstant())
      access.strides.push_back(stride->toExpr(context));
  }
  AffineExprs origin(numDims, getAffineConstantExpr(0, context));
  access.offset = normalize(address.toExpr(context).replaceDims(origin));
  if (rulesOut(Polynomial(access.offset)))
    return std::nullopt;
  return access;
}

SmallVector<uint64_t> mgb::findSweepsOfNodes(const KernelGraph &graph) {
  ArrayRef<KernelNode> nodes = graph.getNodes();
  SmallVector<uint64_t> sweeps(nodes.size());
  for (auto [sweep, roots] : llvm::enumerate(graph.getSweeps())) {
    for (NodeId root : roots)
      sweeps[root] = uint64_t{1} << sweep;
  }
  for (NodeId id : llvm::reverse(llvm::seq<NodeId>(nodes.size()))) {
    for (NodeId operand : nodes[id].operands) {
      if (graph.variesWithinRow(nodes[operand]))
        sweeps[operand] |= sweeps[id];
    }
  }
  return sweeps;
}
