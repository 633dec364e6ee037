//===- KeepScalarsOnDevice.cpp - Scalars that the host cannot read --------===//

#include "Fusions.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_KEEPSCALARSONDEVICEPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// The tensor of rank 0 that `scalar` is read from, or null.
static Value getSource(Value scalar) {
  auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
  return extract && extract.getIndices().empty() ? extract.getTensor()
                                                 : Value();
}

static void readTensors(FusionOp fusion) {
  for (auto [input, argument] : llvm::zip_equal(
           fusion.getInputsMutable(), fusion.getBody()->getArguments())) {
    Value source = getSource(input.get());
    if (source && isArrayType(source.getType())) {
      input.set(source);
      argument.setType(source.getType());
    }
  }
}

/// A tensor that holds one of the host's scalars.
static Value createFill(ImplicitLocOpBuilder &builder, Value scalar) {
  Value empty =
      tensor::EmptyOp::create(builder, ArrayRef<int64_t>(), scalar.getType());
  return createCopyFusion(builder, scalar, empty).getResult(0);
}

static void returnTensors(func::FuncOp function) {
  auto returnOp = dyn_cast<func::ReturnOp>(function.front().back());
  if (!returnOp)
    return;
  ImplicitLocOpBuilder builder(returnOp.getLoc(), returnOp);
  for (OpOperand &result : returnOp->getOpOperands()) {
    if (!isElementType(result.get().getType()))
      continue;
    Value source = getSource(result.get());
    result.set(source ? source : createFill(builder, result.get()));
  }
  function.setFunctionType(builder.getFunctionType(function.getArgumentTypes(),
                                                   returnOp.getOperandTypes()));
}

namespace {
struct KeepScalarsOnDevice
    : mgb::impl::KeepScalarsOnDevicePassBase<KeepScalarsOnDevice> {
  void runOnOperation() final {
    ModuleOp module = getOperation();
    module.walk(readTensors);
    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    for (auto function : module.getOps<func::FuncOp>()) {
      if (function.getBody().hasOneBlock() && users.useEmpty(function))
        returnTensors(function);
    }
    module.walk([](tensor::ExtractOp extract) {
      if (extract->use_empty())
        extract.erase();
    });
  }
};
} // namespace
