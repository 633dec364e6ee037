//===- LowerDeviceMath.cpp - Implement maths functions on a GPU -----------===//

#include "Mgb/Codegen/Passes.h"

#include "Bodies.h"
#include "NarrowFloats.h"

#include "Mgb/Codegen/Callees.h"
#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Dialect/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"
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

/// The high half of a product, from products of halves.
static Expr multiplyHigh(Expr x, Expr y) {
  unsigned width = x.getBitWidth();
  unsigned half = width / 2;
  Expr mask = x.constant(APInt::getLowBitsSet(width, half));
  Expr inner = (x >> half) * (y & mask) + (((x & mask) * (y & mask)) >> half);
  Expr carry = ((x & mask) * (y >> half) + (inner & mask)) >> half;
  return (x >> half) * (y >> half) + (inner >> half) + carry;
}

/// OpenCL's `fmax` and `fmin` drop a NaN. Between zeros, either may come.
static Expr keepNan(Expr x, Expr y, Expr takesX) {
  return select(takesX | isNan(x), x, y);
}

/// Rewrites `op` if SPIR-V, or a device that takes it, may have no match for
/// it: there are no 128-bit integers, and halves are only moved.
static void expandForSpirv(Operation *op, const NarrowFloats &narrowFloats) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto operand = [&](unsigned number) {
    return Expr(b, op->getOperand(number), /*isUnsigned=*/true);
  };
  using Results = SmallVector<Value, 2>;
  Results results =
      TypeSwitch<Operation *, Results>(op)
          .Case([&](arith::MaximumFOp) -> Results {
            return {keepNan(operand(0), operand(1), operand(0) > operand(1))};
          })
          .Case([&](arith::MinimumFOp) -> Results {
            return {keepNan(operand(0), operand(1), operand(0) < operand(1))};
          })
          .Case([&](arith::ExtFOp extension) -> Results {
            if (!isHalfFloat(extension.getIn().getType()))
              return {};
            return {convertFloat(narrowFloats.extend(operand(0)),
                                 extension.getType())};
          })
          .Case([&](arith::TruncFOp truncation) -> Results {
            if (!isHalfFloat(truncation.getType()))
              return {};
            return {narrowFloats.truncate(operand(0), truncation.getType())};
          })
          .Case([&](arith::MulUIExtendedOp) -> Results {
            return {operand(0) * operand(1),
                    multiplyHigh(operand(0), operand(1))};
          })
          .Case([&](arith::MulSIExtendedOp) -> Results {
            Expr x = operand(0), y = operand(1);
            unsigned sign = x.getBitWidth() - 1;
            Expr high = multiplyHigh(x, y) - (x >> sign) * y;
            return {x * y, high - (y >> sign) * x};
          })
          .Default(Results());
  if (!results.empty())
    IRRewriter(op).replaceOp(op, results);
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
          expandForSpirv(op, narrowFloats);
        return WalkResult::advance();
      });
      if (walk.wasInterrupted())
        return signalPassFailure();
    }
  }
};
} // namespace

} // namespace mlir::mgb
