//===- GradPass.cpp - Add each function's gradient ------------------------===//

#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_GRADPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {
struct Grad : mgb::impl::GradPassBase<Grad> {
  using Base::Base;

  void runOnOperation() final {
    getOperation().emitError("no operator has a gradient rule yet");
    signalPassFailure();
  }
};
} // namespace
