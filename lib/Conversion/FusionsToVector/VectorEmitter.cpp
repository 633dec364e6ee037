//===- VectorEmitter.cpp - A kernel in vector code ------------------------===//

#include "VectorEmitter.h"

#include "Mgb/Codegen/KernelEmitter.h"
#include "Mgb/Codegen/Storage.h"
#include "VectorAccess.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

class VectorEmitter : KernelEmitter {
public:
  VectorEmitter(const LoopPlan &plan, ImplicitLocOpBuilder &builder,
                ValueRange operands)
      : KernelEmitter(plan.graph, builder, operands), plan(plan),
        index(builder) {}

  void emit(Value firstItem, Value endItem);

private:
  /// One step of the vector loop.
  struct Step {
    /// 0 outside the vector loop.
    unsigned lanes = 0;
    Value mask;
  };

  /// A row kept between sweeps.
  struct Stage {
    Value buffer;
    std::optional<unsigned> filledIn;
  };

  Operation *createLoop(const Range &range, ValueRange carried) final;
  void createYield(ValueRange carried) final {
    scf::YieldOp::create(builder, carried);
  }
  Value emitIndex(AffineExpr expr) final;
  Value emitLoad(const KernelNode &node) final;
  void emitStore(const KernelNode &node, Value value) final;
  void emitInnerLoop(const Loop &loop, Accumulators &accumulators) final;
  std::pair<unsigned, bool> getAccumulatorLanes() final;
  Value recall(NodeId id) final;
  void onEmitted(NodeId id, Value value) final;

  Value flatten(unsigned operand);
  void emitItem(Value item, const LoopPlan::Partition &work);
  void emitTiles(Value firstTile, Value endTile,
                 const LoopPlan::Partition &work);
  void emitTail(AffineExpr begin, AffineExpr end, unsigned mainWidth,
                MutableArrayRef<Value> carried, function_ref<void()> body);
  void prefetchNextRow();
  VectorAccess locate(Value buffer, const Polynomial &address, Value mask);
  VectorAccess locateStage(const Stage &stage);

  /// The value of `expr` in lane 0.
  Value emitScalar(AffineExpr expr) {
    return index.expand(expr, dims, symbols);
  }
  Value emitScalar(const Polynomial &expr) {
    return emitScalar(expr.toExpr(builder.getContext()));
  }
  unsigned getVectorDim() const { return plan.vectorLoop.back(); }
  bool isVector(uint64_t dims) const {
    return step.lanes != 0 && (dims >> getVectorDim() & 1);
  }
  /// Whether the vector loop's length is known to be below, or a multiple of,
  /// `width`.
  bool isShorterThan(unsigned width) const { return length && *length < width; }
  bool isMultipleOf(unsigned width) const {
    return length && *length % width == 0;
  }

  const LoopPlan &plan;
  IndexBuilder index;
  std::optional<int64_t> length = getConstant(graph.getSize(plan.vectorLoop));
  /// Each memref operand with rank 1, indexed by address.
  SmallVector<Value> buffers;
  llvm::SmallDenseMap<NodeId, Stage> stages;
  Step step;
};

} // namespace

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value VectorEmitter::flatten(unsigned operand) {
  Value buffer = operands[operand];
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || (type.getRank() == 1 && type.getLayout().isIdentity()))
    return buffer;

  ArrayRef<AffineExpr> layout = graph.getLayout(operand);
  Value size = emitScalar(layout.front() + 1);
  for (auto [axis, stride] : llvm::enumerate(layout.drop_front())) {
    Value last = index.sub(builder.createOrFold<memref::DimOp>(buffer, axis),
                           index.constant(1));
    size = index.add(size, index.max(index.mul(last, emitScalar(stride)),
                                     index.constant(0)));
  }
  std::optional<int64_t> known = getConstantIntValue(size);
  auto flat = MemRefType::get(known.value_or(ShapedType::kDynamic),
                              type.getElementType(), AffineMap(),
                              type.getMemorySpace());
  return memref::ReinterpretCastOp::create(
      builder, flat, buffer, builder.getIndexAttr(0),
      ArrayRef(getAsOpFoldResult(size)), {builder.getIndexAttr(1)});
}

Value VectorEmitter::emitIndex(AffineExpr expr) {
  if (!isVector(getDimMask(expr)))
    return emitScalar(expr);
  SmallVector<Value> laneDims = dims;
  laneDims[getVectorDim()] = index.add(
      dims[getVectorDim()],
      vector::StepOp::create(
          builder, VectorType::get(step.lanes, builder.getIndexType())));
  return index.expand(expr, laneDims, symbols);
}

VectorAccess VectorEmitter::locate(Value buffer, const Polynomial &address,
                                   Value mask) {
  std::optional<Polynomial> stride = address.getStride(getVectorDim());
  if (stride && stride->getConstant())
    return {buffer, step.lanes, stride->getConstant(), emitScalar(address),
            mask};
  return {buffer, step.lanes, std::nullopt,
          emitIndex(address.toExpr(builder.getContext())), mask};
}

Value VectorEmitter::emitLoad(const KernelNode &node) {
  Value buffer = buffers[node.buffer];
  Polynomial address = graph.getAddress(node);
  Value mask = emitGuards(node.access.guards);

  if (step.lanes != 0 && address.getStride(getVectorDim()) != Polynomial(0)) {
    if (mask)
      mask = broadcast(mask, step.lanes);
    if (step.mask)
      mask = mask ? arith::AndIOp::create(builder, mask, step.mask) : step.mask;
    return locate(buffer, address, mask).load(builder);
  }

  auto load = [&]() -> Value {
    return memref::LoadOp::create(builder, buffer, emitScalar(address));
  };
  if (!mask)
    return load();
  if (isa<VectorType>(mask.getType()))
    mask =
        vector::ReductionOp::create(builder, vector::CombiningKind::OR, mask);
  Type type = getElementTypeOrSelf(buffer);
  auto branch = scf::IfOp::create(builder, type, mask, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(branch.thenBlock());
  createYield(load());
  builder.setInsertionPointToEnd(branch.elseBlock());
  createYield({arith::ConstantOp::create(builder, builder.getZeroAttr(type))});
  return branch.getResult(0);
}

void VectorEmitter::emitStore(const KernelNode &node, Value value) {
  Value buffer = buffers[node.buffer];
  Polynomial address = graph.getAddress(node);
  if (isVector(node.dims))
    locate(buffer, address, step.mask)
        .store(builder, broadcast(value, step.lanes));
  else
    memref::StoreOp::create(builder, value, buffer, emitScalar(address));
}

VectorAccess VectorEmitter::locateStage(const Stage &stage) {
  SmallVector<unsigned> order;
  for (const LoopPlan::Dims &loop : plan.rowLoops)
    order.append(loop);
  return locate(stage.buffer, Polynomial(graph.getPosition(order)), step.mask);
}

Value VectorEmitter::recall(NodeId id) {
  Stage stage = stages.lookup(id);
  if (!stage.filledIn || stage.filledIn == currentSweep)
    return {};
  return fromMemory(builder, locateStage(stage).load(builder),
                    graph.getNodes()[id].elementType);
}

void VectorEmitter::onEmitted(NodeId id, Value value) {
  auto entry = stages.find(id);
  if (entry == stages.end())
    return;
  entry->second.filledIn = currentSweep;
  locateStage(entry->second)
      .store(builder, broadcast(toMemory(builder, value), step.lanes));
}

/// Fetches the part of the next row that matches the current step.
void VectorEmitter::prefetchNextRow() {
  for (const KernelNode &node : graph.getNodes()) {
    if (!node.accessesMemory() || !node.access.guards.empty())
      continue;
    Polynomial address = graph.getAddress(node);
    std::optional<Polynomial> distance =
        address.getStride(plan.itemLoops.back().back());
    if (address.getStride(getVectorDim()) != Polynomial(1) || !distance ||
        *distance == 0)
      continue;
    Value buffer = buffers[node.buffer];
    unsigned perLine = kCacheLineBytes * 8 /
                       getElementTypeOrSelf(buffer).getIntOrFloatBitWidth();
    for (unsigned lane = 0; lane < step.lanes; lane += perLine)
      memref::PrefetchOp::create(
          builder, buffer, emitScalar(address + *distance + lane),
          /*isWrite=*/node.kind == KernelNode::Store, /*localityHint=*/3,
          /*isDataCache=*/true);
  }
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Operation *VectorEmitter::createLoop(const Range &range, ValueRange carried) {
  Value lower = emitScalar(range.lower);
  Value upper = emitScalar(range.upper.front());
  for (AffineExpr bound : llvm::drop_begin(range.upper))
    upper = index.min(upper, emitScalar(bound));
  return scf::ForOp::create(builder, lower, upper, index.constant(range.step),
                            carried);
}

/// Covers what a main loop of `mainWidth` leaves, one vector at a time.
void VectorEmitter::emitTail(AffineExpr begin, AffineExpr end,
                             unsigned mainWidth, MutableArrayRef<Value> carried,
                             function_ref<void()> body) {
  if (isMultipleOf(mainWidth))
    return;
  unsigned lanes = plan.schedule.getLanes();
  // The tail adds into the first vector of each accumulator.
  auto narrow = llvm::map_to_vector(carried, [&](Value wide) -> Value {
    return builder.createOrFold<vector::ExtractStridedSliceOp>(wide, 0, lanes,
                                                               1);
  });
  SmallVector<Value> wide(carried);
  llvm::copy(narrow, carried.begin());
  emitLoop(getVectorDim(), {begin, {end}, lanes}, carried, [&] {
    llvm::SaveAndRestore inTail(step, {lanes, {}});
    if (!isMultipleOf(lanes))
      step.mask = vector::CreateMaskOp::create(
          builder, VectorType::get(lanes, builder.getI1Type()),
          emitScalar(end - getDim(getVectorDim())));
    body();
  });
  for (auto [value, whole] : llvm::zip_equal(carried, wide))
    value =
        builder.createOrFold<vector::InsertStridedSliceOp>(value, whole, 0, 1);
}

std::pair<unsigned, bool> VectorEmitter::getAccumulatorLanes() {
  return {plan.isAlongRow() ? plan.getWidth() : step.lanes, plan.isAlongRow()};
}

void VectorEmitter::emitInnerLoop(const Loop &loop,
                                  Accumulators &accumulators) {
  if (!plan.isAlongRow())
    return KernelEmitter::emitInnerLoop(loop, accumulators);

  // Unrolling is for the sake of accumulators; without any it only adds code.
  unsigned width = accumulators.getPartials().empty() ? plan.schedule.getLanes()
                                                      : plan.getWidth();
  AffineExpr mainEnd = loop.end.floorDiv(width) * width;
  if (!isShorterThan(width)) {
    emitBlockedLoop({loop.dim, mainEnd}, width, accumulators, [&] {
      llvm::SaveAndRestore inMainLoop(step, {width, {}});
      if (plan.schedule.getPrefetch() && currentSweep == 1 &&
          !plan.itemLoops.empty())
        prefetchNextRow();
      emitStep(accumulators);
    });
  }
  emitTail(mainEnd, loop.end, width, accumulators.getPartials(),
           [&] { emitStep(accumulators, step.mask); });
}

void VectorEmitter::emitItem(Value item, const LoopPlan::Partition &work) {
  // Peels the fastest-varying coordinate off the item's number.
  auto peel = [&](Value extent) {
    Value rest = index.div(item, extent);
    return index.sub(std::exchange(item, rest), index.mul(rest, extent));
  };
  Value tile = peel(work.numTiles);
  uint64_t itemDims = 0;
  for (const LoopPlan::Dims &loop : llvm::reverse(plan.itemLoops)) {
    dims[loop.back()] = &loop == plan.itemLoops.begin()
                            ? item
                            : peel(emitScalar(graph.getSize(loop)));
    itemDims |= getDimMask(loop);
  }
  if (plan.isAlongRow() || plan.vectorLoop.empty())
    return emitRow();
  hoist(itemDims);
  emitTiles(tile, index.add(tile, index.constant(1)), work);
}

/// Runs the vector loop, which is parallel, over a range of its tiles.
void VectorEmitter::emitTiles(Value firstTile, Value endTile,
                              const LoopPlan::Partition &work) {
  AffineExpr begin = getZero();
  AffineExpr end = graph.getSize(plan.vectorLoop);
  if (!isConstantIntValue(work.numTiles, 1)) {
    begin = getDim(addDim(index.mul(firstTile, work.tileLength)));
    end = getDim(addDim(
        index.min(index.mul(endTile, work.tileLength), emitScalar(end))));
  }

  unsigned width = plan.getWidth();
  AffineExpr mainEnd = isMultipleOf(width) ? end : end.floorDiv(width) * width;
  if (!isShorterThan(width)) {
    emitLoop(getVectorDim(), {begin, {mainEnd}, width}, {}, [&] {
      llvm::SaveAndRestore inMainLoop(step, {width, {}});
      emitRow();
    });
  }
  emitTail(mainEnd, end, width, {}, [&] { emitRow(); });
}

void VectorEmitter::emit(Value firstItem, Value endItem) {
  for (NodeId id : plan.staged) {
    Type type = getStorageType(
        MemRefType::get(plan.rowCapacity, graph.getNodes()[id].elementType));
    stages[id].buffer =
        memref::AllocaOp::create(builder, cast<MemRefType>(type),
                                 builder.getI64IntegerAttr(kCacheLineBytes));
  }
  for (unsigned operand : llvm::seq<unsigned>(operands.size()))
    buffers.push_back(flatten(operand));
  llvm::fill(dims, index.constant(0));
  for (const LoopPlan::Dims &loop : plan.rowLoops)
    rowLoops.push_back({loop.back(), graph.getSize(loop)});

  LoopPlan::Partition work = plan.partition(index, symbols);
  hoist(0);
  // Tiles that follow one another need no loop of their own, nor its registers.
  if (plan.itemLoops.empty() && !plan.isAlongRow() && !plan.vectorLoop.empty())
    return emitTiles(firstItem, endItem, work);
  unsigned item = addDim();
  emitLoop(item, {getDim(addDim(firstItem)), {getDim(addDim(endItem))}}, {},
           [&] { emitItem(dims[item], work); });
}

void mgb::emitVectorKernel(const LoopPlan &plan, func::FuncOp kernel) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  ValueRange items = kernel.getArguments().take_back(2);
  VectorEmitter(plan, builder, kernel.getArguments().drop_back(2))
      .emit(items[0], items[1]);
}
