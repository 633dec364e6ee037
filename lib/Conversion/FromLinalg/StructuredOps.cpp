//===- StructuredOps.cpp - A structured op's body as operators ------------===//
//
// Each value of the body becomes an array whose axes are the op's last loops,
// with extent 1 where the value does not vary. Broadcasting does the rest.
//
//===----------------------------------------------------------------------===//

#include "FromLinalg.h"

#include "../Importer.h"
#include "../Progression.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

/// Whether `op` reuses each of its inputs' elements, as a matrix product does.
/// It is then bound by arithmetic, and wants a blocked kernel, not a fused one.
static bool isContraction(linalg::LinalgOp op) {
  if (isa<linalg::ContractionOpInterface, linalg::ConvolutionOpInterface>(*op))
    return true;
  SmallVector<AffineMap> maps;
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (op.payloadUsesValueFromOperand(input) && op.getRank(input) > 0)
      maps.push_back(op.getMatchingIndexingMap(input));
  }
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  auto skipsALoop = [&](AffineMap map) {
    return llvm::any_of(llvm::enumerate(extents), [&](auto loop) {
      return loop.value() != 1 && !map.isFunctionOfDim(loop.index());
    });
  };
  return op.getNumReductionLoops() > 0 && maps.size() > 1 &&
         llvm::all_of(maps, skipsALoop);
}

/// The constant that fills `tensor`, or null.
static TypedAttr getFillValue(Value tensor) {
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  if (!fill)
    return getSplatValue(tensor);
  TypedAttr value;
  matchPattern(fill.value(), m_Constant(&value));
  return value && value.getType() == getElementTypeOrSelf(tensor) ? value
                                                                  : nullptr;
}

namespace {

class BodyTranslator {
public:
  BodyTranslator(Translation &translation, linalg::LinalgOp op,
                 bool assumeNonempty);

  SmallVector<Value> translate();

private:
  LogicalResult findCombiners();
  LogicalResult visit(Operation &inner);
  Value translateOp(Operation &inner);
  Value translateOutput(OpOperand &init, Value yielded);
  Value getArray(Value element);
  AffineExpr getCoordinate(Value index);
  Value read(Value tensor, ArrayRef<AffineExpr> index, bool isOperand);
  Value spread(Value array);

  Translation &translation;
  linalg::LinalgOp op;
  bool assumeNonempty;
  AffineExprs loopExtents;
  SmallVector<int64_t> reducedLoops;
  DenseMap<Value, Value> arrays;
  /// The loop that each result of `linalg.index` counts, by its symbol.
  DenseMap<AffineExpr, AffineExpr> positions;
  SmallPtrSet<Operation *, 2> combiners;
};

} // namespace

BodyTranslator::BodyTranslator(Translation &translation, linalg::LinalgOp op,
                               bool assumeNonempty)
    : translation(translation), op(op), assumeNonempty(assumeNonempty),
      loopExtents(op.getNumLoops()) {
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [coordinate, extent] :
         llvm::zip_equal(op.getMatchingIndexingMap(&operand).getResults(),
                         translation.getExtents(operand.get()))) {
      auto loop = dyn_cast<AffineDimExpr>(coordinate);
      if (loop && (!loopExtents[loop.getPosition()] || getConstant(extent)))
        loopExtents[loop.getPosition()] = extent;
    }
  }
  for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray())) {
    if (kind == utils::IteratorType::reduction)
      reducedLoops.push_back(loop);
  }
}

/// The elements of `tensor` at `index`. An operand's extents are known to be
/// those of the loops that index it plainly.
Value BodyTranslator::read(Value tensor, ArrayRef<AffineExpr> index,
                           bool isOperand) {
  SliceBounds bounds;
  bool isWhole = true;
  SmallVector<int32_t> pattern(op.getNumLoops(), DimshuffleOp::kNewAxis);
  for (auto [axis, coordinate, extent] :
       llvm::enumerate(index, getShape(tensor))) {
    std::optional<Progression> steps = matchProgression(coordinate);
    if (!steps ||
        (steps->dim && pattern[*steps->dim] != DimshuffleOp::kNewAxis))
      return translation.decline(
          "reads a tensor in a way that no slice or transposition gives");
    if (!getConstant(steps->step))
      return translation.decline("reads a tensor with a step that may be 0");
    AffineExpr size = translation.getShapes().getConstant(1);
    if (steps->dim) {
      pattern[*steps->dim] = axis;
      size = loopExtents[*steps->dim];
    }
    isWhole &= steps->offset == 0 && steps->step == 1 &&
               (size == extent || (isOperand && steps->dim));
    bounds.offsets.push_back(steps->offset);
    bounds.sizes.push_back(size);
    bounds.steps.push_back(steps->step);
  }
  return translation.shuffle(isWhole ? tensor
                                     : translation.slice(tensor, bounds),
                             ArrayRef(pattern).drop_while([](int32_t axis) {
                               return axis == DimshuffleOp::kNewAxis;
                             }));
}

/// `array` with an axis of full extent for each loop.
Value BodyTranslator::spread(Value array) {
  ArrayRef<int64_t> shape = getShape(array);
  bool isFull = shape.size() == loopExtents.size() &&
                llvm::all_of_zip(shape, loopExtents,
                                 [](int64_t extent, AffineExpr loopExtent) {
                                   return extent != 1 || loopExtent == 1;
                                 });
  return isFull ? array : translation.broadcast(array, loopExtents);
}

Value BodyTranslator::getArray(Value element) {
  if (element.getType().isIndex())
    return translation.decline("uses an index as a value");
  if (!isElementType(element.getType()))
    return translation.decline(
        llvm::formatv("computes with {0}, which mgb lacks", element.getType()));
  if (Value known = arrays.lookup(element))
    return known;
  auto argument = dyn_cast<BlockArgument>(element);
  if (!argument || argument.getOwner() != op.getBlock())
    return arrays[element] = translation.scalar(element);

  OpOperand *operand = op.getMatchingOpOperand(argument);
  if (op.isScalar(operand))
    return arrays[element] = translation.scalar(operand->get());
  return arrays[element] = read(operand->get(),
                                op.getMatchingIndexingMap(operand).getResults(),
                                /*isOperand=*/true);
}

/// `index` in terms of the loops and of values from outside the body.
AffineExpr BodyTranslator::getCoordinate(Value index) {
  AffineExpr coordinate = translation.getIndex(index).replace(positions);
  WalkResult search = coordinate.walk([&](AffineExpr part) {
    auto symbol = dyn_cast<AffineSymbolExpr>(part);
    if (!symbol)
      return WalkResult::advance();
    Value value =
        translation.getShapes().getSymbols()[symbol.getPosition()].value;
    return value.getParentBlock() == op.getBlock() ? WalkResult::interrupt()
                                                   : WalkResult::advance();
  });
  if (!search.wasInterrupted())
    return coordinate;
  translation.decline("computes an index that is not affine in its loops");
  return {};
}

Value BodyTranslator::translateOp(Operation &inner) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(inner)) {
    Value tensor = extract.getTensor();
    if (!isArrayType(tensor.getType()) ||
        tensor.getParentBlock() == op.getBlock())
      return translation.decline("reads from a tensor that mgb cannot hold");
    AffineExprs index;
    for (Value value : extract.getIndices()) {
      if (!index.emplace_back(getCoordinate(value)))
        return {};
    }
    return read(tensor, index, /*isOperand=*/false);
  }

  // The count that a mean divides by is an extent, cast in the body.
  if (isa<arith::IndexCastOp>(inner)) {
    AffineExpr count = getCoordinate(inner.getOperand(0));
    if (!count)
      return {};
    if (!count.isSymbolicOrConstant())
      return translation.decline("uses an index as a value");
    ImplicitLocOpBuilder &builder = translation.getBuilder();
    return arith::IndexCastOp::create(
        builder, inner.getResult(0).getType(),
        getValueOrCreateConstantIndexOp(builder, builder.getLoc(),
                                        translation.materialize(count)));
  }

  SmallVector<Value> operands;
  for (Value operand : inner.getOperands()) {
    if (!operands.emplace_back(getArray(operand)))
      return {};
  }
  return translateElementOp(translation, &inner, operands);
}

LogicalResult BodyTranslator::visit(Operation &inner) {
  if (combiners.contains(&inner) || isOpTriviallyDead(&inner))
    return success();
  SymbolicShapes &shapes = translation.getShapes();
  if (auto position = dyn_cast<linalg::IndexOp>(inner)) {
    positions[shapes.getIndex(position)] =
        getAffineDimExpr(position.getDim(), op.getContext());
    return success();
  }
  if (inner.getNumResults() == 1 && inner.getResult(0).getType().isIndex() &&
      isMemoryEffectFree(&inner)) {
    for (Value operand : inner.getOperands()) {
      if (matchPattern(operand, m_Constant()))
        shapes.visit(operand.getDefiningOp());
    }
    shapes.visit(&inner);
    return success();
  }

  for (Type type : inner.getResultTypes()) {
    if (!isElementType(type)) {
      translation.decline(
          llvm::formatv("computes with {0}, which mgb lacks", type));
      return failure();
    }
  }
  translation.getBuilder().setLoc(inner.getLoc());
  Value array = translateOp(inner);
  translation.getBuilder().setLoc(op.getLoc());
  if (!array)
    return failure();
  arrays[inner.getResult(0)] = array;
  return success();
}

/// Each running value must go through one binary op, and nowhere else.
LogicalResult BodyTranslator::findCombiners() {
  for (OpOperand &init : op.getDpsInitsMutable()) {
    BlockArgument running = op.getMatchingBlockArgument(&init);
    Operation *combiner =
        op.getMatchingYieldValue(&init)->get().getDefiningOp();
    if (!combiner || !combiner->hasOneUse() ||
        combiner->getNumOperands() != 2 || !running.hasOneUse() ||
        *running.user_begin() != combiner) {
      translation.decline("does not reduce by one binary op for each output");
      return failure();
    }
    combiners.insert(combiner);
  }
  return success();
}

Value BodyTranslator::translateOutput(OpOperand &init, Value yielded) {
  SmallVector<int32_t> pattern;
  AffineMap map = op.getMatchingIndexingMap(&init);
  for (auto [coordinate, extent] :
       llvm::zip_equal(map.getResults(), getShape(init.get()))) {
    auto loop = dyn_cast<AffineDimExpr>(coordinate);
    if (loop ? llvm::is_contained(reducedLoops, loop.getPosition())
             : coordinate != 0 || extent != 1)
      return translation.decline(
          "indexes an output by more than its parallel loops");
    pattern.push_back(loop ? loop.getPosition() : DimshuffleOp::kNewAxis);
  }
  for (auto [loop, extent] : llvm::enumerate(loopExtents)) {
    if (extent != 1 && !map.isFunctionOfDim(loop) &&
        !llvm::is_contained(reducedLoops, loop))
      return translation.decline("writes an element more than once");
  }

  Operation *combiner = yielded.getDefiningOp();
  if (reducedLoops.empty()) {
    Value array = getArray(yielded);
    return array ? translation.shuffle(spread(array), pattern) : Value();
  }
  BlockArgument running = op.getMatchingBlockArgument(&init);
  Value terms =
      getArray(combiner->getOperand(combiner->getOperand(0) == running));
  Value start = terms ? getArray(running) : Value();
  if (!start)
    return {};
  Value result = translateAccumulation(
      translation,
      {combiner, spread(terms), reducedLoops, start, getFillValue(init.get())},
      assumeNonempty);
  return result ? translation.shuffle(result, pattern) : Value();
}

SmallVector<Value> BodyTranslator::translate() {
  if (!reducedLoops.empty() && failed(findCombiners()))
    return {};
  for (Operation &inner : op.getBlock()->without_terminator()) {
    if (failed(visit(inner)))
      return {};
  }
  SmallVector<Value> results;
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (!results.emplace_back(
            translateOutput(init, op.getMatchingYieldValue(&init)->get())))
      return {};
  }
  return results;
}

SmallVector<Value> mgb::translateStructuredOp(Translation &translation,
                                              linalg::LinalgOp op,
                                              bool assumeNonempty) {
  if (op.getNumLoops() > kMaxRank)
    return {translation.decline("has more loops than an array has axes")};
  if (isContraction(op))
    return {translation.decline("is a contraction or a convolution")};
  return BodyTranslator(translation, op, assumeNonempty).translate();
}
