//===- AffineBinder.cpp - A kernel's indices as affine ops ----------------===//

#include "AffineBinder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::mgb;

AffineBinder::AffineBinder(const KernelGraph &graph,
                           ImplicitLocOpBuilder &builder, ValueRange values)
    : builder(builder), symbols(values) {
  // An index into an empty operand of a concat may divide by its extent of 0.
  // Each such divisor gets a symbol that is at least 1.
  auto clamp = [&](AffineExpr expr) {
    if (!isDivision(expr))
      return;
    AffineExpr divisor = cast<AffineBinaryOpExpr>(expr).getRHS();
    if (getConstant(divisor) || clamped.contains(divisor))
      return;
    auto [map, operands] =
        bind({divisor, builder.getAffineConstantExpr(1)}, {});
    clamped[divisor] = builder.getAffineSymbolExpr(symbols.size());
    symbols.push_back(affine::AffineMaxOp::create(builder, map, operands));
  };
  for (const KernelNode &node : graph.getNodes()) {
    for (AffineExpr guard : node.access.guards)
      guard.walk(clamp);
    if (node.kind == KernelNode::Position)
      node.access.index.front().walk(clamp);
  }
}

AffineExpr AffineBinder::useClampedDivisors(AffineExpr expr) const {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary || clamped.empty())
    return expr;
  AffineExpr rhs = binary.getRHS();
  return getAffineBinaryOpExpr(
      expr.getKind(), useClampedDivisors(binary.getLHS()),
      isDivision(expr) ? clamped.lookup_or(rhs, rhs) : useClampedDivisors(rhs));
}

BoundMap AffineBinder::bind(ArrayRef<AffineExpr> exprs,
                            ArrayRef<Value> dims) const {
  AffineMap map = AffineMap::get(
      dims.size(), symbols.size(),
      llvm::map_to_vector(
          exprs, [&](AffineExpr expr) { return useClampedDivisors(expr); }),
      builder.getContext());
  SmallVector<Value> values;
  auto keepUsed = [&](ArrayRef<Value> all, const llvm::SmallBitVector &unused) {
    for (auto [position, value] : llvm::enumerate(all)) {
      if (!unused[position])
        values.push_back(value);
    }
  };
  llvm::SmallBitVector unusedDims = getUnusedDimsBitVector(map);
  llvm::SmallBitVector unusedSymbols = getUnusedSymbolsBitVector(map);
  keepUsed(dims, unusedDims);
  keepUsed(symbols, unusedSymbols);
  return {compressSymbols(compressDims(map, unusedDims), unusedSymbols),
          values};
}

Value AffineBinder::apply(AffineExpr expr, ArrayRef<Value> dims) const {
  if (std::optional<int64_t> constant = getConstant(expr))
    return arith::ConstantIndexOp::create(builder, *constant);
  auto [map, values] = bind(expr, dims);
  if (!isa<AffineBinaryOpExpr>(expr))
    return values.front();
  return affine::AffineApplyOp::create(builder, map, values);
}

Value AffineBinder::expand(AffineExpr expr, ArrayRef<Value> dims) const {
  return affine::expandAffineExpr(builder, builder.getLoc(),
                                  useClampedDivisors(expr), dims, symbols);
}
