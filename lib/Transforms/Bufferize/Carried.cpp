//===- Carried.cpp - Buffers that pass through loops and branches ---------===//

#include "Carried.h"

#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

static bool carriesBuffers(Operation *op) {
  return isa<RegionBranchOpInterface>(op) &&
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
}

void mgb::bypassControlFlow(func::FuncOp function) {
  SmallVector<Operation *> ops;
  RewritePatternSet patterns(function.getContext());
  DenseSet<OperationName> names;
  function.walk([&](Operation *op) {
    if (!carriesBuffers(op))
      return;
    ops.push_back(op);
    if (names.insert(op->getName()).second)
      op->getName().getCanonicalizationPatterns(patterns, op->getContext());
  });
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig()
          .setScope(&function.getBody())
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps));
}

void mgb::resolveCarriedExtents(func::FuncOp function) {
  auto isArgument = [&](Value value, std::optional<int64_t>,
                        ValueBoundsConstraintSet &) {
    return isa<BlockArgument>(value) &&
           value.getParentBlock() == &function.front();
  };
  // A loop's proof relies on its body's extents, so all are replaced at the
  // end.
  SmallVector<std::pair<memref::DimOp, Value>> replacements;
  function.walk([&](memref::DimOp dim) {
    Value buffer = dim.getSource();
    Operation *source = isa<OpResult>(buffer)
                            ? buffer.getDefiningOp()
                            : buffer.getParentBlock()->getParentOp();
    std::optional<int64_t> axis = dim.getConstantIndex();
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (!carriesBuffers(source) || !type || !axis || *axis < 0 ||
        *axis >= type.getRank())
      return;
    OpBuilder builder(dim);
    FailureOr<OpFoldResult> extent = affine::reifyShapedValueDimBound(
        builder, dim.getLoc(), presburger::BoundType::EQ, buffer, *axis,
        isArgument);
    if (succeeded(extent))
      replacements.emplace_back(
          dim, getValueOrCreateConstantIndexOp(builder, dim.getLoc(), *extent));
  });
  for (auto [dim, extent] : replacements)
    IRRewriter(dim).replaceOp(dim, extent);
}
