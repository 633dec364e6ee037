//===- Loops.cpp - From a kernel's dimensions to its loops ----------------===//

#include "Mgb/Analysis/Loops.h"

using namespace mlir;
using namespace mlir::mgb;

/// How far apart in memory the iterations of `loop` are.
static double getReach(const KernelGraph &graph, const LoopDims &loop) {
  double reach = 0;
  for (const KernelNode &node : graph.getNodes()) {
    if (!node.accessesMemory())
      continue;
    if (auto stride = graph.getStride(node, loop.back()))
      reach += std::log2(1 + estimate(*stride));
    else if (node.isGathered())
      reach += std::log2(1 + estimateSize(graph, loop));
  }
  return reach;
}

SmallVector<LoopDims> mgb::formLoops(const KernelGraph &graph,
                                     ArrayRef<unsigned> dims) {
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

double mgb::estimateSize(const KernelGraph &graph, ArrayRef<unsigned> dims) {
  return std::max(estimate(Polynomial(graph.getSize(dims))), 1.0);
}

InFlightDiagnostic mgb::emitScheduleError(const KernelGraph &graph) {
  return graph.getFusion().emitOpError("has a schedule that ");
}

LogicalResult mgb::verifyLoops(const KernelGraph &graph,
                               ArrayRef<LoopDims> loops) {
  SmallVector<unsigned> listed;
  for (const LoopDims &loop : loops)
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

  for (const LoopDims &loop : loops) {
    for (auto [outer, inner] : llvm::zip(loop, llvm::drop_begin(loop))) {
      if (!graph.canMerge(outer, inner))
        return emitScheduleError(graph)
               << "merges dimensions " << outer << " and " << inner
               << ", which the layouts do not allow";
    }
  }
  return success();
}
