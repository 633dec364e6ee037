//===- Ownership.cpp - Who frees each buffer ------------------------------===//
//
// Functions follow upstream's rule: the caller owns each buffer that is
// returned, and a callee never frees an argument.
//
//===----------------------------------------------------------------------===//

#include "Ownership.h"

#include "../Buffers.h"
#include "Mgb/Dialect/Ops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::mgb;

static bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

/// Visits the users of `buffer`, and of all values that may alias it, each with
/// the op of the buffer's block that holds it, if any does. `isNew` names the
/// results that alias nothing.
static void
visitUsers(Value buffer, function_ref<bool(Value)> isNew,
           function_ref<void(Operation *user, Operation *holder)> visit) {
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (Operation *user : aliases[next].getUsers()) {
      Operation *holder = buffer.getParentBlock()->findAncestorOpInBlock(*user);
      visit(user, holder);
      if (!holder || isa<FusionOp>(user))
        continue;
      for (Value result :
           llvm::concat<OpResult>(user->getResults(), holder->getResults())) {
        if (isBuffer(result) && !isNew(result))
          aliases.insert(result);
      }
    }
  }
}

/// Whether `op` allocates memory that mgb assigns to and nothing frees, as
/// `mgb-import-buffers` does for an operator's result.
static bool isAdopted(Operation *op) {
  if (!isa<memref::AllocOp>(op))
    return false;
  bool isAssigned = false;
  bool isFreed = false;
  visitUsers(
      op->getResult(0), [](Value) { return false; },
      [&](Operation *user, Operation *) {
        isAssigned |= isa<bufferization::MaterializeInDestinationOp>(user);
        isFreed |= hasEffect<MemoryEffects::Free>(user);
      });
  return isAssigned && !isFreed;
}

BufferOwnership::BufferOwnership(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    sourceTypes[function.getName()] = function.getFunctionType();
  module.walk([&](Operation *op) {
    if ((hasEffect<MemoryEffects::Allocate>(op) ||
         hasEffect<MemoryEffects::Free>(op)) &&
        llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>) &&
        !isAdopted(op))
      sourceOps.insert(op);
  });
}

bool BufferOwnership::wasTensorResult(StringRef function,
                                      unsigned result) const {
  FunctionType type = sourceTypes.lookup(function);
  return type && isa<RankedTensorType>(type.getResult(result));
}

bool BufferOwnership::isOwned(Value buffer) const {
  if (auto call = buffer.getDefiningOp<func::CallOp>())
    return wasTensorResult(call.getCallee(),
                           cast<OpResult>(buffer).getResultNumber());
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  return alloc && !sourceOps.contains(alloc);
}

void BufferOwnership::copySharedResults(func::FuncOp function) const {
  function.walk([&](func::ReturnOp op) {
    auto isTensor = [&](OpOperand &operand) {
      return wasTensorResult(function.getName(), operand.getOperandNumber());
    };
    DenseSet<Value> returned;
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isTensor(operand))
        returned.insert(stripCasts(operand.get()));
    }
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    for (OpOperand &operand :
         llvm::make_filter_range(op->getOpOperands(), isTensor)) {
      Value buffer = stripCasts(operand.get());
      if (isOwned(buffer) && returned.insert(buffer).second)
        continue;
      Value copy = memref::AllocOp::create(
          builder, memref::getMixedSizes(builder, op.getLoc(), buffer),
          getElementTypeOrSelf(buffer));
      memref::CopyOp::create(builder, buffer, copy);
      if (copy.getType() != operand.get().getType())
        copy = memref::CastOp::create(builder, operand.get().getType(), copy);
      operand.set(copy);
    }
  });
}

bool BufferOwnership::freeAfterLastUses(func::FuncOp function) const {
  auto owns = [&](Value buffer) { return isOwned(buffer); };
  SmallVector<std::pair<Value, Operation *>> lastUses;
  bool isHandedOn = false;
  function.walk([&](Operation *op) {
    for (Value buffer : llvm::make_filter_range(op->getResults(), owns)) {
      Operation *last = op;
      bool isReturned = false;
      visitUsers(buffer, owns, [&](Operation *user, Operation *holder) {
        if (holder && !holder->hasTrait<OpTrait::IsTerminator>())
          last = last->isBeforeInBlock(holder) ? holder : last;
        else if (holder && isa<func::ReturnOp>(user))
          isReturned = true;
        else
          isHandedOn = true;
      });
      if (!isReturned)
        lastUses.emplace_back(buffer, last);
    }
  });
  if (isHandedOn)
    return false;

  OpBuilder builder(function.getContext());
  for (auto [buffer, last] : lastUses) {
    builder.setInsertionPointAfter(last);
    memref::DeallocOp::create(builder, buffer.getLoc(), buffer);
  }
  return true;
}

LogicalResult
BufferOwnership::protectSourceBuffers(func::FuncOp function) const {
  auto isForeign = [&](Value value) {
    return isBuffer(value) && !isOwned(stripCasts(value));
  };
  WalkResult result = function.walk([&](Operation *op) -> WalkResult {
    if (sourceOps.contains(op))
      op->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
                  UnitAttr::get(op->getContext()));
    // Upstream would free what such a call gives, and clone what is returned.
    if ((isa<CallOpInterface>(op) &&
         llvm::any_of(op->getResults(), isForeign)) ||
        (isa<func::ReturnOp>(op) && llvm::any_of(op->getOperands(), isForeign)))
      return op->emitOpError(
          "gives a memref whose owner is unknown, in a function whose "
          "loops or branches yield new tensors: pass a tensor, or use "
          "--mgb-bufferize=deallocate=false");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
