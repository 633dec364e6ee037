//===- Staging.cpp - What to keep between the sweeps of a row -------------===//

#include "Staging.h"

#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::mgb;

/// Computing a row again must cost this much for keeping it to pay.
static constexpr double kMinStagedCost = 5;

/// Drops from `staged` what is cheap to compute from the rest of it, and gives
/// the cost of computing each node for one step of a sweep.
static SmallVector<double> getCosts(const KernelGraph &graph,
                                    const Mapping &mapping,
                                    DenseSet<Operation *> &staged) {
  ArrayRef<KernelNode> nodes = graph.getNodes();
  SmallVector<double> costs(nodes.size());
  for (auto [id, node] : llvm::enumerate(nodes)) {
    if (!graph.variesWithinRow(node))
      continue;
    // Unlike a staged row, an array is seldom aligned to the cache's lines.
    costs[id] =
        getNodeCost(graph, id, mapping) + (node.accessesMemory() ? 1 : 0);
    for (NodeId operand :
         llvm::SmallDenseSet<NodeId, 2>(llvm::from_range, node.operands))
      costs[id] += costs[operand];
    if (!staged.contains(node.op))
      continue;
    if (costs[id] < kMinStagedCost)
      staged.erase(node.op);
    else
      costs[id] = 1;
  }
  return costs;
}

DenseSet<Operation *> mgb::chooseStagedOps(const KernelGraph &graph,
                                           const Mapping &mapping) {
  ArrayRef<KernelNode> nodes = graph.getNodes();
  DenseSet<Operation *> staged;
  SmallVector<double> costs = getCosts(graph, mapping, staged);

  SmallVector<uint64_t> sweeps(nodes.size());
  for (auto [sweep, roots] : llvm::enumerate(graph.getSweeps())) {
    for (NodeId root : roots)
      sweeps[nodes[root].operands.front()] |= uint64_t{1} << sweep;
  }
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
  getCosts(graph, mapping, staged);
  return staged;
}
