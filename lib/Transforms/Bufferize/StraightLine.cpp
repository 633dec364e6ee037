//===- StraightLine.cpp - In-place decisions in one pass ------------------===//

#include "StraightLine.h"

#include "../Buffers.h"
#include "Destinations.h"
#include "Windows.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::mgb;
using bufferization::MaterializeInDestinationOp;
using bufferization::ToTensorOp;

static bool areNew(ValueRange outputs) {
  return llvm::all_of(outputs, [](Value output) {
    return output.getDefiningOp<tensor::EmptyOp>() && output.hasOneUse();
  });
}

/// Whether only one read and one later assignment reach the elements.
static bool isPlainBuffer(Value buffer, bool argumentsMayAlias) {
  bool isArgument = isa<BlockArgument>(buffer) && !argumentsMayAlias;
  if (!isa<MemRefType>(buffer.getType()) ||
      (!isArgument && !buffer.getDefiningOp<memref::AllocOp>()))
    return false;
  Operation *read = nullptr;
  Operation *write = nullptr;
  for (Operation *user : buffer.getUsers()) {
    if (isa<memref::DimOp, func::ReturnOp>(user))
      continue;
    if (!isa<ToTensorOp, MaterializeInDestinationOp>(user) ||
        user->getBlock() != buffer.getParentBlock() ||
        std::exchange(isa<ToTensorOp>(user) ? read : write, user))
      return false;
  }
  return !read || !write || read->isBeforeInBlock(write);
}

bool mgb::isStraightLine(func::FuncOp function, bool argumentsMayAlias) {
  auto isFreeOfTensors = [](Operation *op) {
    return llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) &&
           llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
  };
  auto isSimple = [&](Operation &op) {
    return TypeSwitch<Operation *, bool>(&op)
        .Case<FusionOp, mgb::CallOp>(
            [](auto kernel) { return areNew(kernel.getOutputs()); })
        .Case([](tensor::InsertSliceOp insert) {
          return insert.getSourceType().getRank() == insert.getType().getRank();
        })
        .Case([&](ToTensorOp read) {
          return isPlainBuffer(read.getBuffer(), argumentsMayAlias);
        })
        .Case([&](MaterializeInDestinationOp write) {
          return isPlainBuffer(write.getDest(), argumentsMayAlias);
        })
        .Case<arith::ConstantOp, func::ReturnOp, tensor::DimOp, tensor::EmptyOp,
              tensor::ExtractOp>([](auto) { return true; })
        .Default([&](Operation *other) {
          return other->getNumRegions() == 0 && isFreeOfTensors(other);
        });
  };
  return function.getBody().hasOneBlock() &&
         llvm::all_of(function.front(), isSimple);
}

namespace {

/// A buffer holds one tensor at a time, and may take another once that is dead.
/// Times are positions in the block, counted from 1 before any op is added.
class Resolver {
public:
  explicit Resolver(func::FuncOp function);

  void run();

private:
  void placeResult(OpResult result);
  void placeInsertion(tensor::InsertSliceOp insert);
  void placeAssignment(MaterializeInDestinationOp write);
  Value createCopy(Value tensor, Operation *before);
  /// Notes that `tensor` is now what `buffer` holds; a null one is a temporary.
  void hold(Value buffer, Value tensor) {
    writable[tensor] = buffer;
    if (buffer)
      contents[buffer] = tensor;
  }
  void redirect(OpOperand &output, Value destination) {
    times.erase(output.get().getDefiningOp());
    setDestination(output, destination);
  }
  size_t getTime(Value value) const {
    return times.lookup(value.getDefiningOp());
  }

  SmallVector<Operation *> ops;
  SymbolicShapes shapes;
  DenseMap<Operation *, size_t> times;
  DenseMap<Value, size_t> lastReads;
  /// For an insertion, when its destination was read before.
  DenseMap<Operation *, size_t> previousReads;
  /// The tensors that may be overwritten, each with the buffer that holds it.
  DenseMap<Value, Value> writable;
  /// What each buffer that is assigned to holds, if anything yet.
  DenseMap<Value, Value> contents;
  /// The buffer that a tensor ends up in, after any insertions into it.
  DenseMap<Value, Value> targets;
};

} // namespace

Resolver::Resolver(func::FuncOp function)
    : ops(llvm::make_pointer_range(function.front())),
      shapes(function.getContext()) {
  for (auto [position, op] : llvm::enumerate(ops)) {
    times[op] = position + 1;
    if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
      previousReads[op] = lastReads.lookup(insert.getDest());
    if (!isa<tensor::DimOp>(op)) {
      for (Value operand : op->getOperands())
        lastReads[operand] = position + 1;
    }
  }

  for (BlockArgument argument : function.getArguments()) {
    if (isWritableArgument(argument))
      hold({}, argument);
  }
  for (auto write : function.getOps<MaterializeInDestinationOp>()) {
    Value buffer = write.getDest();
    for (Operation *user : buffer.getUsers()) {
      if (isa<ToTensorOp>(user))
        hold(buffer, user->getResult(0));
    }
    Value first = write.getSource();
    while (auto insert = first.getDefiningOp<tensor::InsertSliceOp>())
      first = insert.getDest();
    if (getValueType(buffer.getType()) == first.getType())
      targets.try_emplace(first, buffer);
  }
}

Value Resolver::createCopy(Value tensor, Operation *before) {
  OpBuilder builder(before);
  return bufferization::AllocTensorOp::create(
      builder, before->getLoc(), cast<RankedTensorType>(tensor.getType()),
      ValueRange(), tensor);
}

/// Has a fusion write to the buffer that its result is bound for, if it can.
void Resolver::placeResult(OpResult result) {
  hold({}, result);
  auto fusion = dyn_cast<FusionOp>(result.getOwner());
  Value buffer = targets.lookup(result);
  if (!fusion || !buffer || getTime(buffer) > times[fusion])
    return;
  Value old = contents.lookup(buffer);
  if (old && (old.getType() != result.getType() ||
              lastReads.lookup(old) > times[fusion] ||
              !canOverwrite(result, old, /*window=*/{}, shapes)))
    return;
  if (!old) {
    OpBuilder builder(fusion);
    old = ToTensorOp::create(builder, fusion.getLoc(), result.getType(), buffer,
                             /*restrict=*/true, /*writable=*/true);
  } else if (getTime(old) > times[fusion]) {
    old.getDefiningOp()->moveBefore(fusion);
  }
  redirect(*fusion.getTiedOpOperand(result), old);
  hold(buffer, result);
}

/// Has the fusion that gives the slice write it in place, if it can.
void Resolver::placeInsertion(tensor::InsertSliceOp insert) {
  Value array = insert.getDest();
  Value slice = insert.getSource();
  bool needsCopy = !writable.contains(array) ||
                   lastReads[array] > times[insert] || slice == array;

  OpOperand *output = getOpenDestination(slice, insert->getBlock());
  size_t time = getTime(slice);
  bool isDirect =
      output && slice.hasOneUse() &&
      llvm::all_of(insert->getOperands().drop_front(),
                   [&](Value used) { return getTime(used) < time; });
  if (isDirect && !needsCopy)
    isDirect = previousReads[insert] <= time &&
               canOverwrite(cast<OpResult>(slice), array, insert, shapes);

  Operation *writer = isDirect ? output->getOwner() : insert;
  hold(needsCopy ? Value() : writable[array], insert);
  if (needsCopy)
    insert.getDestMutable().assign(createCopy(array, writer));
  if (isDirect) {
    OpBuilder builder(writer);
    redirect(*output, tensor::ExtractSliceOp::create(
                          builder, insert.getLoc(), insert.getSourceType(),
                          insert.getDest(), insert.getMixedOffsets(),
                          insert.getMixedSizes(), insert.getMixedStrides()));
  }
}

/// Saves what the buffer holds, if that is still needed.
void Resolver::placeAssignment(MaterializeInDestinationOp write) {
  Value old = contents.lookup(write.getDest());
  writable.erase(old);
  if (!old || old == write.getSource() || lastReads.lookup(old) < times[write])
    return;
  old.replaceUsesWithIf(createCopy(old, write), [&](OpOperand &use) {
    return times.lookup(use.getOwner()) > times[write];
  });
}

void Resolver::run() {
  // Other ops may be erased on the way, once they have been passed.
  for (Operation *op : ops) {
    shapes.visit(op);
    if (isa<FusionOp, mgb::CallOp>(op)) {
      for (OpResult result : op->getResults())
        placeResult(result);
    } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
      placeInsertion(insert);
    } else if (auto write = dyn_cast<MaterializeInDestinationOp>(op)) {
      placeAssignment(write);
    }
  }
}

void mgb::resolveConflicts(func::FuncOp function) { Resolver(function).run(); }
