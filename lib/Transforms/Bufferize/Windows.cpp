//===- Windows.cpp - Kernels that write into an array they read -----------===//

#include "Windows.h"

#include "Mgb/Analysis/KernelGraph.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {
/// Bounds on the values that a coordinate takes. All lie a multiple of
/// `spacing` from `least`.
struct Reach {
  Polynomial least, most;
  int64_t spacing = 0;
};
} // namespace

/// Nothing unless `coordinate` moves by a constant along each dimension.
static std::optional<Reach> getReach(AffineExpr coordinate,
                                     ArrayRef<AffineExpr> extents) {
  Polynomial whole(coordinate);
  Reach reach{whole, whole};
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    std::optional<Polynomial> stride = whole.getStride(dim);
    std::optional<int64_t> step = stride ? stride->getConstant() : std::nullopt;
    if (!step)
      return std::nullopt;
    Polynomial term =
        *stride * Polynomial(getAffineDimExpr(dim, coordinate.getContext()));
    Polynomial last = *stride * (Polynomial(extent) - 1);
    reach.least = reach.least - term + (*step < 0 ? last : 0);
    reach.most = reach.most - term + (*step > 0 ? last : 0);
    reach.spacing = std::gcd(reach.spacing, *step);
  }
  return reach;
}

static bool areDisjoint(const std::optional<Reach> &lhs,
                        const std::optional<Reach> &rhs) {
  if (!lhs || !rhs)
    return false;
  std::optional<int64_t> shift = (lhs->least - rhs->least).getConstant();
  int64_t spacing = std::gcd(lhs->spacing, rhs->spacing);
  return (lhs->least - rhs->most).getConstant() > 0 ||
         (rhs->least - lhs->most).getConstant() > 0 ||
         (shift && spacing != 0 && *shift % spacing != 0);
}

bool mgb::canOverwrite(OpResult result, Value array,
                       OffsetSizeAndStrideOpInterface window,
                       SymbolicShapes &shapes) {
  auto fusion = cast<FusionOp>(result.getOwner());
  if (!llvm::is_contained(fusion.getInputs(), array))
    return true;
  FailureOr<KernelGraph> graph = KernelGraph::build(fusion);
  if (failed(graph))
    return false;

  auto symbols =
      llvm::map_to_vector(graph->getSymbols(), [&](KernelSymbol symbol) {
        Value operand = fusion->getOperand(symbol.operand);
        return symbol.kind == KernelSymbol::Index
                   ? shapes.getIndex(operand)
                   : shapes.getExtent(operand, symbol.axis);
      });
  auto seenFromOutside = [&](ArrayRef<AffineExpr> exprs) {
    return llvm::map_to_vector<4>(exprs, [&](AffineExpr expr) {
      return normalize(expr.replaceSymbols(symbols));
    });
  };

  AffineExprs written =
      seenFromOutside(graph->getStore(result.getResultNumber()).access.index);
  if (window) {
    for (auto [coordinate, offset, step] : llvm::zip_equal(
             written,
             shapes.getIndices(window.getStaticOffsets(), window.getOffsets()),
             shapes.getIndices(window.getStaticStrides(), window.getStrides())))
      coordinate = normalize(offset + coordinate * step);
  }
  return llvm::all_of(graph->getNodes(), [&](const KernelNode &node) {
    if (node.kind != KernelNode::Load ||
        fusion->getOperand(node.buffer) != array)
      return true;
    AffineExprs read = seenFromOutside(node.access.index);
    if (read == written)
      return !node.feedsLookup;
    AffineExprs extents = seenFromOutside(graph->getAccessExtents(node));
    return llvm::any_of(llvm::zip_equal(read, written), [&](auto axis) {
      return areDisjoint(getReach(std::get<0>(axis), extents),
                         getReach(std::get<1>(axis), extents));
    });
  });
}
