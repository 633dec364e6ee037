//===- LowerDeviceMath.cpp - Implement maths functions on a GPU -----------===//

#include "Mgb/Codegen/Passes.h"

#include "Expansions.h"

#include "Mgb/Codegen/Callees.h"
#include "Mgb/Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERDEVICEMATHPASS
#include "Mgb/Codegen/Passes.h.inc"

static LogicalResult callLibrary(Operation *op, ArrayRef<std::string> backends,
                                 SymbolTable &symbols) {
  Type type = op->getResult(0).getType();
  if (!type.isF32() && !type.isF64())
    return op->emitOpError("must work on f32 or f64 in a GPU kernel, but has ")
           << type;
  IRRewriter rewriter(op);
  FailureOr<func::FuncOp> function = declareBuiltin(
      op, getLibraryName(op, type), backends,
      rewriter.getFunctionType(op->getOperandTypes(), type), symbols);
  if (failed(function))
    return failure();
  rewriter.replaceOpWithNewOp<func::CallOp>(op, *function, op->getOperands());
  return success();
}

namespace {
struct LowerDeviceMathPass
    : impl::LowerDeviceMathPassBase<LowerDeviceMathPass> {
  using Base::Base;

  void runOnOperation() override {
    TargetAttr device = getOrSetDevice(getOperation());
    SmallVector<std::string> backends = getBackends(device, driver);
    bool isSpirv = llvm::Triple(device.getTriple()).isSPIRV();
    NarrowFloats narrowFloats(device);
    for (auto kernels : getOperation().getOps<gpu::GPUModuleOp>()) {
      SymbolTable symbols(kernels);
      WalkResult walk = kernels.walk([&](Operation *op) -> WalkResult {
        if (needsImplementation(op))
          return callLibrary(op, backends, symbols);
        if (isSpirv)
          expandToBasicOps(op, narrowFloats);
        return WalkResult::advance();
      });
      if (walk.wasInterrupted())
        return signalPassFailure();
    }
  }
};
} // namespace

} // namespace mlir::mgb
