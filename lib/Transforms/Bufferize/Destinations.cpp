//===- Destinations.cpp - Where fusions could write -----------------------===//

#include "Destinations.h"

#include "../Buffers.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace mlir::mgb;
using bufferization::MaterializeInDestinationOp;
using bufferization::ToTensorOp;

OpOperand *mgb::getOpenDestination(Value value, Block *block) {
  auto fusion = value.getDefiningOp<FusionOp>();
  if (!fusion || fusion->getBlock() != block)
    return nullptr;
  OpOperand *init = fusion.getTiedOpOperand(cast<OpResult>(value));
  return init->get().getDefiningOp<tensor::EmptyOp>() ? init : nullptr;
}

void mgb::setDestination(OpOperand &init, Value destination) {
  Operation *empty = init.get().getDefiningOp();
  init.set(destination);
  if (empty->use_empty())
    empty->erase();
}

/// One-Shot Bufferize can tell whether a buffer's old elements are needed only
/// if nothing else reaches them. So the buffer must be known not to alias, and
/// be used in no other way.
static void offerAssignedBuffer(MaterializeInDestinationOp write,
                                bool argumentsMayAlias) {
  Value buffer = write.getDest();
  OpOperand *init = getOpenDestination(write.getSource(), write->getBlock());
  if (!init || !isa<MemRefType>(buffer.getType()) ||
      getValueType(buffer.getType()) != write.getSource().getType())
    return;
  Operation *fusion = init->getOwner();

  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  bool isArgument = !argumentsMayAlias && isFunctionArgument(buffer);
  bool isFresh = alloc && alloc->getBlock() == fusion->getBlock() &&
                 alloc->isBeforeInBlock(fusion);
  if (!isArgument && !isFresh)
    return;

  ToTensorOp read;
  for (Operation *user : buffer.getUsers()) {
    if (user == write || isa<memref::DimOp, func::ReturnOp>(user))
      continue;
    if (read || !isa<ToTensorOp>(user) ||
        user->getBlock() != write->getBlock() || write->isBeforeInBlock(user))
      return;
    read = cast<ToTensorOp>(user);
  }
  if (!read) {
    OpBuilder builder(fusion);
    read = ToTensorOp::create(builder, write.getLoc(), init->get().getType(),
                              buffer, /*restrict=*/true);
  } else if (fusion->isBeforeInBlock(read)) {
    read->moveBefore(fusion);
  }
  read.setWritable(true);
  setDestination(*init, read);
}

static bool haveSameShape(Value lhs, Value rhs) {
  return llvm::all_of(
      llvm::seq<int64_t>(getShape(lhs).size()), [&](int64_t axis) {
        return ShapedType::isStatic(getShape(lhs)[axis]) ||
               ValueBoundsConstraintSet::areEqual({lhs, axis}, {rhs, axis})
                   .value_or(false);
      });
}

static void offerCarriedValues(scf::ForOp loop) {
  for (auto [carried, next] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    OpOperand *init = getOpenDestination(next, loop.getBody());
    if (init && haveSameShape(carried, init->get()))
      setDestination(*init, carried);
  }
}

void mgb::offerDestinations(func::FuncOp function, bool argumentsMayAlias) {
  function.walk([&](MaterializeInDestinationOp write) {
    offerAssignedBuffer(write, argumentsMayAlias);
  });
  function.walk(offerCarriedValues);
}
