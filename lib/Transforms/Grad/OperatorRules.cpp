//===- OperatorRules.cpp - Gradients of reductions, views and calls -------===//

#include "Mgb/Transforms/Grad.h"
#include "Rules.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::mgb;
using namespace mlir::mgb::terms;

//===----------------------------------------------------------------------===//
// Reduce
//===----------------------------------------------------------------------===//

/// `value`, which has the result's shape, with the reduced axes in place.
static Value keepAxes(ArrayBuilder &b, ReduceOp op, Value value) {
  if (op.getKeepdim())
    return value;
  SmallVector<int32_t> pattern;
  int32_t kept = 0;
  for (int64_t axis : llvm::seq<int64_t>(getShape(op.getInput()).size()))
    pattern.push_back(llvm::is_contained(op.getAxes(), axis)
                          ? DimshuffleOp::kNewAxis
                          : kept++);
  return b.shuffle(value, pattern);
}

static Term countTerms(ArrayBuilder &b, ReduceOp op) {
  Sizes sizes = b.getSizes(op.getInput());
  OpFoldResult count = b.multiply(llvm::map_to_vector(
      op.getAxes(), [&](int64_t axis) { return sizes[axis]; }));
  if (std::optional<int64_t> known = getConstantIntValue(count))
    return static_cast<double>(*known);
  OpBuilder &builder = b.getBuilder();
  return Term(b.widen(arith::IndexCastOp::create(
      builder, b.getLoc(), builder.getI64Type(), cast<Value>(count))));
}

Value terms::getReduceGradient(ArrayBuilder &b, ReduceOp op, Value gradient,
                               bool mayVanish) {
  Term g(keepAxes(b, op, gradient));
  Term x(b.widen(op.getInput()));
  auto reduce = [&](ReduceMode mode, Arg term) {
    return Term(b.reduce(mode, b.evaluate(term), op.getAxes()));
  };
  auto scale = [&](Arg slope) {
    return b.evaluate(mayVanish ? withStrongZero(g, g * slope) : g * slope);
  };

  switch (op.getMode()) {
  case ReduceMode::SUM:
    return b.broadcastLike(g.value, op.getInput());
  case ReduceMode::MEAN:
    return b.broadcastLike(b.evaluate(g / countTerms(b, op)), op.getInput());
  case ReduceMode::SUM_SQR:
    return scale(2 * x);
  case ReduceMode::MIN:
  case ReduceMode::MAX: {
    Term r(b.widen(keepAxes(b, op, op.getResult())));
    Term wins = (x == r) | isNaN(x);
    return b.evaluate(
        where(wins, g / reduce(ReduceMode::SUM, where(wins, 1, 0)), 0));
  }
  case ReduceMode::PRODUCT: {
    // The product of the other elements, with no division by zero. A lone
    // other zero stays a factor, which gives the second derivative.
    Term nonzero = where(x == 0, 1, x);
    Term count = where(x == 0, 1, 0);
    Term zero = where(x == 0, x, 0);
    Term otherCount = reduce(ReduceMode::SUM, count) - count;
    Term otherZero = reduce(ReduceMode::SUM, zero) - zero;
    Term rest = reduce(ReduceMode::PRODUCT, nonzero) / nonzero;
    return scale(where(otherCount == 0, rest,
                       where(otherCount == 1, rest * otherZero, 0)));
  }
  case ReduceMode::ARGMIN:
  case ReduceMode::ARGMAX:
    break;
  }
  llvm_unreachable("a position is an integer, which has no gradient");
}

//===----------------------------------------------------------------------===//
// Dimshuffle and Concat
//===----------------------------------------------------------------------===//

Value terms::getDimshuffleGradient(ArrayBuilder &b, DimshuffleOp op, Value g) {
  SmallVector<int32_t> inverse(getShape(op.getInput()).size(),
                               DimshuffleOp::kNewAxis);
  for (auto [axis, source] : llvm::enumerate(op.getSourceAxes())) {
    if (source != DimshuffleOp::kNewAxis)
      inverse[source] = axis;
  }
  return b.shuffle(g, inverse);
}

SmallVector<Value> terms::getConcatGradients(ArrayBuilder &b, ConcatOp op,
                                             Value g) {
  size_t rank = getShape(g).size();
  Sizes offsets(rank, b.getBuilder().getIndexAttr(0));
  SmallVector<int64_t> steps(rank, 1);
  return llvm::map_to_vector(op.getInputs(), [&](Value part) {
    Sizes sizes = b.getSizes(part);
    auto [staticOffsets, dynamicOffsets] = decomposeMixedValues(offsets);
    auto [staticSizes, dynamicSizes] = decomposeMixedValues(sizes);
    offsets[op.getAxis()] = b.add(offsets[op.getAxis()], sizes[op.getAxis()]);
    return b.infer<SubtensorOp>(g, dynamicOffsets, dynamicSizes, ValueRange(),
                                staticOffsets, staticSizes, steps);
  });
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// Whether a matrix product also takes its operands transposed.
static bool takesAnyMatrices(FunctionType type) {
  auto matrix = type.getNumResults() == 1
                    ? dyn_cast<RankedTensorType>(type.getResult(0))
                    : RankedTensorType();
  return matrix && matrix.getRank() >= 2 &&
         llvm::all_of(matrix.getShape().take_back(2), ShapedType::isDynamic) &&
         type.getInputs() == ArrayRef<Type>{matrix, matrix};
}

/// Calls the function of `op` for a result of the type of its `operand`.
static Value callAgain(ArrayBuilder &b, mgb::CallOp op, unsigned operand,
                       ValueRange inputs) {
  return mgb::CallOp::create(b.getBuilder(), b.getLoc(),
                             op.getOperand(operand).getType(), op.getCallee(),
                             inputs, /*outputs=*/ValueRange())
      .getResult(0);
}

static Value getMatmulGradient(ArrayBuilder &b, mgb::CallOp op,
                               unsigned operand, Value g) {
  auto pattern = llvm::to_vector(llvm::seq<int32_t>(getShape(g).size()));
  std::swap(pattern.end()[-1], pattern.end()[-2]);
  Type type = op.getOperand(operand).getType();
  SmallVector<Value> inputs(2);
  inputs[operand] = b.convert(g, getElementTypeOrSelf(type));
  inputs[1 - operand] = b.shuffle(op.getOperand(1 - operand), pattern);
  return callAgain(b, op, operand, inputs);
}

FailureOr<Value> terms::getCallGradient(ArrayBuilder &b, mgb::CallOp op,
                                        unsigned operand, Value g) {
  ExternOp callee = op.getPrototype();
  if (callee->hasAttr(kMatmulAttrName)) {
    if (takesAnyMatrices(callee.getFunctionType()))
      return getMatmulGradient(b, op, operand, g);
    return op.emitError("cannot differentiate @")
           << op.getCallee() << ": '" << kMatmulAttrName
           << "' requires two operands and a result of one tensor type, whose "
              "last two extents are dynamic";
  }
  if (callee->hasAttr(kSymmetricAttrName)) {
    FunctionType type = callee.getFunctionType();
    if (type.getNumInputs() == 1 && type.getInputs() == type.getResults())
      return callAgain(b, op, operand,
                       b.convert(g, getElementTypeOrSelf(type.getInput(0))));
    return op.emitError("cannot differentiate @")
           << op.getCallee() << ": '" << kSymmetricAttrName
           << "' requires one operand and one result of the same type";
  }
  if (callee->hasAttr(kScatterAddAttrName) && operand == 1 &&
      getShape(op.getOperand(0)).size() == 1 && getShape(g).size() == 2) {
    Value column = b.shuffle(op.getOperand(0), {0, DimshuffleOp::kNewAxis});
    return b.infer<GatherOp>(g, ValueRange(column), ArrayRef<int64_t>{0});
  }
  return op.emitError("cannot differentiate the external function @")
         << op.getCallee();
}
