//===- ResolveCalls.cpp - Calls as operators, or with destinations --------===//

#include "Checks.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/Rewrites.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_RESOLVECALLSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

static void addDestinations(mgb::CallOp call, SymbolicShapes &shapes) {
  OpBuilder builder(call);
  for (const Requirement &requirement : call.getRequirements(shapes)) {
    if (requirement.evaluate() != true)
      emitCheck(builder, call, requirement, shapes);
  }
  SmallVector<AffineExprs> allExtents = call.getResultExtents(shapes);
  for (auto [result, extents] : llvm::zip_equal(call.getResults(), allExtents))
    call.getOutputsMutable().append(
        createEmptyLike(builder, call.getLoc(), result, extents, shapes));
}

static void resolveCalls(Block &block) {
  SymbolicShapes shapes(block.getParentOp()->getContext());
  for (Operation &original : llvm::make_early_inc_range(block)) {
    Operation *op = &original;
    if (auto call = dyn_cast<mgb::CallOp>(op);
        call && call.getOutputs().empty()) {
      if (call.getPrototype().isScalar())
        op = IRRewriter(op).replaceOpWithNewOp<ApplyOp>(
            call, call.getType(0), call.getCalleeAttr(), call.getInputs());
      else
        addDestinations(call, shapes);
    }
    shapes.visit(op);
  }
}

namespace {
struct ResolveCalls : mgb::impl::ResolveCallsPassBase<ResolveCalls> {
  void runOnOperation() final {
    llvm::SetVector<Block *> blocks;
    getOperation().walk(
        [&](mgb::CallOp call) { blocks.insert(call->getBlock()); });
    if (blocks.empty())
      markAllAnalysesPreserved();
    for (Block *block : blocks)
      resolveCalls(*block);
  }
};
} // namespace
