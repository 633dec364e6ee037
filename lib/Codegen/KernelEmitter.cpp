//===- KernelEmitter.cpp - The loops of a kernel --------------------------===//

#include "Mgb/Codegen/KernelEmitter.h"

using namespace mlir;
using namespace mlir::mgb;

unsigned KernelEmitter::addDim(Value value) {
  dims.push_back(value);
  return dims.size() - 1;
}

void KernelEmitter::emitReadyNodes(uint64_t dims, unsigned sweepsDone) {
  SmallVector<NodeId> ready;
  for (auto [id, node] : llvm::enumerate(graph.getNodes())) {
    if ((node.dims & ~dims) == 0 && node.sweepsBefore <= sweepsDone &&
        node.kind != KernelNode::Store)
      ready.push_back(id);
  }
  emitNodes(ready);
}

void KernelEmitter::hoist(uint64_t dims) { emitReadyNodes(dims, 0); }

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void KernelEmitter::emitLoop(unsigned dim, const Range &range,
                             MutableArrayRef<Value> carried,
                             function_ref<void()> body) {
  Operation *loop = createLoop(range, ArrayRef<Value>(carried));
  Block &block = loop->getRegion(0).front();
  block.clear();
  builder.setInsertionPointToEnd(&block);
  dims[dim] = block.getArgument(0);
  llvm::copy(block.getArguments().drop_front(), carried.begin());

  emitScope(body);

  createYield(ArrayRef<Value>(carried));
  builder.setInsertionPointAfter(loop);
  llvm::copy(loop->getResults(), carried.begin());
}

void KernelEmitter::emitNest(ArrayRef<Loop> loops,
                             MutableArrayRef<Value> carried,
                             function_ref<void()> body) {
  if (loops.empty())
    return body();
  emitLoop(loops.front().dim, {getZero(), {loops.front().extent}}, carried,
           [&] { emitNest(loops.drop_front(), carried, body); });
}

void KernelEmitter::emitBlockedLoop(unsigned dim, AffineExpr end, int64_t step,
                                    Accumulators &accumulators,
                                    function_ref<void()> body) {
  int64_t blockSize = step * Accumulators::kBlockLength;
  std::optional<int64_t> length = getConstant(end);
  if (!accumulators.needsBlocks() || (length && *length <= blockSize))
    return emitLoop(dim, {getZero(), {end}, step}, accumulators.getPartials(),
                    body);

  unsigned block = addDim();
  emitLoop(block, {getZero(), {end}, blockSize}, accumulators.getState(), [&] {
    Range range{getDim(block), {getDim(block) + blockSize}, step};
    if (!length || *length % blockSize != 0)
      range.upper.push_back(end);
    emitLoop(dim, range, accumulators.getPartials(), body);
    accumulators.endBlock();
  });
}

void KernelEmitter::emitInnerLoop(const Loop &loop,
                                  Accumulators &accumulators) {
  emitBlockedLoop(loop.dim, loop.extent, 1, accumulators,
                  [&] { emitStep(accumulators); });
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

void KernelEmitter::emitStep(Accumulators &accumulators, Value mask) {
  SmallVector<NodeId> roots;
  SmallVector<NodeId> reduced;
  for (NodeId id : graph.getSweeps()[currentSweep]) {
    const KernelNode &node = graph.getNodes()[id];
    if (node.kind == KernelNode::Reduce)
      reduced.push_back(node.operands.front());
    else
      roots.push_back(id);
  }
  roots.append(reduced);
  emitNodes(roots);
  if (reduced.empty())
    return;

  unsigned lanes = getLanes(accumulators.getPartials().front());
  Value position;
  if (accumulators.needsPosition())
    position =
        broadcast(emitCount(graph.getPosition(graph.getRowDims())), lanes);
  accumulators.add(
      llvm::map_to_vector(
          reduced, [&](NodeId id) { return broadcast(getValue(id), lanes); }),
      position, mask);
}

void KernelEmitter::emitSweep() {
  SmallVector<NodeId> ids;
  SmallVector<ReduceOp> reductions;
  for (NodeId id : graph.getSweeps()[currentSweep]) {
    if (auto op = dyn_cast_if_present<ReduceOp>(graph.getNodes()[id].op)) {
      ids.push_back(id);
      reductions.push_back(op);
    }
  }

  auto [lanes, isAlongRow] = getAccumulatorLanes();
  AffineExpr rowSize = graph.getSize(graph.getRowDims());
  std::optional<int64_t> length = getConstant(rowSize);
  bool spreadsOverLanes = isAlongRow && rowLoops.size() == 1;
  bool isLong = !length || *length > Accumulators::kBlockLength *
                                         (spreadsOverLanes ? lanes : 1);
  Accumulators accumulators(builder, reductions, lanes, isLong);
  emitNest(ArrayRef(rowLoops).drop_back(), accumulators.getState(), [&] {
    emitInnerLoop(rowLoops.back(), accumulators);
    if (rowLoops.size() > 1)
      accumulators.endBlock();
  });

  if (isAlongRow)
    accumulators.foldLanes();
  for (auto [id, result] :
       llvm::zip_equal(ids, accumulators.finish(emitCount(rowSize))))
    define(id, result);
}

void KernelEmitter::emitRow() {
  uint64_t parallelDims = getDimMask(graph.getParallelDims());
  for (unsigned sweep : llvm::seq<unsigned>(graph.getSweeps().size())) {
    emitReadyNodes(parallelDims, sweep);
    currentSweep = sweep;
    emitSweep();
  }

  SmallVector<NodeId> stores;
  for (auto [id, node] : llvm::enumerate(graph.getNodes())) {
    if (node.kind == KernelNode::Store && !graph.variesWithinRow(node))
      stores.push_back(id);
  }
  emitNodes(stores);
}
