//===- InferShapes.cpp - Write known extents into types -------------------===//

#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/RefineType.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_INFERSHAPESPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

static bool infersShapes(Operation *op) {
  auto call = dyn_cast<mgb::CallOp>(op);
  return call ? call.getOutputs().empty() : isa<Operator>(op);
}

bool mgb::takesRefinedOperands(Operation *op) {
  return infersShapes(op) || isa<AssignOp, ShapedDimOpInterface>(op);
}

void mgb::refineType(Value value, ShapedType refined,
                     function_ref<bool(Operation *)> accepts) {
  Type stated = value.getType();
  value.setType(refined);
  if (llvm::all_of(value.getUsers(), accepts))
    return;

  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  Operation *cast =
      isa<MemRefType>(stated)
          ? memref::CastOp::create(builder, value.getLoc(), stated, value)
          : tensor::CastOp::create(builder, value.getLoc(), stated, value)
                .getOperation();
  value.replaceUsesWithIf(cast->getResult(0), [&](OpOperand &use) {
    return use.getOwner() != cast && !accepts(use.getOwner());
  });
}

static void inferShapes(func::FuncOp function, bool hasCallers) {
  bool mayChangeResults = function.getBody().hasOneBlock() && !hasCallers;
  auto acceptsAnyShape = [&](Operation *user) {
    return takesRefinedOperands(user) ||
           (mayChangeResults && isa<func::ReturnOp>(user));
  };

  SymbolicShapes shapes(function.getContext());
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    shapes.visit(op);
    for (Value result : op->getResults()) {
      auto type = dyn_cast<ShapedType>(result.getType());
      if (!type || !infersShapes(op))
        continue;
      auto shape =
          llvm::map_to_vector(shapes.getExtents(result), [](AffineExpr extent) {
            // A negative size is left for the run-time check to report.
            int64_t value = getConstant(extent).value_or(-1);
            return value < 0 ? ShapedType::kDynamic : value;
          });
      if (type.getShape() != ArrayRef(shape))
        refineType(result, type.clone(shape), acceptsAnyShape);
    }
    return isa<FusionOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });

  if (mayChangeResults && isa<func::ReturnOp>(function.front().back()))
    function.setType(
        FunctionType::get(function.getContext(), function.getArgumentTypes(),
                          function.front().back().getOperandTypes()));
}

namespace {
struct InferShapes : mgb::impl::InferShapesPassBase<InferShapes> {
  void runOnOperation() final {
    SymbolTableCollection symbols;
    SymbolUserMap users(symbols, getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      inferShapes(function, !users.useEmpty(function));
  }
};
} // namespace
