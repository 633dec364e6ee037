//===- LowerScalarCalls.cpp - Implement scalar external functions ---------===//

#include "Mgb/Codegen/Passes.h"

#include "Lanes.h"

#include "Mgb/Codegen/Branches.h"
#include "Mgb/Codegen/Callees.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERSCALARCALLSPASS
#include "Mgb/Codegen/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// C passes a vector in one register only if it fills one that the target has.
static bool fitsRegisters(FunctionType type, TargetAttr target) {
  constexpr unsigned kNarrowestBits = 128;
  auto fits = [&](Type value) {
    auto vector = cast<VectorType>(value);
    int64_t bits = vector.getNumElements() * vector.getElementTypeBitWidth();
    return bits >= kNarrowestBits && bits <= target.getVectorBits();
  };
  return llvm::all_of(type.getInputs(), fits) && fits(type.getResult(0));
}

/// C's callers extend an integer that is narrower than `int`.
static void markNarrowIntegers(func::FuncOp callee, FunctionType prototype) {
  for (auto [position, type] : llvm::enumerate(prototype.getInputs())) {
    if (!type.isInteger() || type.getIntOrFloatBitWidth() >= 32)
      continue;
    bool isUnsigned = type.isUnsignedInteger() || type.isInteger(1);
    callee.setArgAttr(position, isUnsigned ? "llvm.zeroext" : "llvm.signext",
                      UnitAttr::get(callee.getContext()));
  }
}

/// In source, a declaration must agree with any that C's headers have.
static void markSignedIntegers(func::FuncOp callee, FunctionType prototype) {
  auto isSigned = [](Type type) {
    return type.isSignlessInteger() && !type.isInteger(1);
  };
  auto mark = UnitAttr::get(callee.getContext());
  for (auto [position, type] : llvm::enumerate(prototype.getInputs()))
    if (isSigned(type))
      callee.setArgAttr(position, "llvm.signext", mark);
  if (isSigned(prototype.getResult(0)))
    callee.setResultAttr(0, "llvm.signext", mark);
}

namespace {

/// Emits one `mgb.evaluate` through one variant.
class Evaluation {
public:
  /// `callee` is null if the variant emits itself.
  Evaluation(EvaluateOp op, const Implementation &variant, func::FuncOp callee)
      : op(op), variant(variant), callee(callee), builder(op.getLoc(), op) {}

  Value emit() {
    if (op.getLanes() == 0)
      return emitOrZero(builder, op.getMask(), op.getType(),
                        [&] { return callInPieces(op.getInputs()); });
    if (variant.lanes != 0)
      return op.getMask() ? callOnActiveLanes() : callInPieces(op.getInputs());
    return op.getMask() || !callee ? loopOverLanes() : callEachLane();
  }

private:
  Value call(ValueRange arguments) {
    return callee
               ? func::CallOp::create(builder, callee, arguments).getResult(0)
               : variant.emit(builder, arguments);
  }

  Value createZero(Type type) {
    return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  }

  Value extract(Value vector, OpFoldResult lane) {
    return vector::ExtractOp::create(builder, vector, lane);
  }

  Value callOnLane(OpFoldResult lane) {
    return call(llvm::map_to_vector(
        op.getInputs(), [&](Value input) { return extract(input, lane); }));
  }

  Value callEachLane() {
    auto results =
        llvm::map_to_vector(llvm::seq(op.getLanes()), [&](unsigned lane) {
          return callOnLane(builder.getIndexAttr(lane));
        });
    return vector::FromElementsOp::create(builder, op.getType(), results);
  }

  Value loopOverLanes() {
    auto index = [&](int64_t value) -> Value {
      return arith::ConstantIndexOp::create(builder, value);
    };
    Value begin = index(0), end = index(op.getLanes()), step = index(1);
    auto loop =
        scf::ForOp::create(builder, begin, end, step, createZero(op.getType()));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(loop.getBody());
    Value lane = loop.getInductionVar();
    Value result = emitOrZero(
        builder, op.getMask() ? extract(op.getMask(), lane) : Value(),
        getElementTypeOrSelf(op.getType()), [&] { return callOnLane(lane); });
    Value results = vector::InsertOp::create(
        builder, result, loop.getRegionIterArg(0), OpFoldResult(lane));
    scf::YieldOp::create(builder, results);
    return loop.getResult(0);
  }

  Value callInPieces(ValueRange inputs) {
    if (variant.lanes == 0)
      return call(inputs);
    auto operands = llvm::map_to_vector(
        inputs, [&](Value input) { return Expr(builder, input); });
    return mapInPieces(operands, variant.lanes, [&](ValueRange piece) {
      return Expr(builder, call(piece));
    });
  }

  /// A lane that is off takes the arguments of the last that is on.
  Value callOnActiveLanes() {
    Value mask = op.getMask();
    auto numbers = builder.getI32VectorAttr(
        llvm::to_vector(llvm::seq<int32_t>(op.getLanes())));
    Value any =
        vector::ReductionOp::create(builder, vector::CombiningKind::OR, mask);
    return emitOrZero(builder, any, op.getType(), [&] {
      Value all = arith::ConstantOp::create(builder, numbers);
      Value active = arith::SelectOp::create(builder, mask, all,
                                             createZero(all.getType()));
      Value last = arith::IndexCastOp::create(
          builder, builder.getIndexType(),
          vector::ReductionOp::create(builder, vector::CombiningKind::MAXUI,
                                      active));
      return callInPieces(
          llvm::map_to_vector(op.getInputs(), [&](Value input) -> Value {
            Value filler = vector::BroadcastOp::create(builder, input.getType(),
                                                       extract(input, last));
            return arith::SelectOp::create(builder, mask, input, filler);
          }));
    });
  }

  EvaluateOp op;
  const Implementation &variant;
  func::FuncOp callee;
  ImplicitLocOpBuilder builder;
};

struct LowerScalarCalls
    : mgb::impl::LowerScalarCallsPassBase<LowerScalarCalls> {
  using Base::Base;

  LogicalResult lower(EvaluateOp op, ExternOp prototype,
                      SymbolTableCollection &tables) {
    ModuleOp module = getOperation();
    bool isOnDevice = op->getParentOfType<gpu::GPUModuleOp>();
    TargetAttr target;
    SmallVector<std::string> backends{backend, "any"};
    if (backend.empty()) {
      target = isOnDevice ? getOrSetDevice(module) : getOrSetTarget(module);
      backends = getBackends(target, driver);
    }
    FailureOr<Variants> variants = findVariants(
        op, prototype, backends, [&](const Implementation &variant) {
          if (variant.lanes == 0)
            return true;
          return target && !isOnDevice &&
                 (variant.emit ||
                  fitsRegisters(prototype.getLoweredType(variant.lanes),
                                target));
        });
    if (failed(variants))
      return failure();

    const Implementation &variant = chooseVariant(*variants, op.getLanes());
    FailureOr<func::FuncOp> callee = func::FuncOp();
    if (!variant.emit) {
      callee = declareCallee(
          op, op.getCallee(), variant, prototype.getLoweredType(variant.lanes),
          tables.getSymbolTable(SymbolTable::getNearestSymbolTable(op)));
      if (failed(callee))
        return failure();
      if (!backend.empty())
        markSignedIntegers(*callee, prototype.getFunctionType());
      else if (variant.lanes == 0 && !isOnDevice)
        markNarrowIntegers(*callee, prototype.getFunctionType());
    }
    op.replaceAllUsesWith(Evaluation(op, variant, *callee).emit());
    op.erase();
    return success();
  }

  void runOnOperation() final {
    ModuleOp module = getOperation();
    Prototypes prototypes(module, /*scalar=*/true);
    if (prototypes.empty())
      return markAllAnalysesPreserved();
    SymbolTableCollection tables;
    auto visit = [&](Operation *op) -> WalkResult {
      if (auto evaluate = dyn_cast<EvaluateOp>(op))
        return lower(evaluate, prototypes.lookup(evaluate.getCallee()), tables);
      auto call = dyn_cast<mgb::CallOp>(op);
      if (isa<ApplyOp>(op) || (call && prototypes.lookup(call.getCallee())))
        return op->emitOpError("is not in loops yet: lower fusions first");
      return WalkResult::advance();
    };
    if (module.walk(visit).wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
