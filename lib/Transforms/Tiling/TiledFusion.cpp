//===- TiledFusion.cpp - A fusion for one tile of another -----------------===//
//
// Cuts pass from the outputs towards the inputs, which are sliced outside the
// fusion so that their producers can be tiled too. Where an operator mixes an
// axis with others, it is kept whole on that axis and a Subtensor follows it.
// That costs nothing, as a kernel computes only the elements that it reads.
//
//===----------------------------------------------------------------------===//

#include "Tile.h"

#include "Mgb/Analysis/Access.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// A part of a value. An axis that is cut as dimension k of the tile is, but
/// for a shift, has the index `dk + shift`. A whole axis has the index 0.
using Part = Access;

/// How an operator gives a part of its result.
struct Plan {
  /// The part, but whole on each axis whose cut cannot be passed on.
  Part computed;
  SmallVector<Part> operands;
};

class Tiler {
public:
  Tiler(OpBuilder &builder, FusionOp fusion, const Tile &tile)
      : outer(builder), inner(builder.getContext()), fusion(fusion), tile(tile),
        shapes(fusion) {
    inner.setInsertionPointToEnd(body.get());
  }

  TilingResult run();

private:
  Part getOutputPart(unsigned output);
  Plan getPlan(Operator op, const Part &part);
  Tile getTile(const Part &part);
  Value slice(Value array, const Tile &cuts);
  Value import(Value input);
  OpFoldResult import(OpFoldResult index);
  Value buildOperator(Operator op, const Part &part);
  Value finishPart(Value computed, Value original, const Part &have,
                   const Part &wanted);
  FusionOp buildFusion(ValueRange outputs);

  OpBuilder &outer;
  OpBuilder inner;
  FusionOp fusion;
  const Tile &tile;
  BodyShapes shapes;
  std::unique_ptr<Block> body = std::make_unique<Block>();
  /// The new fusion's inputs, and the block argument of each.
  llvm::MapVector<Value, Value> inputs;
  /// The parts of each value that are read, and the new value of each.
  DenseMap<Value, llvm::SmallMapVector<Part, Value, 1>> parts;
  SmallVector<Operation *> slices;
};

} // namespace

static Type getTileType(Value value, const Tile &tile) {
  SmallVector<int64_t> shape(getShape(value));
  for (auto [extent, cut] : llvm::zip_equal(shape, tile)) {
    if (cut)
      extent = getConstantIntValue(cut->size).value_or(ShapedType::kDynamic);
  }
  auto type = dyn_cast<ShapedType>(value.getType());
  return type ? type.clone(shape) : value.getType();
}

/// Sets one entry of a list of indices that is split in upstream's way.
static DenseI64ArrayAttr setIndex(DenseI64ArrayAttr statics,
                                  MutableOperandRange dynamics, unsigned axis,
                                  OpFoldResult index) {
  MLIRContext *context = statics.getContext();
  auto indices =
      getMixedValues(statics.asArrayRef(), OperandRange(dynamics), context);
  indices[axis] = index;
  auto [constants, values] = decomposeMixedValues(indices);
  dynamics.assign(values);
  return DenseI64ArrayAttr::get(context, constants);
}

Part Tiler::getOutputPart(unsigned output) {
  Part whole{AffineExprs(fusion.getMap(output).getResults()), {}};
  return whole.map([&](AffineExpr coordinate) {
    auto dim = dyn_cast<AffineDimExpr>(coordinate);
    return dim && tile[dim.getPosition()] ? coordinate : shapes.getConstant(0);
  });
}

/// A cut passes to the operands if each reads that axis in step with the
/// result, or does not depend on it.
Plan Tiler::getPlan(Operator op, const Part &part) {
  AffineExpr zero = shapes.getConstant(0);
  size_t rank = part.index.size();
  auto axes = llvm::map_to_vector<4>(
      llvm::seq(rank + fusion.getRowDims().size()),
      [&](unsigned axis) { return outer.getAffineDimExpr(axis); });
  Access element;
  for (auto [axis, extent] : llvm::enumerate(getShape(op.getResult())))
    element.index.push_back(extent == 1 ? zero : axes[axis]);

  bool isEmpty = llvm::is_contained(getShape(op.getResult()), 0);
  uint64_t blocked = isEmpty ? ~uint64_t{0} : 0;
  // These depend on where in the whole an element lies.
  if (auto iota = dyn_cast<IotaOp>(op.getOperation()))
    blocked |= uint64_t{1} << iota.getAxis();
  else if (auto concat = dyn_cast<ConcatOp>(op.getOperation()))
    blocked |= uint64_t{1} << concat.getAxis();
  else if (isa<SetSubtensorOp>(op))
    blocked = ~uint64_t{0};
  SmallVector<Access> reads;
  for (auto [operand, array] : llvm::enumerate(op.getArrays())) {
    Access &read = reads.emplace_back(
        isEmpty ? Access{AffineExprs(getShape(array).size(), zero), {}}
                : getOperandAccess(op, operand, element,
                                   ArrayRef(axes).drop_front(rank), shapes));
    blocked |= Access{{}, read.guards}.getDims();
    for (AffineExpr coordinate : read.index) {
      uint64_t dims = getDimMask(coordinate);
      if (!llvm::has_single_bit(dims) ||
          Polynomial(coordinate).getStride(llvm::countr_zero(dims)) != 1)
        blocked |= dims;
    }
  }

  Plan plan{part, {}};
  AffineExprs &computed = plan.computed.index;
  for (auto [axis, coordinate] : llvm::enumerate(computed))
    coordinate = blocked >> axis & 1 ? zero : coordinate;
  AffineExprs replacements = computed;
  replacements.resize(axes.size(), zero);
  for (Access &read : reads) {
    read.guards.clear();
    plan.operands.push_back(read.map([&](AffineExpr coordinate) {
      AffineExpr cut = coordinate.replaceDims(replacements);
      return getDimMask(cut) != 0 ? normalize(cut) : zero;
    }));
  }
  return plan;
}

Tile Tiler::getTile(const Part &part) {
  Tile result;
  for (AffineExpr coordinate : part.index) {
    std::optional<Range> &cut = result.emplace_back();
    if (coordinate == 0)
      continue;
    unsigned dim = llvm::countr_zero(getDimMask(coordinate));
    cut = tile[dim];
    cut->offset =
        shapes.evaluate(outer,
                        coordinate.replace(outer.getAffineDimExpr(dim),
                                           outer.getAffineDimExpr(0)),
                        cut->offset);
  }
  return result;
}

Value Tiler::slice(Value array, const Tile &cuts) {
  auto [offsets, sizes] = Box(outer, cuts, array);
  SmallVector<OpFoldResult> steps(cuts.size(), outer.getIndexAttr(1));
  Location loc = fusion.getLoc();
  if (isa<MemRefType>(array.getType()))
    slices.push_back(
        memref::SubViewOp::create(outer, loc, array, offsets, sizes, steps));
  else
    slices.push_back(tensor::ExtractSliceOp::create(outer, loc, array, offsets,
                                                    sizes, steps));
  return slices.back()->getResult(0);
}

/// The block argument through which the body sees `input`.
Value Tiler::import(Value input) {
  Value &argument = inputs[input];
  if (!argument)
    argument = body->addArgument(getValueType(input.getType()), input.getLoc());
  return argument;
}

OpFoldResult Tiler::import(OpFoldResult index) {
  auto value = dyn_cast<Value>(index);
  return value ? import(value) : index;
}

Value Tiler::buildOperator(Operator op, const Part &part) {
  Plan plan = getPlan(op, part);
  auto operands = llvm::map_to_vector(
      llvm::zip_equal(op.getArrays(), plan.operands), [&](auto read) {
        return parts[std::get<0>(read)].lookup(std::get<1>(read));
      });
  for (Value index : op->getOperands().drop_front(operands.size()))
    operands.push_back(
        import(fusion.getInputs()[cast<BlockArgument>(index).getArgNumber()]));

  Tile cuts = getTile(plan.computed);
  Operation *copy =
      mlir::clone(inner, op, getTileType(op.getResult(), cuts), operands);
  for (auto [axis, cut] : llvm::enumerate(cuts)) {
    if (!cut)
      continue;
    TypeSwitch<Operation *>(copy)
        .Case<BroadcastOp, IotaOp, ReshapeOp, SubtensorOp>([&](auto view) {
          view.setStaticSizesAttr(setIndex(view.getStaticSizesAttr(),
                                           view.getSizesMutable(), axis,
                                           import(cut->size)));
        });
    // The operand's part starts at the offset already.
    if (auto view = dyn_cast<SubtensorOp>(copy);
        view && plan.operands.front().index[axis] != 0)
      view.setStaticOffsetsAttr(setIndex(view.getStaticOffsetsAttr(),
                                         view.getOffsetsMutable(), axis,
                                         inner.getIndexAttr(0)));
  }
  if (plan.computed == part)
    return copy->getResult(0);
  return finishPart(copy->getResult(0), op.getResult(), plan.computed, part);
}

/// Makes the cuts that `computed`, a part of `original`, still lacks.
Value Tiler::finishPart(Value computed, Value original, const Part &have,
                        const Part &wanted) {
  Tile cuts = getTile(wanted);
  Box box(inner, cuts, [&](unsigned axis) {
    return shapes.evaluate(outer, shapes.getExtent(original, axis));
  });
  for (auto [axis, coordinate] : llvm::enumerate(have.index)) {
    box.offsets[axis] =
        coordinate == 0 ? import(box.offsets[axis]) : inner.getIndexAttr(0);
    box.sizes[axis] = import(box.sizes[axis]);
  }
  auto [staticOffsets, offsets] = decomposeMixedValues(box.offsets);
  auto [staticSizes, sizes] = decomposeMixedValues(box.sizes);
  return SubtensorOp::create(inner, original.getLoc(),
                             getTileType(original, cuts), computed, offsets,
                             sizes, ValueRange(), staticOffsets, staticSizes,
                             SmallVector<int64_t>(cuts.size(), 1));
}

/// A dimension that is cut down to a static 1 leaves the iteration space.
FusionOp Tiler::buildFusion(ValueRange outputs) {
  AffineExprs dims;
  unsigned numDims = 0;
  for (const std::optional<Range> &cut : tile)
    dims.push_back(cut && isOneInteger(cut->size)
                       ? shapes.getConstant(0)
                       : outer.getAffineDimExpr(numDims++));
  auto maps = llvm::map_to_vector(
      llvm::seq<unsigned>(outputs.size()), [&](unsigned output) {
        return fusion.getMap(output).replaceDimsAndSymbols(dims, {}, numDims,
                                                           0);
      });
  auto rowDims =
      llvm::map_to_vector(fusion.getRowDims(), [&](int64_t dim) -> int64_t {
        return cast<AffineDimExpr>(dims[dim]).getPosition();
      });

  auto tiled =
      FusionOp::create(outer, fusion.getLoc(),
                       outputs.take_front(fusion.getNumResults()).getTypes(),
                       llvm::to_vector(inputs.keys()), outputs,
                       outer.getAffineMapArrayAttr(maps), rowDims);
  tiled->setDiscardableAttrs(fusion->getDiscardableAttrDictionary());
  tiled.getRegion().push_back(body.release());
  return tiled;
}

TilingResult Tiler::run() {
  for (auto [output, value] : llvm::enumerate(fusion.getYieldedValues()))
    parts[value].try_emplace(getOutputPart(output));
  for (Operation &operation : llvm::reverse(*fusion.getBody())) {
    auto op = dyn_cast<Operator>(operation);
    if (!op)
      continue;
    for (const auto &[part, value] : parts.lookup(op.getResult())) {
      Plan plan = getPlan(op, part);
      for (auto [array, read] : llvm::zip_equal(op.getArrays(), plan.operands))
        parts[array].try_emplace(read);
    }
  }

  for (auto [argument, input] :
       llvm::zip_equal(fusion.getBody()->getArguments(), fusion.getInputs())) {
    for (auto &[part, value] : parts[argument])
      value = import(part.getDims() == 0 ? input : slice(input, getTile(part)));
  }
  for (Operation &op : fusion.getBody()->without_terminator()) {
    for (auto &[part, value] : parts[op.getResult(0)])
      value = isa<SconstOp>(op) ? inner.clone(op)->getResult(0)
                                : buildOperator(cast<Operator>(op), part);
  }

  SmallVector<Value> yielded;
  SmallVector<Value> outputs;
  for (auto [number, value, output] :
       llvm::enumerate(fusion.getYieldedValues(), fusion.getOutputs())) {
    yielded.push_back(parts[value].lookup(getOutputPart(number)));
    outputs.push_back(slice(output, getOutputTile(fusion, number, tile)));
  }
  YieldOp::create(inner, fusion.getLoc(), yielded);
  FusionOp tiled = buildFusion(outputs);
  return {{tiled}, llvm::to_vector_of<Value>(tiled.getResults()), slices};
}

TilingResult mgb::createTiledFusion(OpBuilder &builder, FusionOp fusion,
                                    const Tile &tile) {
  return Tiler(builder, fusion, tile).run();
}
