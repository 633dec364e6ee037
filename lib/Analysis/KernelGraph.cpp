//===- KernelGraph.cpp - A fusion, element by element ---------------------===//

#include "Mgb/Analysis/KernelGraph.h"

#include "llvm/ADT/SetVector.h"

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
    bytes += nodes[id].getBytes();
  return bytes;
}

unsigned KernelGraph::getPositionBits() const {
  std::optional<int64_t> length = getConstant(getSize(getRowDims()));
  return length && llvm::isInt<32>(*length) ? 32 : 64;
}

SmallVector<NodeId> KernelGraph::getRowValues() const {
  llvm::SetVector<NodeId> ids;
  auto add = [&](NodeId id) {
    if (!variesWithinRow(nodes[id]) && nodes[id].sweepsBefore > 0 &&
        nodes[id].sweepsBefore < sweeps.size())
      ids.insert(id);
  };
  for (auto [id, node] : llvm::enumerate(nodes)) {
    if (node.kind == KernelNode::Reduce)
      add(id);
    if (node.kind == KernelNode::Reduce || variesWithinRow(node))
      llvm::for_each(node.operands, add);
  }
  return SmallVector<NodeId>(ids.getArrayRef());
}

int64_t KernelGraph::getSplitBytes() const {
  int64_t most = 1;
  for (ArrayRef<NodeId> sweep : sweeps) {
    int64_t bytes = 0;
    // A reduction keeps at most two values, and widens a half to four bytes.
    for (NodeId id : sweep) {
      if (nodes[id].kind == KernelNode::Reduce)
        bytes += 2 * std::max<int64_t>(nodes[id].getBytes(), 4);
    }
    most = std::max(most, bytes);
  }
  return most + getStagedBytes(getRowValues());
}

int64_t KernelGraph::getNumSplitSlots() const {
  uint64_t slots = llvm::bit_floor<uint64_t>(kMaxStackBytes / getSplitBytes());
  // With fewer, an array of bytes would leave the next one unaligned.
  return slots >= sizeof(int64_t) ? static_cast<int64_t>(slots) : 0;
}

Polynomial KernelGraph::getAddress(const KernelNode &node) const {
  ArrayRef<AffineExpr> layout = layouts[node.buffer];
  Polynomial address(layout.front());
  for (auto [coordinate, stride] :
       llvm::zip_equal(node.access.index, layout.drop_front()))
    address = address + Polynomial(coordinate) * Polynomial(stride);
  return address;
}

std::optional<Polynomial> KernelGraph::getStride(const KernelNode &node,
                                                 unsigned dim) const {
  if (node.isGathered() && llvm::any_of(node.operands, [&](NodeId lookup) {
        return (nodes[lookup].dims >> dim & 1) != 0;
      }))
    return std::nullopt;
  return getAddress(node).getStride(dim);
}

std::optional<int64_t> KernelGraph::getStep(const KernelNode &node,
                                            unsigned dim) const {
  std::optional<Polynomial> stride = getStride(node, dim);
  return stride ? stride->getConstant() : std::nullopt;
}

AffineExprs KernelGraph::getAccessExtents(const KernelNode &node) const {
  AffineExprs all = extents;
  if (node.isGathered()) {
    for (NodeId lookup : node.operands)
      all.push_back(nodes[lookup].access.index.front());
  }
  return all;
}

SmallVector<NodeId>
KernelGraph::getCrosswiseNodes(unsigned dim,
                               ArrayRef<unsigned> crossLoop) const {
  uint64_t otherRowDims = getDimMask(rowDims) & ~getDimMask(crossLoop);
  SmallVector<NodeId> ids;
  for (auto [id, node] : llvm::enumerate(nodes)) {
    if (!node.accessesMemory() || node.isGathered() ||
        !node.access.guards.empty() || (node.dims & otherRowDims) != 0 ||
        std::abs(getStep(node, crossLoop.back()).value_or(0)) != 1)
      continue;
    std::optional<Polynomial> stride = getAddress(node).getStride(dim);
    if (stride && estimate(*stride) > 1)
      ids.push_back(id);
  }
  return ids;
}

/// The sides of the choices form a tree, and a node belongs to the deepest that
/// holds all of its users.
void KernelGraph::findSides() {
  // Emitters recurse into a side.
  constexpr unsigned kMaxDepth = 32;
  struct Side {
    std::optional<NodeId> choice;
    size_t parent = 0;
    unsigned depth = 0;
  };
  SmallVector<Side> sides(1);
  SmallVector<std::optional<size_t>> homes(nodes.size());
  auto addUse = [&](NodeId id, size_t side) {
    size_t home = homes[id].value_or(side);
    while (home != side) {
      size_t &deeper = sides[home].depth > sides[side].depth ? home : side;
      deeper = sides[deeper].parent;
    }
    homes[id] = home;
  };
  for (NodeId id : llvm::reverse(llvm::seq<NodeId>(nodes.size()))) {
    KernelNode &node = nodes[id];
    // A sweep computes its reductions whichever side reads them.
    size_t home = node.kind == KernelNode::Reduce ? 0 : homes[id].value_or(0);
    node.sideOf = sides[home].choice;
    unsigned depth = sides[home].depth;
    bool divides = node.kind == KernelNode::Choose && depth < kMaxDepth;
    for (NodeId operand : node.operands) {
      nodes[operand].feedsLookup |=
          node.feedsLookup || node.kind == KernelNode::Lookup;
      if (divides)
        sides.push_back({id, home, depth + 1});
      addUse(operand, divides ? sides.size() - 1 : home);
    }
  }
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
    if (node.kind == KernelNode::Position)
      return continues(Polynomial(node.access.index.front()));
    return (!node.accessesMemory() || continues(getAddress(node))) &&
           llvm::all_of(node.access.guards, [&](AffineExpr guard) {
             return continues(Polynomial(guard));
           });
  });
}

bool KernelGraph::mayUpdateInPlace(unsigned input, unsigned output) const {
  return llvm::all_of(nodes, [&](const KernelNode &node) {
    // A GPU's spare threads repeat the last point, and must find no fault.
    return node.kind != KernelNode::Load || node.buffer != input ||
           (node.access.index == getStore(output).access.index &&
            !node.feedsLookup);
  });
}
