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
    if (!target.empty() && failed(setNamed(module)))
      return signalPassFailure();
    getOrSetTarget(module);
    if (gpu)
      getOrSetDevice(module);
  }

  LogicalResult setNamed(ModuleOp module) {
    llvm::Expected<TargetAttr> named = lookupTarget(&getContext(), target);
    if (!named)
      return emitError(module.getLoc(), toString(named.takeError()));
    if (named->isGpu() != gpu)
      return emitError(module.getLoc(), "requires the name of a ")
             << (gpu ? "GPU" : "CPU") << ", but has '" << target.getValue()
             << "'";
    module->setAttr(gpu ? TargetAttr::kDeviceAttrName : TargetAttr::kAttrName,
                    *named);
    return success();
  }
};

struct DropTarget : mgb::impl::DropTargetPassBase<DropTarget> {
  void runOnOperation() final {
    getOperation()->removeAttr(TargetAttr::kAttrName);
    getOperation()->removeAttr(TargetAttr::kDeviceAttrName);
  }
};
} // namespace
