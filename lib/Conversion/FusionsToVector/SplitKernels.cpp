//===- SplitKernels.cpp - Kernels whose tasks share rows ------------------===//
//
// Each task leaves the state of its accumulators in scratch memory, in a slot
// for its chunk and row. A serial kernel merges the slots of each row in order,
// and leaves there what the later sweeps need of the result.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"
#include "Mgb/Codegen/Storage.h"
#include "VectorEmitter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

class SplitEmitter : VectorEmitter {
public:
  /// `batch` is the scratch memory, the first item and the number of items.
  SplitEmitter(const LoopPlan &plan, ImplicitLocOpBuilder &builder,
               ValueRange operands, ValueRange batch, unsigned sweep);

  void emitPieces(Value firstPiece, Value endPiece);
  void emitMerge();

private:
  /// An array of slots, somewhere in the scratch memory.
  struct Plane {
    Value buffer;
    Type elementType;
  };

  Value recall(NodeId id) final;

  Plane addPlane(Type elementType);
  Value getSlot(Value chunk);
  Value load(const Plane &plane, Value chunk);
  void store(const Plane &plane, Value chunk, Value value);
  void loadState(Accumulators &accumulators, Value chunk);
  void storeState(Accumulators &accumulators, Value chunk);

  void enterBatchItem(Value position);
  void emitRowChunk(Value chunk);
  void emitColumnChunk(Value chunk);
  void emitColumnBlocks(Value chunk);
  void mergeChunks();

  /// Columns keep running totals in their slots, and rows only a result.
  Accumulators createSlotAccumulators() {
    return createAccumulators(step.lanes, /*isLong=*/!plan.isAlongRow());
  }

  Value scratch;
  Value firstItem;
  Value numItems;
  unsigned sweep;
  int64_t usedBytes = 0;
  llvm::MapVector<NodeId, Plane> rowValues;
  SmallVector<Plane> statePlanes;
  /// The place of the current item in the batch.
  Value batchPosition;
};

} // namespace

SplitEmitter::SplitEmitter(const LoopPlan &plan, ImplicitLocOpBuilder &builder,
                           ValueRange operands, ValueRange batch,
                           unsigned sweep)
    : VectorEmitter(plan, builder, operands), scratch(batch[0]),
      firstItem(batch[1]), numItems(batch[2]), sweep(sweep) {
  currentSweep = sweep;
  for (NodeId id : graph.getRowValues())
    rowValues[id] = addPlane(graph.getNodes()[id].elementType);
  for (Accumulators sample = createSlotAccumulators();
       Value value : sample.getState())
    statePlanes.push_back(addPlane(value.getType()));
  if (usedBytes > cast<MemRefType>(scratch.getType()).getNumElements())
    llvm::reportFatalInternalError("the state of split rows outgrew its bound");
  hoist(0);
}

//===----------------------------------------------------------------------===//
// Slots
//===----------------------------------------------------------------------===//

SplitEmitter::Plane SplitEmitter::addPlane(Type elementType) {
  auto type = cast<MemRefType>(
      getStorageType(MemRefType::get(plan.numSlots, elementType)));
  Value buffer = memref::ViewOp::create(
      builder, type, scratch, index.constant(usedBytes), ValueRange());
  usedBytes += plan.numSlots * type.getElementTypeBitWidth() / 8;
  return {buffer, elementType};
}

Value SplitEmitter::getSlot(Value chunk) {
  Value piece = index.add(index.mul(chunk, numItems), batchPosition);
  if (plan.isAlongRow())
    return piece;
  return index.add(index.mul(piece, work.tileLength),
                   emitScalar(getDim(item.tile.dim) - item.tile.begin));
}

Value SplitEmitter::load(const Plane &plane, Value chunk) {
  Value slot = getSlot(chunk);
  Value value =
      plan.isAlongRow()
          ? memref::LoadOp::create(builder, plane.buffer, slot)
          : VectorAccess{plane.buffer, step.lanes, 1, slot}.load(builder);
  return fromMemory(builder, value, plane.elementType);
}

void SplitEmitter::store(const Plane &plane, Value chunk, Value value) {
  value = toMemory(builder, value);
  if (plan.isAlongRow())
    memref::StoreOp::create(builder, value, plane.buffer, getSlot(chunk));
  else
    VectorAccess{plane.buffer, step.lanes, 1, getSlot(chunk)}.store(builder,
                                                                    value);
}

void SplitEmitter::loadState(Accumulators &accumulators, Value chunk) {
  for (auto [value, plane] :
       llvm::zip_equal(accumulators.getState(), statePlanes))
    value = load(plane, chunk);
}

void SplitEmitter::storeState(Accumulators &accumulators, Value chunk) {
  for (auto [value, plane] :
       llvm::zip_equal(accumulators.getState(), statePlanes))
    store(plane, chunk, value);
}

Value SplitEmitter::recall(NodeId id) {
  auto *entry = rowValues.find(id);
  if (entry == rowValues.end() || graph.getNodes()[id].sweepsBefore > sweep)
    return {};
  return load(entry->second, index.constant(0));
}

void SplitEmitter::enterBatchItem(Value position) {
  batchPosition = position;
  enterItem(index.add(firstItem, position));
  if (!plan.isAlongRow())
    hoist(getDimMask(graph.getParallelDims()) & ~getDimMask(plan.vectorLoop));
}

//===----------------------------------------------------------------------===//
// Sweeps
//===----------------------------------------------------------------------===//

void SplitEmitter::emitRowChunk(Value chunk) {
  startSweep(sweep);
  Accumulators accumulators =
      createAccumulators(plan.getWidth(), /*isLong=*/true);
  emitRowLoops(accumulators);
  accumulators.foldLanes();
  storeState(accumulators, chunk);
}

void SplitEmitter::emitColumnChunk(Value chunk) {
  if (!statePlanes.empty()) {
    emitTail(item.tile, {}, [&] {
      Accumulators empty = createSlotAccumulators();
      storeState(empty, chunk);
    });
  }

  // The rows of a block should be neighbours, so they are those of the last
  // loop that is long enough.
  auto block = static_cast<double>(plan.schedule.getBlock().value_or(1));
  size_t numOuter = visitsRowInOrder() ? rowLoops.size() - 1 : 0;
  while (numOuter > 0 && estimateSize(graph, plan.rowLoops[numOuter]) < block)
    --numOuter;
  SmallVector<Loop> outer(ArrayRef(rowLoops).take_front(numOuter));
  rowLoops.erase(rowLoops.begin(), rowLoops.begin() + numOuter);
  if (!rowLoops.front().begin)
    rowLoops.front().begin = getZero();
  emitNest(outer, {}, [&] { emitColumnBlocks(chunk); });
}

/// Goes along a few rows at once, as memory is read fastest in long runs.
void SplitEmitter::emitColumnBlocks(Value chunk) {
  Loop rows = rowLoops.front();
  int64_t block = plan.schedule.getBlock().value_or(1);
  unsigned first = addDim();
  emitLoop(first, {rows.begin, {rows.end}, block}, {}, [&] {
    Value end =
        index.min(emitScalar(getDim(first) + block), emitScalar(rows.end));
    rowLoops.front() = {rows.dim, getExpr(end), getDim(first), block};
    emitVectorLoop(item.tile, plan.getWidth(), /*accumulators=*/nullptr, [&] {
      startSweep(sweep);
      Accumulators accumulators = createSlotAccumulators();
      loadState(accumulators, chunk);
      emitRowLoops(accumulators);
      accumulators.endBlock();
      storeState(accumulators, chunk);
    });
  });
}

void SplitEmitter::emitPieces(Value firstPiece, Value endPiece) {
  unsigned piece = addDim();
  emitLoop(piece, {getExpr(firstPiece), {getExpr(endPiece)}}, {}, [&] {
    // Items may be interleaved in memory, so those of a chunk go together.
    Value chunk = index.div(dims[piece], numItems);
    enterBatchItem(index.sub(dims[piece], index.mul(chunk, numItems)));

    Loop &rows = rowLoops.front();
    Value begin = index.mul(chunk, work.chunkLength);
    rows.begin = getExpr(begin);
    rows.end = getExpr(
        index.min(index.add(begin, work.chunkLength), emitScalar(rows.end)));
    if (plan.isAlongRow())
      emitRowChunk(chunk);
    else
      emitColumnChunk(chunk);
  });
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

void SplitEmitter::mergeChunks() {
  if (!statePlanes.empty()) {
    Accumulators total = createAccumulators(step.lanes, /*isLong=*/true);
    unsigned chunk = addDim();
    emitLoop(chunk, {getZero(), {getExpr(work.numChunks)}}, total.getState(),
             [&] {
               Accumulators part = createSlotAccumulators();
               loadState(part, dims[chunk]);
               total.merge(part.takePartials());
               total.endBlock();
             });
    finishSweep(total);
  }

  for (auto [id, plane] : rowValues) {
    if (graph.getNodes()[id].sweepsBefore != sweep + 1)
      continue;
    emitNodes(id);
    store(plane, index.constant(0), getValue(id));
  }
  if (sweep + 1 == graph.getSweeps().size())
    emitRowResults();
}

void SplitEmitter::emitMerge() {
  unsigned position = addDim();
  emitLoop(position, {getZero(), {getExpr(numItems)}}, {}, [&] {
    enterBatchItem(dims[position]);
    if (plan.isAlongRow())
      return mergeChunks();
    emitTail(item.tile, {}, [&] { mergeChunks(); });
  });
}

static SplitEmitter createEmitter(const LoopPlan &plan, unsigned sweep,
                                  ImplicitLocOpBuilder &builder) {
  ValueRange arguments = builder.getBlock()->getArguments();
  size_t numOperands = plan.graph.getFusion()->getNumOperands();
  return {plan, builder, arguments.take_front(numOperands),
          arguments.drop_front(numOperands), sweep};
}

void mgb::emitSweepKernel(const LoopPlan &plan, unsigned sweep,
                          func::FuncOp kernel) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  ValueRange pieces = kernel.getArguments().take_back(2);
  createEmitter(plan, sweep, builder).emitPieces(pieces[0], pieces[1]);
}

bool mgb::needsMerge(const KernelGraph &graph, unsigned sweep) {
  return llvm::any_of(graph.getNodes(), [&](const KernelNode &node) {
    if (node.kind == KernelNode::Store)
      return !graph.variesWithinRow(node);
    return node.kind == KernelNode::Reduce && node.sweepsBefore == sweep + 1;
  });
}

void mgb::emitMergeKernel(const LoopPlan &plan, unsigned sweep,
                          func::FuncOp kernel) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  createEmitter(plan, sweep, builder).emitMerge();
}
