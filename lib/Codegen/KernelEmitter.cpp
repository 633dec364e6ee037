//===- KernelEmitter.cpp - The element emitter ----------------------------===//

#include "Mgb/Codegen/KernelEmitter.h"

#include "Mgb/Codegen/ElementBody.h"
#include "Mgb/Codegen/Storage.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::mgb;

/// 0 for a scalar.
static unsigned getLanes(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getNumElements() : 0;
}

KernelEmitter::KernelEmitter(const KernelGraph &graph,
                             ImplicitLocOpBuilder &builder, ValueRange operands)
    : graph(graph), builder(builder), operands(operands),
      dims(graph.getExtents().size()),
      symbols(materializeSymbols(builder, graph, operands)),
      values(graph.getNodes().size()) {}

unsigned KernelEmitter::addDim(Value value) {
  dims.push_back(value);
  return dims.size() - 1;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Value KernelEmitter::broadcast(Value value, unsigned lanes) {
  if (lanes == 0 || getLanes(value) != 0)
    return value;
  Value &vector = broadcasts[{value, lanes}];
  if (!vector) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(value);
    vector = builder.createOrFold<vector::BroadcastOp>(
        VectorType::get(lanes, value.getType()), value);
  }
  return vector;
}

void KernelEmitter::unifyLanes(MutableArrayRef<Value> values) {
  unsigned lanes = 0;
  for (Value value : values)
    lanes = std::max(lanes, getLanes(value));
  for (Value &value : values)
    value = broadcast(value, lanes);
}

Value KernelEmitter::emitGuards(ArrayRef<AffineExpr> guards) {
  Value all;
  for (AffineExpr guard : guards) {
    std::array sides{emitIndex(guard), emitIndex(getZero())};
    unifyLanes(sides);
    Value holds = arith::CmpIOp::create(builder, arith::CmpIPredicate::sge,
                                        sides[0], sides[1]);
    if (all) {
      sides = {all, holds};
      unifyLanes(sides);
      holds = arith::AndIOp::create(builder, sides[0], sides[1]);
    }
    all = holds;
  }
  return all;
}

/// `expr` as an i64, or a vector of them.
Value KernelEmitter::emitCount(AffineExpr expr) {
  Value index = emitIndex(expr);
  return builder.createOrFold<arith::IndexCastOp>(
      withElementType(index.getType(), builder.getI64Type()), index);
}

Value KernelEmitter::emitCompute(const KernelNode &node, ValueRange inputs) {
  if (auto constant = dyn_cast<SconstOp>(node.op))
    return emitConstant(builder, constant.getValue(), node.elementType);
  if (auto convert = dyn_cast<TypeCvtOp>(node.op))
    return emitCast(builder, inputs.front(), convert.getSourceElementType(),
                    convert.getResultElementType());
  if (auto reduce = dyn_cast<ReduceOp>(node.op)) {
    // All of its axes have extent 1.
    unsigned lanes = getLanes(inputs.front());
    Accumulators one(builder, reduce, lanes, /*isLong=*/false);
    one.add(inputs, broadcast(emitCount(getZero()), lanes), /*mask=*/{});
    return one.finish(emitCount(getZero() + 1)).front();
  }
  auto elemwise = cast<ElemwiseOp>(node.op);
  Value result = emitElemwise(builder, elemwise.getMode(),
                              elemwise.getOperandElementType(), inputs);
  if (!elemwise.getModeInfo().isPredicate)
    return result;
  return emitCast(builder, result, builder.getI1Type(), node.elementType);
}

Value KernelEmitter::emitNode(const KernelNode &node) {
  builder.setLoc(node.loc);
  auto inputs =
      llvm::map_to_vector(node.operands, [&](NodeId id) { return values[id]; });
  switch (node.kind) {
  case KernelNode::Load:
    return fromMemory(builder, emitLoad(node), node.elementType);
  case KernelNode::Store:
    emitStore(node, toMemory(builder, inputs.front()));
    return inputs.front();
  case KernelNode::Argument:
    return operands[node.buffer];
  case KernelNode::Absent:
    return arith::ConstantOp::create(
        builder, builder.getZeroAttr(getRegisterType(node.elementType)));
  case KernelNode::Compute:
    unifyLanes(inputs);
    return emitCompute(node, inputs);
  case KernelNode::Choose:
    inputs.push_back(emitGuards(node.access.guards));
    unifyLanes(inputs);
    return arith::SelectOp::create(builder, inputs[2], inputs[1], inputs[0]);
  case KernelNode::Reduce:
    break;
  }
  llvm_unreachable("a reduction is defined by its sweep");
}

void KernelEmitter::define(NodeId id, Value value) {
  values[id] = value;
  defined.push_back(id);
}

/// Stores are the last nodes, so every load here precedes every store.
void KernelEmitter::emitNodes(ArrayRef<NodeId> roots) {
  llvm::SetVector<NodeId> missing;
  auto require = [&](NodeId id) {
    if (values[id] || missing.contains(id))
      return;
    if (Value kept = recall(id))
      define(id, kept);
    else
      missing.insert(id);
  };
  llvm::for_each(roots, require);
  for (size_t next = 0; next < missing.size(); ++next)
    llvm::for_each(graph.getNodes()[missing[next]].operands, require);

  auto order = missing.takeVector();
  llvm::sort(order);
  for (NodeId id : order) {
    define(id, emitNode(graph.getNodes()[id]));
    onEmitted(id, values[id]);
  }
  builder.setLoc(graph.getFusion().getLoc());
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

  size_t numOutside = defined.size();
  body();
  while (defined.size() > numOutside)
    values[defined.pop_back_val()] = {};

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
          reduced, [&](NodeId id) { return broadcast(values[id], lanes); }),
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
