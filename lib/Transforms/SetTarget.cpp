//===- SetTarget.cpp - Name the machine to compile for --------------------===//

#include "Mgb/Dialect/Target.h"
#include "Mgb/Transforms/Passes.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_DROPTARGETPASS
#define GEN_PASS_DEF_SETTARGETPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {
struct SetTarget : mgb::impl::SetTargetPassBase<SetTarget> {
  using Base::Base;

  void runOnOperation() final {
    ModuleOp module = getOperation();
    if (target.empty()) {
      getOrSetTarget(module);
      return;
    }
    llvm::Expected<TargetAttr> named = lookupTarget(&getContext(), target);
    if (!named) {
      emitError(module.getLoc(), toString(named.takeError()));
      return signalPassFailure();
    }
    module->setAttr(TargetAttr::kAttrName, *named);
  }
};

struct DropTarget : mgb::impl::DropTargetPassBase<DropTarget> {
  void runOnOperation() final {
    getOperation()->removeAttr(TargetAttr::kAttrName);
  }
};
} // namespace
