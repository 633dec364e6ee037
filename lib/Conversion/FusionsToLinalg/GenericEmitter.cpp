//===- GenericEmitter.cpp - Nodes as one linalg.generic -------------------===//

#include "GenericEmitter.h"

#include "../Progression.h"
#include "Mgb/Codegen/Accumulators.h"
#include "Mgb/Codegen/Branches.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Transforms/Rewrites.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::mgb;

bool mgb::needsFinishing(const KernelNode &reduction) {
  return cast<ReduceOp>(reduction.op).getMode() == ReduceMode::MEAN ||
         isHalfFloat(reduction.elementType);
}

GenericEmitter::GenericEmitter(const KernelGraph &graph,
                               ImplicitLocOpBuilder &builder,
                               ValueRange operands)
    : NodeEmitter(graph, builder, operands), binder(graph, builder, symbols) {}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

OpFoldResult GenericEmitter::emitExtent(AffineExpr expr) {
  if (std::optional<int64_t> constant = getConstant(expr))
    return builder.getIndexAttr(*constant);
  return emitIndex(expr);
}

PlacedTensor GenericEmitter::createEmpty(ArrayRef<unsigned> along,
                                         Type elementType) {
  AffineExprs index;
  SmallVector<OpFoldResult> sizes;
  for (unsigned dim : along) {
    index.push_back(builder.getAffineDimExpr(dim));
    sizes.push_back(emitExtent(graph.getExtents()[dim]));
  }
  return {tensor::EmptyOp::create(builder, sizes, elementType), index};
}

/// The part of its operand that `load` reads, if each axis of that can follow
/// one loop. Upstream's transformations see through such inputs.
std::optional<PlacedTensor> GenericEmitter::slice(const KernelNode &load) {
  if (load.isGathered() || !load.access.guards.empty())
    return std::nullopt;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(graph.getFusion());

  PlacedTensor input{operands[load.buffer], {}};
  SmallVector<OpFoldResult> offsets, sizes, steps;
  bool isWhole = true;
  for (auto [coordinate, extent] : llvm::zip_equal(
           load.access.index, graph.getOperandExtents(load.buffer))) {
    std::optional<Progression> axis = matchProgression(coordinate);
    if (!axis || getConstant(axis->step).value_or(0) <= 0 ||
        getConstant(axis->offset).value_or(0) < 0)
      return std::nullopt;
    AffineExpr size =
        axis->dim ? graph.getExtents()[*axis->dim] : getZero() + 1;
    isWhole &= axis->offset == 0 && axis->step == 1 && size == extent;
    offsets.push_back(emitExtent(axis->offset));
    sizes.push_back(emitExtent(size));
    steps.push_back(emitExtent(axis->step));
    input.index.push_back(axis->dim ? builder.getAffineDimExpr(*axis->dim)
                                    : getZero());
  }
  if (isWhole)
    return input;
  // The offset of a slice that turns out empty may lie anywhere.
  if (!verifyInBoundsSlice(getShape(input.tensor), offsets, sizes, steps)
           .isValid)
    return std::nullopt;
  input.tensor = tensor::ExtractSliceOp::create(builder, input.tensor, offsets,
                                                sizes, steps);
  return input;
}

Value GenericEmitter::read(const PlacedTensor &input) {
  Type type = getElementTypeOrSelf(input.tensor);
  Value element = body->insertArgument(inputs.size(), type, builder.getLoc());
  inputs.push_back(input);
  return castTo(builder, getRegisterType(type), element);
}

Value GenericEmitter::emitExtract(const KernelNode &load) {
  auto index = llvm::map_to_vector(
      load.access.index, [&](AffineExpr expr) { return emitIndex(expr); });
  return castTo(
      builder, getRegisterType(load.elementType),
      tensor::ExtractOp::create(builder, operands[load.buffer], index));
}

Value GenericEmitter::emitLoad(const KernelNode &node) {
  if (std::optional<PlacedTensor> input = slice(node))
    return read(*input);
  return emitOrZero(builder, emitGuards(node.access.guards),
                    getRegisterType(node.elementType),
                    [&] { return emitExtract(node); });
}

Value GenericEmitter::recall(NodeId id) {
  auto entry = kept.find(id);
  if (entry == kept.end())
    return {};
  Value value = read(entry->second.tensor);
  if (!entry->second.isUnfinished)
    return value;
  Accumulators accumulators(builder, cast<ReduceOp>(graph.getNodes()[id].op),
                            {});
  accumulators.getPartials().front() = value;
  return accumulators.finish(emitCount(graph.getSize(graph.getRowDims())))
      .front();
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

void GenericEmitter::emitGeneric(
    bool spansRows, bool reduces, MutableArrayRef<PlacedTensor> outputs,
    function_ref<SmallVector<Value>(ValueRange)> emitBody) {
  Region region;
  body = builder.createBlock(&region);
  llvm::SmallBitVector absent(dims.size());
  SmallVector<utils::IteratorType> iterators;
  for (auto [dim, value] : llvm::enumerate(dims)) {
    bool isInRow = llvm::is_contained(graph.getRowDims(), dim);
    if (isInRow && !spansRows) {
      absent.set(dim);
      continue;
    }
    value = linalg::IndexOp::create(builder, iterators.size());
    iterators.push_back(isInRow && reduces ? utils::IteratorType::reduction
                                           : utils::IteratorType::parallel);
  }

  SmallVector<Value> elements;
  for (const PlacedTensor &output : outputs)
    elements.push_back(body->addArgument(getElementTypeOrSelf(output.tensor),
                                         builder.getLoc()));
  emitScope([&] { elements = emitBody(elements); });
  for (auto [element, output] : llvm::zip_equal(elements, outputs))
    element = castTo(builder, getElementTypeOrSelf(output.tensor), element);
  linalg::YieldOp::create(builder, elements);

  // linalg takes each loop's extent from an operand, even one that is not read.
  builder.setInsertionPoint(graph.getFusion());
  auto isSized = [&](unsigned dim) {
    return llvm::any_of(inputs, [&](const PlacedTensor &input) {
      return llvm::is_contained(input.index, builder.getAffineDimExpr(dim));
    });
  };
  if (reduces && !llvm::all_of(graph.getRowDims(), isSized))
    read(createEmpty(graph.getRowDims(), builder.getI1Type()));

  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (auto &[tensor, index] : llvm::concat<PlacedTensor>(inputs, outputs)) {
    tensors.push_back(tensor);
    maps.push_back(compressDims(
        AffineMap::get(dims.size(), 0, index, builder.getContext()), absent));
  }
  ValueRange inits = ValueRange(tensors).drop_front(inputs.size());
  auto generic = linalg::GenericOp::create(
      builder, inits.getTypes(), ValueRange(tensors).take_front(inputs.size()),
      inits, maps, iterators);
  generic.getRegion().takeBody(region);
  for (auto [output, result] : llvm::zip_equal(outputs, generic.getResults()))
    output.tensor = result;
  inputs.clear();
}

void GenericEmitter::emitParallel(ArrayRef<NodeId> nodes) {
  SmallVector<PlacedTensor> outputs;
  for (NodeId id : nodes) {
    const KernelNode &node = graph.getNodes()[id];
    outputs.push_back(
        node.kind == KernelNode::Store
            ? PlacedTensor{operands[node.buffer], node.access.index}
            : createEmpty(graph.getParallelDims(),
                          getRegisterType(node.elementType)));
  }
  bool spansRows = graph.variesWithinRow(graph.getNodes()[nodes.front()]);
  emitGeneric(spansRows, /*reduces=*/false, outputs, [&](ValueRange) {
    emitNodes(nodes);
    return llvm::map_to_vector(nodes, [&](NodeId id) { return getValue(id); });
  });

  for (auto [id, output] : llvm::zip_equal(nodes, outputs)) {
    const KernelNode &node = graph.getNodes()[id];
    if (node.kind == KernelNode::Store)
      operands[node.buffer] = output.tensor;
    else
      kept[id] = {output};
  }
}

void GenericEmitter::emitSweep(ArrayRef<NodeId> reductions,
                               const DenseMap<NodeId, NodeId> &stores) {
  ArrayRef<KernelNode> nodes = graph.getNodes();
  auto ops = llvm::map_to_vector(
      reductions, [&](NodeId id) { return cast<ReduceOp>(nodes[id].op); });
  Accumulators accumulators(builder, ops, {});
  MutableArrayRef<Value> state = accumulators.getPartials();

  // The last part of each reduction's state leads to its result.
  SmallVector<PlacedTensor> outputs;
  SmallVector<size_t> lastParts;
  auto addPart = [&] {
    outputs.push_back(
        createEmpty(graph.getParallelDims(), state[outputs.size()].getType()));
  };
  for (auto [id, op] : llvm::zip_equal(reductions, ops)) {
    if (op.givesPosition())
      addPart();
    lastParts.push_back(outputs.size());
    if (auto store = stores.find(id); store != stores.end())
      outputs.push_back({operands[nodes[store->second].buffer],
                         nodes[store->second].access.index});
    else
      addPart();
  }
  for (auto [output, start] : llvm::zip_equal(outputs, state))
    output.tensor =
        linalg::FillOp::create(builder, start, output.tensor).getResult(0);

  auto terms = llvm::map_to_vector(
      reductions, [&](NodeId id) { return nodes[id].operands.front(); });
  emitGeneric(
      /*spansRows=*/true, /*reduces=*/true, outputs, [&](ValueRange running) {
        emitNodes(terms);
        llvm::copy(running, state.begin());
        accumulators.add(
            llvm::map_to_vector(terms, [&](NodeId id) { return getValue(id); }),
            emitCount(graph.getPosition(graph.getRowDims())), /*mask=*/{});
        return SmallVector<Value>(ArrayRef<Value>(state));
      });

  for (auto [id, part] : llvm::zip_equal(reductions, lastParts)) {
    kept[id] = {outputs[part], needsFinishing(nodes[id])};
    if (auto store = stores.find(id); store != stores.end())
      operands[nodes[store->second].buffer] = outputs[part].tensor;
  }
}
