//===- CheckLimits.cpp - Refuse functions that are too large --------------===//

#include "Mgb/Transforms/Passes.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_CHECKLIMITSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {
struct CheckLimits : mgb::impl::CheckLimitsPassBase<CheckLimits> {
  using Base::Base;

  void runOnOperation() final {
    func::FuncOp function = getOperation();
    int64_t count = 0;
    function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
      ++count;
      // Fusing adds ops, and must not push a function over the limit.
      return op->hasTrait<OpTrait::IsIsolatedFromAbove>()
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
    markAllAnalysesPreserved();
    if (count <= maxOps)
      return;
    emitError(function.getLoc(), "function '")
        << function.getName() << "' has " << count << " ops, but the limit is "
        << maxOps.getValue();
    signalPassFailure();
  }
};
} // namespace
