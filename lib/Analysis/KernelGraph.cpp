//===- KernelGraph.cpp - A fusion, element by element ---------------------===//

#include "Mgb/Analysis/KernelGraph.h"

using namespace mlir;
using namespace mlir::mgb;

AffineExpr KernelGraph::getSize(ArrayRef<unsigned> dims) const {
  return multiply(
      llvm::map_to_vector(dims, [&](unsigned dim) { return extents[dim]; }),
      fusion->getContext());
}

AffineExpr KernelGraph::getPosition(ArrayRef<unsigned> dims) const {
  MLIRContext *context = fusion->getContext();
  AffineExprs index;
  AffineExprs bounds;
  for (unsigned dim : dims) {
    index.push_back(getAffineDimExpr(dim, context));
    bounds.push_back(extents[dim]);
  }
  return linearizeIndex(index, bounds, context);
}

SmallVector<NodeId> KernelGraph::getStagedNodes(Operation *op) const {
  SmallVector<NodeId> ids;
  for (auto [id, node] : llvm::enumerate(nodes)) {
    if (node.op == op && node.kind == KernelNode::Compute &&
        variesWithinRow(node))
      ids.push_back(id);
  }
  return ids;
}

int64_t KernelGraph::getStagedBytes(ArrayRef<NodeId> ids) const {
  int64_t bytes = 0;
  for (NodeId id : ids)
    bytes += llvm::divideCeil(nodes[id].elementType.getIntOrFloatBitWidth(), 8);
  return bytes;
}

Polynomial KernelGraph::getAddress(const KernelNode &node) const {
  ArrayRef<AffineExpr> layout = layouts[node.buffer];
  Polynomial address(layout.front());
  for (auto [coordinate, stride] :
       llvm::zip_equal(node.access.index, layout.drop_front()))
    address = address + Polynomial(coordinate) * Polynomial(stride);
  return address;
}

bool KernelGraph::canMerge(unsigned outer, unsigned inner) const {
  if (outer == inner ||
      llvm::is_contained(rowDims, outer) != llvm::is_contained(rowDims, inner))
    return false;
  auto continues = [&](const Polynomial &expr) {
    std::optional<Polynomial> innerStride = expr.getStride(inner);
    return innerStride &&
           expr.getStride(outer) == *innerStride * Polynomial(extents[inner]);
  };
  return llvm::all_of(nodes, [&](const KernelNode &node) {
    if (node.kind == KernelNode::Reduce)
      return !cast<ReduceOp>(node.op).givesPosition() ||
             continues(Polynomial(getPosition(rowDims)));
    return (!node.accessesMemory() || continues(getAddress(node))) &&
           llvm::all_of(node.access.guards, [&](AffineExpr guard) {
             return continues(Polynomial(guard));
           });
  });
}

bool KernelGraph::mayUpdateInPlace(unsigned input, unsigned output) const {
  // The stores are the last nodes, in the order of the outputs.
  const KernelNode &store =
      getNodes().take_back(getFusion().getOutputs().size())[output];
  return llvm::all_of(nodes, [&](const KernelNode &node) {
    return node.kind != KernelNode::Load || node.buffer != input ||
           node.access.index == store.access.index;
  });
}
