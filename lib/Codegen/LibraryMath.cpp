//===- LibraryMath.cpp - Maths functions as library calls -----------------===//

#include "LibraryMath.h"

#include "Lanes.h"

#include "Mgb/Codegen/Callees.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::mgb {

static LLVM::LLVMFuncOp createPureFunction(Location loc, StringRef symbol,
                                           LLVM::LLVMFunctionType type) {
  OpBuilder b(loc.getContext());
  auto function = LLVM::LLVMFuncOp::create(b, loc, symbol, type);
  function.setNoUnwind(true);
  function.setWillReturn(true);
  LLVM::ModRefInfo none = LLVM::ModRefInfo::NoModRef;
  function.setMemoryEffectsAttr(
      b.getAttr<LLVM::MemoryEffectsAttr>(none, none, none, none, none, none));
  return function;
}

/// SLEEF misses tiny results by an ulp or more, and can lose their sign. There
/// these functions equal their first-order term.
static Expr mendTinyResults(Operation *op, ArrayRef<Expr> operands,
                            Expr result) {
  constexpr double kSquareVanishes = 0x1p-53;
  constexpr double kCubeVanishes = 0x1p-27;
  Expr x = operands.front();
  if (isa<math::ExpM1Op, math::Log1pOp>(op))
    return select(abs(x) < kSquareVanishes, x, result);
  if (isa<math::AsinhOp, math::AtanhOp, math::SinhOp, math::TanOp,
          math::TanhOp>(op))
    return select(abs(x) < kCubeVanishes, x, result);
  if (isa<math::Atan2Op>(op)) {
    Expr slope = x / operands[1];
    Expr isTiny = abs(slope) < kCubeVanishes;
    return select(isTiny & (operands[1] > 0), slope, result);
  }
  return result;
}

/// The error of SLEEF's pow grows with the result's exponent, to 1.3 ulp in
/// f64, and it overflows early. C's pow takes over there. In f32 the limits
/// round to 0 and infinity, which leaves only the overflow.
static Expr mendExtremePowers(Expr x, Expr y, Expr result) {
  Expr size = abs(result);
  Expr isTiny = (size > 0) & (size < 0x1p-400);
  return selectRarely(
      isTiny | (size >= 0x1p400), [&] { return x.apply<LLVM::PowOp>(y); },
      result);
}

LibraryMath::LibraryMath(ModuleOp module, TargetAttr target)
    : symbols(module), backends(getBackends(target)), inlineMath(target) {}

/// SLEEF overflows early, in exp(x), x^2 or 1 + x. By then these functions
/// equal their asymptotes.
Expr LibraryMath::mendHugeArguments(Operation *op, ArrayRef<Expr> operands,
                                    Expr result) const {
  constexpr double kHuge = 0x1p60;
  Expr x = operands.front();
  auto beyond = [&](Expr size, double limit, function_ref<Expr()> asymptote) {
    return selectRarely(size > limit, asymptote, result);
  };
  double expLimit = x.isF64() ? 709 : 88.5;

  if (isa<math::CoshOp>(op))
    return beyond(abs(x), expLimit, [&] { return inlineMath.halfExp(abs(x)); });
  if (isa<math::SinhOp>(op))
    return beyond(abs(x), expLimit,
                  [&] { return copySign(inlineMath.halfExp(abs(x)), x); });
  if (isa<math::AsinhOp>(op))
    return beyond(abs(x), kHuge,
                  [&] { return copySign(inlineMath.logOfTwice(abs(x)), x); });
  if (isa<math::AcoshOp>(op))
    return beyond(x, kHuge, [&] { return inlineMath.logOfTwice(x); });
  if (isa<math::Log1pOp>(op))
    return beyond(x, kHuge, [&] { return inlineMath.log(x); });
  if (isa<math::PowFOp>(op))
    return mendExtremePowers(x, operands[1], result);
  return result;
}

FailureOr<Implementation> LibraryMath::find(Operation *op, Expr x) const {
  FailureOr<Variants> variants =
      findBuiltin(op, getLibraryName(op, x.getElementType()), backends);
  if (failed(variants))
    return failure();
  return Implementation(chooseVariant(*variants, getLaneCount(x)));
}

LLVM::LLVMFuncOp LibraryMath::declare(const Implementation &variant,
                                      ArrayRef<Expr> operands) {
  if (auto known = symbols.lookup<LLVM::LLVMFuncOp>(variant.symbol))
    return known;
  Expr x = operands.front();
  Type type = VectorType::get(variant.lanes, x.getElementType());
  LLVM::LLVMFuncOp function = createPureFunction(
      x.getBuilder().getLoc(), variant.symbol,
      LLVM::LLVMFunctionType::get(type, SmallVector(operands.size(), type)));
  symbols.insert(function);
  return function;
}

Expr LibraryMath::call(LLVM::LLVMFuncOp function, Operation *op,
                       ArrayRef<Expr> operands) const {
  Expr x = operands.front();
  auto type = cast<VectorType>(function.getFunctionType().getReturnType());
  Expr result =
      mapInPieces(operands, type.getNumElements(), [&](ValueRange piece) {
        return x.wrap(
            LLVM::CallOp::create(x.getBuilder(), function, piece).getResult());
      });
  return mendHugeArguments(op, operands, mendTinyResults(op, operands, result));
}

FailureOr<Expr> LibraryMath::emit(Operation *op, ArrayRef<Expr> operands) {
  FailureOr<Implementation> variant = find(op, operands.front());
  if (failed(variant))
    return failure();
  return call(declare(*variant, operands), op, operands);
}

FailureOr<Expr> LibraryMath::emitWhere(Expr isRare, Operation *op,
                                       ArrayRef<Expr> operands, Expr usual) {
  FailureOr<Implementation> variant = find(op, operands.front());
  if (failed(variant))
    return failure();
  // A call clobbers every vector register. If it is known to be cold, what has
  // to be saved and restored stays out of the usual path.
  LLVM::LLVMFuncOp function = declare(*variant, operands);
  function.setPassthroughAttr(usual.getBuilder().getStrArrayAttr({"cold"}));
  return selectRarely(
      isRare, [&] { return call(function, op, operands); }, usual);
}

} // namespace mlir::mgb
