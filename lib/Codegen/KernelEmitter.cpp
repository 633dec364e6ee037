//===- KernelEmitter.cpp - The loops of a kernel --------------------------===//

#include "Mgb/Codegen/KernelEmitter.h"

#include "llvm/Support/SaveAndRestore.h"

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

bool KernelEmitter::emitUnrolled(unsigned dim, const Range &range,
                                 function_ref<void()> body) {
  std::optional<int64_t> length =
      (Polynomial(range.upper.front()) - Polynomial(range.lower)).getConstant();
  if (range.upper.size() > 1 || !length || *length <= 0)
    return false;
  int64_t trips = llvm::divideCeilSigned(*length, range.step);
  if (trips > maxCopies)
    return false;
  llvm::SaveAndRestore rest(maxCopies, maxCopies / trips);
  for (int64_t trip : llvm::seq(trips)) {
    dims[dim] = emitIndex(range.lower + trip * range.step);
    emitScope(body);
  }
  return true;
}

void KernelEmitter::emitLoop(unsigned dim, const Range &range,
                             MutableArrayRef<Value> carried,
                             function_ref<void()> body) {
  if (emitUnrolled(dim, range, body))
    return;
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
  const Loop &loop = loops.front();
  emitLoop(loop.dim, {loop.begin ? loop.begin : getZero(), {loop.end}}, carried,
           [&] { emitNest(loops.drop_front(), carried, body); });
}

void KernelEmitter::emitBlockedLoop(const Loop &loop, int64_t step,
                                    Accumulators &accumulators,
                                    function_ref<void()> body, int64_t terms) {
  AffineExpr begin = loop.begin ? loop.begin : getZero();
  int64_t blockSize = step * (Accumulators::kBlockLength / terms);
  std::optional<int64_t> length = getConstant(loop.end - begin);
  std::optional<int64_t> bound = length ? length : loop.maxLength;
  if (!accumulators.needsBlocks() || (bound && *bound <= blockSize))
    return emitLoop(loop.dim, {begin, {loop.end}, step},
                    accumulators.getPartials(), body);

  unsigned block = addDim();
  emitLoop(block, {begin, {loop.end}, blockSize}, accumulators.getState(), [&] {
    Range range{getDim(block), {getDim(block) + blockSize}, step};
    if (!length || *length % blockSize != 0)
      range.upper.push_back(loop.end);
    emitLoop(loop.dim, range, accumulators.getPartials(), body);
    accumulators.endBlock();
  });
}

void KernelEmitter::emitInnerLoop(const Loop &loop,
                                  Accumulators &accumulators) {
  emitBlockedLoop(loop, 1, accumulators, [&] { emitStep(accumulators); });
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

bool KernelEmitter::visitsRowInOrder() const {
  return llvm::is_sorted(rowLoops, [&](const Loop &lhs, const Loop &rhs) {
    return llvm::find(graph.getRowDims(), lhs.dim) <
           llvm::find(graph.getRowDims(), rhs.dim);
  });
}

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
      position, mask, visitsRowInOrder());
}

SmallVector<NodeId> KernelEmitter::getReductions() const {
  return llvm::filter_to_vector(
      graph.getSweeps()[currentSweep], [&](NodeId id) {
        return graph.getNodes()[id].kind == KernelNode::Reduce;
      });
}

void KernelEmitter::startSweep(unsigned sweep) {
  emitReadyNodes(getDimMask(graph.getParallelDims()), sweep);
  currentSweep = sweep;
}

Accumulators KernelEmitter::createAccumulators(unsigned lanes, bool isLong) {
  auto reductions = llvm::map_to_vector(getReductions(), [&](NodeId id) {
    return cast<ReduceOp>(graph.getNodes()[id].op);
  });
  return {builder,
          reductions,
          {lanes, isLong, /*keepsBoolsAsBytes=*/true, graph.getPositionBits()}};
}

bool KernelEmitter::hasLongRows() {
  auto [lanes, isAlongRow] = getAccumulatorLanes();
  std::optional<int64_t> length =
      getConstant(graph.getSize(graph.getRowDims()));
  bool spreadsOverLanes = isAlongRow && rowLoops.size() == 1;
  return !length ||
         *length > Accumulators::kBlockLength * (spreadsOverLanes ? lanes : 1);
}

void KernelEmitter::emitRowLoops(Accumulators &accumulators) {
  auto emitInner = [&] { emitInnerLoop(rowLoops.back(), accumulators); };
  if (rowLoops.size() == 1)
    return emitInner();

  // Several runs of a short inner loop make up one block.
  auto [lanes, isAlongRow] = getAccumulatorLanes();
  int64_t terms = llvm::divideCeilSigned(
      getConstant(rowLoops.back().end).value_or(0), isAlongRow ? lanes : 1);
  bool isShort = terms > 0 && terms <= Accumulators::kBlockLength / 2;
  ArrayRef<Loop> outer = ArrayRef(rowLoops).drop_back(isShort ? 2 : 1);
  emitNest(outer, accumulators.getState(), [&] {
    if (isShort)
      emitBlockedLoop(rowLoops[outer.size()], 1, accumulators, emitInner,
                      terms);
    else
      emitInner();
    accumulators.endBlock();
  });
}

void KernelEmitter::finishSweep(Accumulators &accumulators) {
  Value count = emitCount(graph.getSize(graph.getRowDims()));
  for (auto [id, result] :
       llvm::zip_equal(getReductions(), accumulators.finish(count)))
    define(id, result);
}

void KernelEmitter::emitRowResults() {
  SmallVector<NodeId> stores;
  for (auto [id, node] : llvm::enumerate(graph.getNodes())) {
    if (node.kind == KernelNode::Store && !graph.variesWithinRow(node))
      stores.push_back(id);
  }
  emitNodes(stores);
}

void KernelEmitter::emitRow() {
  for (unsigned sweep : llvm::seq<unsigned>(graph.getSweeps().size())) {
    startSweep(sweep);
    auto [lanes, isAlongRow] = getAccumulatorLanes();
    Accumulators accumulators = createAccumulators(lanes, hasLongRows());
    emitRowLoops(accumulators);
    if (isAlongRow)
      accumulators.foldLanes();
    finishSweep(accumulators);
  }
  emitRowResults();
}
