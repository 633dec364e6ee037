//===- FromLinalg.cpp - From linalg to operators --------------------------===//

#include "FromLinalg.h"

#include "../Importer.h"
#include "Mgb/Conversion/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_CONVERTFROMLINALGPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

static bool isOnElementsOfTensors(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         op->hasTrait<OpTrait::Elementwise>() &&
         isa<TensorType>(op->getResult(0).getType());
}

static ImportRole getLinalgRole(Operation *op) {
  if (isa<linalg::FillOp>(op) || isTensorView(op) ||
      (isa<arith::ConstantOp>(op) && getSplatValue(op->getResult(0))))
    return ImportRole::Feed;
  if (isa<linalg::LinalgOp, linalg::SoftmaxOp>(op) || isOnElementsOfTensors(op))
    return ImportRole::Work;
  return ImportRole::Foreign;
}

namespace {
struct ConvertFromLinalg
    : mgb::impl::ConvertFromLinalgPassBase<ConvertFromLinalg> {
  using Base::Base;

  SmallVector<Value> translate(Translation &translation, Operation *op) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      return translateStructuredOp(translation, structured, assumeNonempty);
    if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op))
      return {translateSoftmax(translation, softmax.getInput(),
                               softmax.getDimension(), assumeNonempty)};
    if (isTensorView(op))
      return {translateTensorView(translation, op)};
    if (isa<arith::ConstantOp>(op))
      return {translateSplat(translation, op->getResult(0))};
    return {translateElementOp(translation, op,
                               llvm::to_vector_of<Value>(op->getOperands()))};
  }

  void runOnOperation() final {
    importOps(getOperation(), getLinalgRole,
              [&](Translation &translation, Operation *op) {
                return translate(translation, op);
              });
  }
};
} // namespace
