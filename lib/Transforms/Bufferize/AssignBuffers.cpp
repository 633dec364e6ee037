//===- AssignBuffers.cpp - From fusions on tensors to memrefs -------------===//

#include "Copies.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_ASSIGNBUFFERSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;
using bufferization::MaterializeInDestinationOp;
using bufferization::ToTensorOp;

/// Rewrites a constant that is used outside fusions in upstream's terms.
static void lowerConstant(SconstOp op) {
  if (isa<FusionOp>(op->getParentOp()))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  TypedAttr value = op.getValue();
  if (op.getType().isUnsignedInteger())
    value = builder.getIntegerAttr(
        builder.getIntegerType(op.getType().getIntOrFloatBitWidth()),
        cast<IntegerAttr>(value).getValue());
  Value constant = arith::ConstantOp::create(builder, value);
  if (constant.getType() != op.getType())
    constant =
        UnrealizedConversionCastOp::create(builder, op.getType(), constant)
            .getResult(0);
  op.replaceAllUsesWith(constant);
  op.erase();
}

/// Makes the buffer that `write` assigns to the destination of the fusion that
/// computes the value. One-Shot Bufferize undoes that if the buffer's old
/// elements are still needed, which it can tell only if nothing else reaches
/// them. So the buffer must be known not to alias, and be used in no other way.
static void offerDestination(MaterializeInDestinationOp write,
                             bool argumentsMayAlias) {
  Value buffer = write.getDest();
  auto fusion = write.getSource().getDefiningOp<FusionOp>();
  if (!fusion || fusion->getBlock() != write->getBlock() ||
      !isa<MemRefType>(buffer.getType()) ||
      getValueType(buffer.getType()) != write.getSource().getType())
    return;
  OpOperand *init = fusion.getTiedOpOperand(cast<OpResult>(write.getSource()));
  if (!init->get().getDefiningOp<tensor::EmptyOp>())
    return;

  auto argument = dyn_cast<BlockArgument>(buffer);
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  bool isArgument = argument && !argumentsMayAlias &&
                    argument.getOwner()->isEntryBlock() &&
                    isa<func::FuncOp>(argument.getOwner()->getParentOp());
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
  Operation *empty = init->get().getDefiningOp();
  init->set(read);
  if (empty->use_empty())
    empty->erase();
}

/// Copies each returned tensor that would not have a new buffer to itself.
static void copySharedResults(func::ReturnOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  DenseSet<Value> returned;
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (!isa<TensorType>(value.getType()) || !isArrayType(value.getType()))
      continue;
    Value storage = value;
    if (auto fusion = value.getDefiningOp<FusionOp>())
      storage = fusion.getTiedOpOperand(cast<OpResult>(value))->get();
    Operation *source = storage.getDefiningOp();
    if (returned.insert(value).second && source &&
        !isa<ToTensorOp, arith::ConstantOp>(source))
      continue;
    Value empty = tensor::EmptyOp::create(
        builder, tensor::getMixedSizes(builder, op.getLoc(), value),
        getElementTypeOrSelf(value));
    operand.set(createCopy(builder, op.getLoc(), value, empty).getResult(0));
  }
}

static void replaceByFusion(memref::CopyOp copy) {
  Value source = copy.getSource();
  Value target = copy.getTarget();
  if (!isArrayType(source.getType()) || !isArrayType(target.getType()) ||
      getShape(source) != getShape(target))
    return;
  OpBuilder builder(copy);
  if (source != target)
    createCopy(builder, copy.getLoc(), source, target);
  copy.erase();
}

/// Frees `alloc` after its last use, unless it may outlive its block.
static void freeAfterLastUse(memref::AllocOp alloc,
                             const DenseMap<Operation *, size_t> &positions) {
  Operation *last = alloc;
  SmallVector<Value> views{alloc};
  while (!views.empty()) {
    for (Operation *user : views.pop_back_val().getUsers()) {
      Operation *ancestor = alloc->getBlock()->findAncestorOpInBlock(*user);
      if (!ancestor || user->hasTrait<OpTrait::IsTerminator>() ||
          isa<memref::DeallocOp, ToTensorOp>(user))
        return;
      if (isa<ViewLikeOpInterface>(user))
        views.push_back(user->getResult(0));
      else if (llvm::any_of(user->getResultTypes(),
                            llvm::IsaPred<BaseMemRefType>))
        return;
      if (positions.lookup(last) < positions.lookup(ancestor))
        last = ancestor;
    }
  }
  OpBuilder builder(alloc.getContext());
  builder.setInsertionPointAfter(last);
  memref::DeallocOp::create(builder, alloc.getLoc(), alloc);
}

/// Frees the temporaries that fusions write.
static void freeTemporaries(Block *block) {
  DenseMap<Operation *, size_t> positions;
  for (auto [position, op] : llvm::enumerate(*block))
    positions[&op] = position;
  for (auto alloc : block->getOps<memref::AllocOp>()) {
    if (llvm::any_of(alloc->getUsers(), llvm::IsaPred<FusionOp>))
      freeAfterLastUse(alloc, positions);
  }
}

static bool hasTensors(ModuleOp module) {
  auto isTensor = llvm::IsaPred<TensorType>;
  return module
      .walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (llvm::any_of(op->getResultTypes(), isTensor))
          return WalkResult::interrupt();
        if (auto function = dyn_cast<func::FuncOp>(op);
            function && llvm::any_of(function.getArgumentTypes(), isTensor))
          return WalkResult::interrupt();
        return isa<FusionOp>(op) ? WalkResult::skip() : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
struct AssignBuffers : mgb::impl::AssignBuffersPassBase<AssignBuffers> {
  void runOnOperation() final {
    ModuleOp module = getOperation();
    module.walk(lowerConstant);
    if (!hasTensors(module))
      return;

    SymbolTableCollection symbols;
    SymbolUserMap callers(symbols, module);
    for (auto function : module.getOps<func::FuncOp>()) {
      function.walk([&](MaterializeInDestinationOp write) {
        offerDestination(write, !callers.useEmpty(function));
      });
      function.walk(copySharedResults);
    }

    bufferization::OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.setFunctionBoundaryTypeConversion(
        bufferization::LayoutMapOption::IdentityLayoutMap);
    bufferization::BufferizationState state;
    if (failed(
            bufferization::runOneShotModuleBufferize(module, options, state)))
      return signalPassFailure();

    module.walk(replaceByFusion);
    module.walk(freeTemporaries);
    module.walk(splitWideConcat);
  }
};
} // namespace
