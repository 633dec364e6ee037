//===- KernelGraphBuilder.cpp - From a fusion's body to its nodes ---------===//

#include "Mgb/Analysis/KernelGraph.h"

#include "IndexQuotients.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::mgb;

/// Bounds for fusions written by hand; --mgb-fuse stays far below them.
static constexpr size_t kMaxAccesses = 1 << 17;
static constexpr size_t kMaxAccessSize = 1 << 12;
static constexpr unsigned kMaxSplits = 16;

static constexpr StringLiteral kTooComplex =
    "is read in more ways, or through more views, than one fusion can hold";

namespace mlir::mgb {

class KernelGraphBuilder {
public:
  explicit KernelGraphBuilder(FusionOp fusion)
      : fusion(fusion), context(fusion.getContext()), shapes(context) {
    graph.fusion = fusion;
    for (auto [number, indices] : llvm::enumerate(fusion.getGatherIndices()))
      faults[indices] = number;
  }

  FailureOr<KernelGraph> build(unsigned maxSplits);

private:
  /// The ways in which a value is read, and the node for each.
  using Accesses = llvm::SmallMapVector<Access, NodeId, 1>;

  LogicalResult findExtents();
  void findLayouts();
  LogicalResult findAccesses();
  bool splitDimension();
  Access getOutputAccess(unsigned output) const;
  Access getOperandAccess(Operator op, unsigned operand, const Access &access);
  bool isAlwaysInRange(Value array, const Access &access) const;
  Access getAtRowStart(const Access &access) const;
  AffineExpr getNonEmptyGuard(ArrayRef<unsigned> dims) const;
  Access dropImpliedGuards(Access access, uint64_t otherDims = 0) const;
  void addNodes(Value value);
  NodeId addOperatorNode(Operator op, const Access &access);
  NodeId addGatherNodes(GatherOp op, const Access &access);
  NodeId addSourceNode(Value value, const Access &access,
                       ArrayRef<NodeId> lookups = {});
  NodeId addNode(KernelNode node);
  LogicalResult findSweeps();

  FusionOp fusion;
  MLIRContext *context;
  SymbolicShapes shapes;
  KernelGraph graph;
  /// Each of the fusion's dimensions, in terms of the graph's.
  AffineExprs fusionDims;
  AffineExprs rowIndex;
  DenseMap<Value, Accesses> accesses;
  /// The number of each array of indices among the fusion's faults.
  DenseMap<OpOperand *, unsigned> faults;
  /// A view under a gather whose index has outgrown the bound.
  Operation *tooComplex = nullptr;
};

} // namespace mlir::mgb

static bool isEmpty(Value array) {
  return llvm::is_contained(getShape(array), 0);
}

LogicalResult KernelGraphBuilder::findExtents() {
  for (BlockArgument input : fusion.getBody()->getArguments()) {
    if (input.getType().isIndex())
      shapes.getIndex(input);
    else
      shapes.getExtents(input);
  }
  for (auto [value, axis] : shapes.getSymbols())
    graph.symbols.push_back({axis ? KernelSymbol::Extent : KernelSymbol::Index,
                             cast<BlockArgument>(value).getArgNumber(),
                             axis.value_or(0)});

  SmallVector<AffineExprs> claims(fusion.getNumDims());
  for (Operator op : fusion.getBody()->getOps<Operator>()) {
    shapes.visit(op);
    shapes.assume(op.getRequirements(shapes));
    if (ReduceOp reduce = getRowReduction(op)) {
      for (auto [dim, axis] :
           llvm::zip_equal(fusion.getRowDims(), reduce.getLoopAxes()))
        claims[dim].push_back(shapes.getExtent(reduce.getInput(), axis));
    }
  }
  for (auto [output, value] : llvm::enumerate(fusion.getYieldedValues())) {
    for (auto [axis, expr] :
         llvm::enumerate(fusion.getMap(output).getResults()))
      if (auto dim = dyn_cast<AffineDimExpr>(expr))
        claims[dim.getPosition()].push_back(shapes.getExtent(value, axis));
  }

  for (auto [dim, extents] : llvm::enumerate(claims)) {
    if (extents.empty())
      return fusion.emitOpError("has no output or reduction along dimension ")
             << dim;
    for (AffineExpr extent : extents) {
      if (getConstant(extent) && getConstant(extents.front()) &&
          extent != extents.front())
        return fusion.emitOpError("has extents ")
               << *getConstant(extents.front()) << " and "
               << *getConstant(extent) << " along dimension " << dim;
      shapes.assumeEqual(extents.front(), extent);
    }
  }

  llvm::append_range(graph.rowDims, fusion.getRowDims());
  for (auto [dim, extents] : llvm::enumerate(claims)) {
    graph.extents.push_back(shapes.canonicalize(extents.front()));
    fusionDims.push_back(getAffineDimExpr(dim, context));
    if (!llvm::is_contained(graph.rowDims, dim))
      graph.parallelDims.push_back(dim);
  }
  return success();
}

void KernelGraphBuilder::findLayouts() {
  SmallVector<Value> values(fusion.getBody()->getArguments());
  llvm::append_range(values, fusion.getYieldedValues());
  for (auto [operand, value] : llvm::enumerate(values)) {
    AffineExprs &extents = graph.operandExtents.emplace_back();
    for (size_t axis : llvm::seq(getShape(value).size()))
      extents.push_back(shapes.canonicalize(shapes.getExtent(value, axis)));

    AffineExprs &layout = graph.layouts.emplace_back();
    auto type = dyn_cast<MemRefType>(fusion->getOperand(operand).getType());
    if (!type || type.getLayout().isIdentity()) {
      layout.push_back(shapes.getConstant(0));
      for (size_t axis : llvm::seq(getShape(value).size()))
        layout.push_back(shapes.canonicalize(multiply(
            ArrayRef<AffineExpr>(shapes.getExtents(value)).drop_front(axis + 1),
            context)));
      continue;
    }
    auto add = [&](int64_t number, KernelSymbol symbol) {
      if (ShapedType::isStatic(number))
        return layout.push_back(shapes.getConstant(number));
      layout.push_back(getAffineSymbolExpr(graph.symbols.size(), context));
      graph.symbols.push_back(symbol);
    };
    auto [strides, offset] = type.getStridesAndOffset();
    add(offset, {KernelSymbol::Offset, static_cast<unsigned>(operand)});
    for (auto [axis, stride] : llvm::enumerate(strides))
      add(stride, {KernelSymbol::Stride, static_cast<unsigned>(operand),
                   static_cast<unsigned>(axis)});
  }
}

Access KernelGraphBuilder::getOutputAccess(unsigned output) const {
  Access access{AffineExprs(FusionOp(fusion).getMap(output).getResults()), {}};
  return access.map(
      [&](AffineExpr expr) { return expr.replaceDims(fusionDims); });
}

Access KernelGraphBuilder::getOperandAccess(Operator op, unsigned operand,
                                            const Access &access) {
  if (getRowReduction(op))
    return mgb::getOperandAccess(op, operand, getAtRowStart(access), rowIndex,
                                 shapes);
  Access result = mgb::getOperandAccess(op, operand, access, rowIndex, shapes);
  // Under a padding, each side would have a copy of a broadcast operand.
  if (isa<ElemwiseOp>(op) && !result.guards.empty() &&
      Access{result.index, {}}.getDims() !=
          Access{access.index, {}}.getDims() &&
      isAlwaysInRange(op->getOperand(operand), result))
    result.guards.clear();
  if (!isa<ReshapeOp, GatherOp>(op))
    return result;

  // Any two empty shapes match, and an empty gather may read an empty array. So
  // an index is in range only if the result has elements. That matters to a
  // load that is hoisted out of an empty loop.
  auto requireElements = [&](ArrayRef<unsigned> dims) {
    AffineExpr guard = getNonEmptyGuard(dims);
    if (!getConstant(guard) && !llvm::is_contained(result.guards, guard))
      result.guards.push_back(guard);
  };
  requireElements(graph.parallelDims);
  if ((access.getDims() & getDimMask(graph.rowDims)) != 0)
    requireElements(graph.rowDims);
  return result.map([&](AffineExpr expr) {
    return normalize(simplifyQuotients(expr, graph.extents));
  });
}

/// Whether `access` finds an element even where its guards do not hold.
bool KernelGraphBuilder::isAlwaysInRange(Value array,
                                         const Access &access) const {
  return llvm::equal(
      access.index, getShape(array), [&](AffineExpr index, int64_t extent) {
        auto dim = dyn_cast<AffineDimExpr>(index);
        return dim ? getConstant(graph.extents[dim.getPosition()]) == extent
                   : getConstant(index) == 0 && extent == 1;
      });
}

/// A reduction has one value in a row, even where that follows only from
/// equalities between extents that the body does not show.
Access KernelGraphBuilder::getAtRowStart(const Access &access) const {
  return access.map([&](AffineExpr expr) {
    for (unsigned dim : graph.rowDims)
      expr =
          expr.replace(getAffineDimExpr(dim, context), shapes.getConstant(0));
    return normalize(expr);
  });
}

AffineExpr KernelGraphBuilder::getNonEmptyGuard(ArrayRef<unsigned> dims) const {
  return normalize(graph.getSize(dims) - 1);
}

/// `access` without the guards that the loops around it imply. It also lies
/// within those of `otherDims`.
Access KernelGraphBuilder::dropImpliedGuards(Access access,
                                             uint64_t otherDims) const {
  uint64_t dims = (access.getDims() | otherDims) &
                  llvm::maskTrailingOnes<uint64_t>(graph.extents.size());
  if (dims != 0)
    llvm::erase(access.guards, getNonEmptyGuard(graph.parallelDims));
  if ((dims & getDimMask(graph.rowDims)) != 0)
    llvm::erase(access.guards, getNonEmptyGuard(graph.rowDims));
  return access;
}

LogicalResult KernelGraphBuilder::findAccesses() {
  accesses.clear();
  rowIndex = llvm::map_to_vector<4>(
      fusion.getRowDims(), [&](int64_t dim) { return fusionDims[dim]; });
  for (auto [output, value] : llvm::enumerate(fusion.getYieldedValues()))
    accesses[value].try_emplace(getOutputAccess(output));

  size_t total = 0;
  for (Operation &operation : llvm::reverse(*fusion.getBody())) {
    auto op = dyn_cast<Operator>(operation);
    if (!op || isEmpty(op.getResult()))
      continue;
    for (const auto &[access, node] : accesses.lookup(op.getResult())) {
      if (getRowReduction(op) && !access.hasSymbols() &&
          (access.getDims() & getDimMask(graph.rowDims)) != 0)
        return op.emitOpError("must have one value in each row of its fusion, "
                              "but its result is read along the row");
      if (++total > kMaxAccesses || access.getSize() > kMaxAccessSize)
        return op.emitOpError(kTooComplex);
      for (auto [operand, array] : llvm::enumerate(op.getArrays())) {
        if (!isGatheredOperand(op, operand))
          accesses[array].try_emplace(getOperandAccess(op, operand, access));
      }
    }
  }
  return success();
}

/// Finds a dimension d that some index divides by a factor c of its extent, and
/// substitutes `d * c + new` for it, which removes that division.
bool KernelGraphBuilder::splitDimension() {
  AffineDimExpr dim(nullptr);
  AffineExpr factor;
  Polynomial quotient;
  auto findDivision = [&](AffineExpr expr) {
    if (!isDivision(expr))
      return WalkResult::advance();
    dim = dyn_cast<AffineDimExpr>(cast<AffineBinaryOpExpr>(expr).getLHS());
    if (!dim)
      return WalkResult::advance();
    factor = cast<AffineBinaryOpExpr>(expr).getRHS();
    Polynomial rest;
    std::tie(quotient, rest) =
        Polynomial(graph.extents[dim.getPosition()]).divide(Polynomial(factor));
    return rest == 0 && quotient != 1 ? WalkResult::interrupt()
                                      : WalkResult::advance();
  };
  auto hasDivision = [&](Value input) {
    return llvm::any_of(accesses.lookup(input), [&](const auto &entry) {
      return llvm::any_of(entry.first.index, [&](AffineExpr coordinate) {
        return coordinate.walk(findDivision).wasInterrupted();
      });
    });
  };
  if (llvm::none_of(fusion.getBody()->getArguments(), hasDivision))
    return false;

  unsigned outer = dim.getPosition();
  unsigned inner = graph.extents.size();
  graph.extents[outer] = quotient.toExpr(context);
  graph.extents.push_back(factor);
  SmallVector<unsigned> &dims = llvm::is_contained(graph.rowDims, outer)
                                    ? graph.rowDims
                                    : graph.parallelDims;
  dims.insert(std::next(llvm::find(dims, outer)), inner);
  for (AffineExpr &expr : fusionDims)
    expr = normalize(
        expr.replace(dim, dim * factor + getAffineDimExpr(inner, context)));
  return true;
}

NodeId KernelGraphBuilder::addNode(KernelNode node) {
  node.dims = node.access.getDims() &
              llvm::maskTrailingOnes<uint64_t>(graph.extents.size());
  for (NodeId operand : node.operands) {
    node.dims |= graph.nodes[operand].dims;
    node.sweepsBefore =
        std::max(node.sweepsBefore, graph.nodes[operand].sweepsBefore);
  }
  if (node.kind == KernelNode::Reduce) {
    node.dims = getDimMask(graph.parallelDims);
    ++node.sweepsBefore;
  }
  graph.nodes.push_back(std::move(node));
  return graph.nodes.size() - 1;
}

/// The node for an element of an input, an iota, a constant or an empty array.
NodeId KernelGraphBuilder::addSourceNode(Value value, const Access &access,
                                         ArrayRef<NodeId> lookups) {
  auto input = dyn_cast<BlockArgument>(value);
  KernelNode node{.kind = KernelNode::Compute,
                  .elementType = getElementTypeOrSelf(value),
                  .loc = value.getLoc(),
                  .op = value.getDefiningOp(),
                  .buffer = input ? input.getArgNumber() : 0};
  if (isEmpty(value)) {
    node.kind = KernelNode::Absent;
  } else if (auto iota = value.getDefiningOp<IotaOp>()) {
    node.kind = KernelNode::Position;
    node.access.index = {access.index[iota.getAxis()]};
    node.operands.assign(lookups);
  } else if (isa<ShapedType>(value.getType())) {
    node.kind = KernelNode::Load;
    node.access = access;
    node.operands.assign(lookups);
  } else if (input) {
    node.kind = KernelNode::Argument;
  }
  return addNode(std::move(node));
}

/// Each gather has loads of its own, as their indices depend on its lookups.
NodeId KernelGraphBuilder::addGatherNodes(GatherOp op, const Access &access) {
  Access element = getOperandAccess(op, 0, access);
  SmallVector<NodeId> lookups;
  uint64_t dims = 0;
  for (auto [axis, indices] :
       llvm::zip_equal(op.getAxes(), op.getIndicesMutable())) {
    NodeId index = accesses[indices.get()].lookup(
        getOperandAccess(op, indices.getOperandNumber(), access));
    dims |= graph.nodes[index].dims;
    AffineExpr extent =
        shapes.canonicalize(shapes.getExtent(op.getInput(), axis));
    element.index[axis] =
        getAffineDimExpr(graph.extents.size() + lookups.size(), context);
    lookups.push_back(
        addNode({.kind = KernelNode::Lookup,
                 .elementType = IntegerType::get(context, 64),
                 .loc = op.getLoc(),
                 .op = op,
                 .buffer = faults.lookup(&indices),
                 .access = {{extent},
                            dropImpliedGuards({{}, element.guards},
                                              graph.nodes[index].dims)
                                .guards},
                 .operands = {index}}));
  }

  Value source = op.getInput();
  for (auto view = source.getDefiningOp<Operator>();
       view && view.isView() && !isEmpty(source);
       view = source.getDefiningOp<Operator>()) {
    element = mgb::getOperandAccess(view, 0, element, {}, shapes);
    source = view->getOperand(0);
    if (element.getSize() > kMaxAccessSize) {
      tooComplex = view;
      return lookups.front();
    }
  }
  return addSourceNode(source, dropImpliedGuards(element, dims), lookups);
}

NodeId KernelGraphBuilder::addOperatorNode(Operator op, const Access &access) {
  if (auto gather = dyn_cast<GatherOp>(op.getOperation()))
    return addGatherNodes(gather, access);

  SmallVector<NodeId, 2> operands;
  for (auto [operand, array] : llvm::enumerate(op.getArrays()))
    operands.push_back(
        accesses[array].lookup(getOperandAccess(op, operand, access)));

  Type type = getElementTypeOrSelf(op.getResult());
  // An external function must not see what stands in for an unread element.
  if (isa<ApplyOp>(op))
    return addNode({.kind = KernelNode::Compute,
                    .elementType = type,
                    .loc = op.getLoc(),
                    .op = op,
                    .access = {{}, dropImpliedGuards(access).guards},
                    .operands = operands});
  if (!op.isView() && !isa<ConcatOp, SetSubtensorOp>(op))
    return addNode(
        {.kind = getRowReduction(op) ? KernelNode::Reduce : KernelNode::Compute,
         .elementType = type,
         .loc = op.getLoc(),
         .op = op,
         .operands = operands});

  NodeId chosen = operands.front();
  for (unsigned operand : llvm::seq<unsigned>(1, operands.size())) {
    Access condition{{}, op.getOperandGuards(operand, access.index, shapes)};
    chosen = addNode({.kind = KernelNode::Choose,
                      .elementType = type,
                      .loc = op.getLoc(),
                      .op = op,
                      .access = condition.map([&](AffineExpr guard) {
                        return shapes.canonicalize(guard);
                      }),
                      .operands = {chosen, operands[operand]}});
  }
  return chosen;
}

void KernelGraphBuilder::addNodes(Value value) {
  auto entry = accesses.find(value);
  if (entry == accesses.end())
    return;
  auto op = value.getDefiningOp<Operator>();
  bool isSource = !op || isa<IotaOp>(op) || isEmpty(value);
  for (auto &[access, id] : entry->second)
    id = isSource ? addSourceNode(value, dropImpliedGuards(access))
                  : addOperatorNode(op, access);
}

LogicalResult KernelGraphBuilder::findSweeps() {
  SmallVector<NodeId> stores;
  size_t count = 0;
  for (auto [id, node] : llvm::enumerate(graph.nodes)) {
    if (node.kind == KernelNode::Reduce) {
      graph.sweeps.resize(
          std::max<size_t>(graph.sweeps.size(), node.sweepsBefore));
      graph.sweeps[node.sweepsBefore - 1].push_back(id);
    } else if (node.kind == KernelNode::Store && graph.variesWithinRow(node)) {
      stores.push_back(id);
      count = std::max<size_t>(count, node.sweepsBefore + 1);
    }
  }
  // Only the last sweep writes, so that an output may overwrite an input.
  graph.sweeps.resize(std::max(graph.sweeps.size(), count));
  if (!stores.empty())
    graph.sweeps.back().append(stores);
  if (graph.sweeps.size() > KernelGraph::kMaxSweeps)
    return fusion.emitOpError("needs ")
           << graph.sweeps.size() << " sweeps of a row, but the limit is "
           << KernelGraph::kMaxSweeps;
  return success();
}

FailureOr<KernelGraph> KernelGraphBuilder::build(unsigned maxSplits) {
  if (failed(findExtents()))
    return failure();
  findLayouts();
  for (unsigned splits = 0;; ++splits) {
    if (failed(findAccesses()))
      return failure();
    if (splits == maxSplits || !splitDimension())
      break;
  }

  for (Value input : fusion.getBody()->getArguments())
    addNodes(input);
  for (Operation &op : fusion.getBody()->without_terminator())
    addNodes(op.getResult(0));
  if (tooComplex)
    return tooComplex->emitOpError(kTooComplex);
  for (auto [output, value] : llvm::enumerate(fusion.getYieldedValues())) {
    Access access = getOutputAccess(output);
    addNode(
        {.kind = KernelNode::Store,
         .elementType = getElementTypeOrSelf(value),
         .loc = value.getLoc(),
         .buffer = static_cast<unsigned>(fusion.getInputs().size() + output),
         .access = access,
         .operands = {accesses[value].lookup(access)}});
  }
  if (failed(findSweeps()))
    return failure();
  graph.findSides();
  return std::move(graph);
}

FailureOr<KernelGraph> KernelGraph::build(FusionOp fusion, bool splitsDims) {
  return KernelGraphBuilder(fusion).build(splitsDims ? kMaxSplits : 0);
}
