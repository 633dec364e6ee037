//===- CheckLimits.cpp - Refuse what later passes could not finish --------===//

#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Dialect/Requirements.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionKindInterface.h"
#include "llvm/ADT/PostOrderIterator.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_CHECKLIMITSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// Graph regions are left to the dialects that are made for them.
static LogicalResult checkOrder(Operation *root) {
  DominanceInfo dominance;
  DenseSet<Operation *> passed;
  auto isUnordered = [&](Operation *definition, Operation *user) {
    Block *block = definition->getBlock();
    return mayBeGraphRegion(*block->getParent())
               ? isa_and_present<MgbDialect>(user->getDialect())
               : !dominance.isReachableFromEntry(block);
  };
  auto check = [&](Operation *op) -> WalkResult {
    for (OpOperand &operand : op->getOpOperands()) {
      Operation *definition = operand.get().getDefiningOp();
      if (definition && !passed.contains(definition) &&
          isUnordered(definition, op))
        return op->emitOpError("must follow the definition of operand ")
               << operand.getOperandNumber();
    }
    passed.insert(op);
    return WalkResult::advance();
  };
  return failure(root->walk(check).wasInterrupted());
}

/// Upstream's lowering reports such a divisor, and then crashes.
static LogicalResult checkMap(Operation *op, AffineMap map) {
  if (llvm::none_of(map.getResults(), hasBadDivisor))
    return success();
  return op->emitOpError("requires positive divisors, but has ")
         << AffineMapAttr::get(map);
}

static LogicalResult checkDivisors(Operation *root) {
  auto check = [&](Operation *op) -> WalkResult {
    if (!isa_and_present<affine::AffineDialect>(op->getDialect()))
      return WalkResult::advance();
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
      Builder builder(op->getContext());
      SmallVector<Value> unknown;
      return checkMap(
          op, foldAttributesIntoMap(
                  builder, apply.getMap(),
                  getAsOpFoldResult(ValueRange(apply.getOperands())), unknown));
    }
    for (NamedAttribute attribute : op->getAttrDictionary()) {
      auto map = dyn_cast<AffineMapAttr>(attribute.getValue());
      if (map && failed(checkMap(op, map.getValue())))
        return WalkResult::interrupt();
    }
    return WalkResult::advance();
  };
  return failure(root->walk(check).wasInterrupted());
}

namespace {
struct CheckLimits : mgb::impl::CheckLimitsPassBase<CheckLimits> {
  using Base::Base;

  /// `sizes` holds the counts of the callees that are to be inlined.
  FailureOr<int64_t> countOps(func::FuncOp function,
                              const llvm::StringMap<int64_t> &sizes) {
    int64_t count = 0;
    function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto call = dyn_cast<func::CallOp>(op);
      count +=
          call ? std::max<int64_t>(sizes.lookup(call.getCallee()) - 1, 1) : 1;
      // Fusing adds ops, and must not push a function over the limit.
      return op->hasTrait<OpTrait::IsIsolatedFromAbove>()
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
    if (count <= maxOps)
      return count;
    return emitError(function.getLoc(), "function '")
           << function.getName() << "' has " << count << " ops"
           << (inlined ? " with its calls inlined" : "")
           << ", but the limit is " << maxOps.getValue();
  }

  LogicalResult checkSizes() {
    auto check = [&](func::FuncOp function) -> WalkResult {
      return LogicalResult(countOps(function, {}));
    };
    return failure(getOperation()->walk(check).wasInterrupted());
  }

  LogicalResult checkInlinedSizes() {
    llvm::StringMap<int64_t> sizes;
    const CallGraph graph(getOperation());
    for (const CallGraphNode *node : llvm::post_order(&graph)) {
      auto function = node->isExternal()
                          ? nullptr
                          : dyn_cast<func::FuncOp>(
                                node->getCallableRegion()->getParentOp());
      if (!function)
        continue;
      FailureOr<int64_t> count = countOps(function, sizes);
      if (failed(count))
        return failure();
      sizes[function.getName()] = *count;
    }
    return success();
  }

  void runOnOperation() final {
    markAllAnalysesPreserved();
    if (failed(inlined ? checkInlinedSizes() : checkSizes()) ||
        failed(checkOrder(getOperation())) ||
        failed(checkDivisors(getOperation())))
      signalPassFailure();
  }
};
} // namespace
