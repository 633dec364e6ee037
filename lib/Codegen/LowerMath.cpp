//===- LowerMath.cpp - Implement maths functions for the target -----------===//

#include "Mgb/Codegen/Passes.h"

#include "Bodies.h"
#include "InlineMath.h"
#include "LibraryMath.h"
#include "NarrowFloats.h"
#include "Quotients.h"
#include "Substitutes.h"

#include "Mgb/Codegen/LibraryTable.h"
#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Dialect/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERMATHPASS
#include "Mgb/Codegen/Passes.h.inc"

static bool isNarrowFloat(Type type) {
  return isHalfFloat(getElementTypeOrSelf(type));
}

static bool isWidening(Operation *op) {
  return isa<arith::ExtFOp>(op) && isNarrowFloat(op->getOperand(0).getType());
}

static bool isNarrowing(Operation *op) {
  if (auto truncation = dyn_cast<arith::TruncFOp>(op))
    return isNarrowFloat(truncation.getType()) && !truncation.getRoundingmode();
  return isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
         isNarrowFloat(op->getResult(0).getType());
}

static bool isSupportedType(Type type) {
  if (auto vectorType = dyn_cast<VectorType>(type)) {
    if (vectorType.getRank() != 1 || vectorType.isScalable())
      return false;
    type = vectorType.getElementType();
  }
  return isa<IntegerType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

static FailureOr<Expr> emitFunction(Operation *op, ArrayRef<Expr> operands,
                                    const InlineMath &inlineMath,
                                    LibraryMath &libraryMath) {
  std::optional<InlineResult> result = inlineMath.emit(op, operands);
  if (!result)
    return libraryMath.emit(op, operands);
  if (!result->needsLibrary)
    return result->value;
  return libraryMath.emitWhere(*result->needsLibrary, op, operands,
                               result->value);
}

static Expr emitConversion(Operation *op, Expr x,
                           const NarrowFloats &narrowFloats) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  Type f32 = x.getBuilder().getF32Type();
  if (isa<arith::ExtFOp>(op))
    return convertFloat(narrowFloats.extend(x), type);
  if (isa<arith::SIToFPOp>(op))
    x = x.convert<arith::SIToFPOp>(f32);
  if (isa<arith::UIToFPOp>(op))
    x = x.convert<arith::UIToFPOp>(f32);
  return narrowFloats.truncate(x, type);
}

/// Replaces each op that `matches`. This is a walk because the pattern drivers
/// would fold maths ops with the host's library, whose bits differ from ours.
static LogicalResult
replaceEach(ModuleOp module, function_ref<bool(Operation *)> matches,
            function_ref<FailureOr<Expr>(Operation *, ArrayRef<Expr>)> emit) {
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    if (!matches(op))
      return WalkResult::advance();
    for (Type type : {op->getOperand(0).getType(), op->getResult(0).getType()})
      if (!isSupportedType(type))
        return op->emitOpError() << "must work on scalars or fixed 1-D vectors "
                                    "of f16, bf16, f32 or f64, but has "
                                 << type;

    ImplicitLocOpBuilder b(op->getLoc(), op);
    FailureOr<Expr> result =
        emit(op, llvm::map_to_vector<2>(op->getOperands(), [&](Value operand) {
               return Expr(b, operand);
             }));
    if (failed(result))
      return WalkResult::interrupt();
    op->getResult(0).replaceAllUsesWith(*result);
    op->erase();
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

static LogicalResult lowerFunctions(ModuleOp module, TargetAttr target) {
  InlineMath inlineMath(target);
  LibraryMath libraryMath(module, target);
  return replaceEach(
      module, needsImplementation,
      [&](Operation *op, ArrayRef<Expr> operands) -> FailureOr<Expr> {
        FailureOr<Expr> result =
            emitFunction(op, llvm::map_to_vector<2>(operands, widenNarrowFloat),
                         inlineMath, libraryMath);
        if (failed(result))
          return failure();
        return convertFloat(*result, operands.front().getElementType());
      });
}

static LogicalResult lowerConversions(ModuleOp module, TargetAttr target) {
  NarrowFloats narrowFloats(target);
  auto emit = [&](Operation *op, ArrayRef<Expr> operands) {
    return emitConversion(op, operands[0], narrowFloats);
  };
  // Narrowing is cheaper where it can see that the operands were widened.
  return success(succeeded(replaceEach(module, isNarrowing, emit)) &&
                 succeeded(replaceEach(module, isWidening, emit)));
}

static LogicalResult substitute(ModuleOp module, TargetAttr target) {
  Substitutes substitutes(target);
  return replaceEach(
      module, [&](Operation *op) { return substitutes.replaces(op); },
      [&](Operation *op, ArrayRef<Expr> operands) {
        return substitutes.emit(op, operands);
      });
}

namespace {
struct LowerMathPass : impl::LowerMathPassBase<LowerMathPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    TargetAttr target = getOrSetTarget(module);
    if (InlineMath(target).hasFma())
      replaceSmallQuotients(module);
    // Functions come first: in f16 and bf16 they leave conversions behind.
    if (failed(lowerFunctions(module, target)) ||
        failed(lowerConversions(module, target)) ||
        failed(substitute(module, target)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::mgb
