//===- ImportBuffers.cpp - From MegEngine's buffer form to tensors --------===//

#include "Buffers.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_IMPORTBUFFERSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// The buffer that `view` is part of, or null if that may be any, as after an
/// `arith.select`.
static Value getRoot(Value view) {
  Value root = stripViews(view);
  Operation *source = root.getDefiningOp();
  bool isKnown = source ? hasEffect<MemoryEffects::Allocate>(source, root)
                        : isFunctionArgument(root);
  return isKnown ? root : Value();
}

/// An operator's memref result is only a value. If anything but the operators
/// of its own block uses it, this gives it real memory.
static LogicalResult allocateIfShared(Operator op) {
  Value result = op.getResult();
  auto type = dyn_cast<MemRefType>(result.getType());
  if (!type || llvm::all_of(result.getUsers(), [&](Operation *user) {
        return isa<Operator, AssignOp, memref::DimOp>(user) &&
               user->getBlock() == op->getBlock();
      }))
    return success();

  MemRefType dense = MemRefType::Builder(type).setLayout({});
  if (dense != type && !memref::CastOp::areCastCompatible(dense, type))
    return op.emitOpError("gives a dense array, which its other users cannot "
                          "take as ")
           << type;

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  ReifiedRankedShapedTypeDims shapes;
  if (failed(reifyResultShapes(builder, op, shapes)))
    return failure();
  Value buffer = memref::AllocOp::create(
      builder, dense, decomposeMixedValues(shapes.front()).second);
  result.replaceAllUsesWith(
      dense == type ? buffer : memref::CastOp::create(builder, type, buffer));
  builder.setInsertionPointAfter(op);
  AssignOp::create(builder, result, buffer);
  return success();
}

namespace {

/// Follows the contents of each buffer through one block.
class BlockImporter {
public:
  explicit BlockImporter(MLIRContext *context) : builder(context) {}

  void import(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      builder.setInsertionPoint(&op);
      if (auto shaped = dyn_cast<Operator>(op))
        importOperator(shaped);
      else if (isa<AssignOp>(op))
        importAssign(op);
      else if (isa<memref::DimOp>(op))
        importDim(op);
      else if (&op == &block.back() ||
               mayAffectBuffers<MemoryEffects::Read, MemoryEffects::Write,
                                MemoryEffects::Free>(&op))
        flush();
    }
    if (!block.empty() && isa<mgb::ReturnOp>(block.back()))
      IRRewriter(builder).replaceOpWithNewOp<func::ReturnOp>(&block.back());
  }

private:
  void importOperator(Operator op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(read(operand.get()));
    op.getResult().setType(getValueType(op.getResult().getType()));
  }

  // The next two take plain ops, as an operand may no longer be a memref.

  void importDim(Operation &op) {
    if (isa<TensorType>(op.getOperand(0).getType()))
      IRRewriter(builder).replaceOpWithNewOp<tensor::DimOp>(
          &op, op.getOperand(0), op.getOperand(1));
  }

  void importAssign(Operation &op) {
    Location loc = op.getLoc();
    Value source = read(op.getOperand(0));
    Value destination = op.getOperand(1);
    auto type = cast<ShapedType>(getValueType(destination.getType()));
    bool isBuffer = isa<MemRefType>(destination.getType());

    // A broadcast checks dynamic extents, and copies from another buffer.
    if (source.getType() != type || !type.hasStaticShape() ||
        !source.getDefiningOp<Operator>()) {
      source = BroadcastOp::create(
          builder, loc, source,
          isBuffer ? memref::getMixedSizes(builder, loc, destination)
                   : tensor::getMixedSizes(builder, loc, destination));
    }
    if (isBuffer) {
      flushOtherViews(destination);
      contents[destination] = source;
      writes.insert_or_assign(getRoot(destination), Write{destination, loc});
    } else {
      reassigned[destination] = source;
    }
    op.erase();
  }

  /// The tensor that `operand` holds by now.
  Value read(Value operand) {
    if (!isa<MemRefType>(operand.getType()))
      return reassigned.lookup_or(operand, operand);
    flushOtherViews(operand);
    Value &tensor = contents[operand];
    if (!tensor)
      tensor = bufferization::ToTensorOp::create(
          builder, operand.getLoc(), getValueType(operand.getType()), operand,
          /*restrict=*/true);
    return tensor;
  }

  /// Writes must reach memory before another view of their buffer is used.
  void flushOtherViews(Value view) {
    Value root = getRoot(view);
    auto holdsOtherView = [&](Value key) {
      auto *write = writes.find(key);
      return write != writes.end() && write->second.destination != view;
    };
    if (holdsOtherView(root) || holdsOtherView(Value()) ||
        (!root && writes.size() > writes.count(Value())))
      flush();
  }

  void flush() {
    for (auto [destination, loc] : llvm::make_second_range(writes))
      bufferization::MaterializeInDestinationOp::create(
          builder, loc, Type(), contents[destination], destination,
          /*restrict=*/false, /*writable=*/true);
    writes.clear();
    contents.shrink_and_clear();
  }

  struct Write {
    Value destination;
    Location loc;
  };

  OpBuilder builder;
  DenseMap<Value, Value> contents;
  /// Operator results that have been assigned to.
  DenseMap<Value, Value> reassigned;
  /// What has not reached memory yet, by root buffer.
  llvm::MapVector<Value, Write> writes;
};

struct ImportBuffers : mgb::impl::ImportBuffersPassBase<ImportBuffers> {
  void runOnOperation() final {
    func::FuncOp function = getOperation();
    if (function
            .walk(
                [](Operator op) -> WalkResult { return allocateIfShared(op); })
            .wasInterrupted())
      return signalPassFailure();
    function.walk(
        [&](Block *block) { BlockImporter(&getContext()).import(*block); });
  }
};

} // namespace
