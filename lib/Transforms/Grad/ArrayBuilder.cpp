//===- ArrayBuilder.cpp - What gradient rules are written with ------------===//

#include "ArrayBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mgb;
using namespace mlir::mgb::terms;

static bool isAllOnes(Value value) {
  while (isa_and_present<BroadcastOp, DimshuffleOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return matchPattern(value, m_OneFloat());
}

Value ArrayBuilder::create(Mode mode, ArrayRef<Value> operands,
                           Type resultType) {
  // The ones that a final sum sends back would make a temporary of each factor.
  if (mode == Mode::MUL && isAllOnes(operands[0]) &&
      getShape(operands[0]) == getShape(operands[1]))
    return broadcastLike(operands[1], operands[0]);
  // A scalar folds, since a constant exponent makes for a far cheaper power.
  if (llvm::any_of(ValueRange(operands).getTypes(), llvm::IsaPred<ShapedType>))
    return TermBuilder::create(mode, operands, resultType);
  return builder.createOrFold<ElemwiseOp>(loc, resultType, mode, operands);
}

Value ArrayBuilder::widen(Value value) {
  if (getElementTypeOrSelf(value) == type)
    return value;
  return builder.createOrFold<TypeCvtOp>(loc, value, type);
}

Sizes ArrayBuilder::getSizes(Value array) {
  if (getShape(array).empty())
    return {};
  return tensor::getMixedSizes(builder, loc, array);
}

Value ArrayBuilder::materialize(OpFoldResult index) {
  return getValueOrCreateConstantIndexOp(builder, loc, index);
}

OpFoldResult ArrayBuilder::add(OpFoldResult lhs, OpFoldResult rhs) {
  return getAsOpFoldResult(builder.createOrFold<arith::AddIOp>(
      loc, materialize(lhs), materialize(rhs)));
}

OpFoldResult ArrayBuilder::multiply(ArrayRef<OpFoldResult> factors) {
  Value product = materialize(builder.getIndexAttr(1));
  for (OpFoldResult factor : factors)
    product =
        builder.createOrFold<arith::MulIOp>(loc, materialize(factor), product);
  return getAsOpFoldResult(product);
}

Value ArrayBuilder::broadcastLike(Value value, Value model) {
  if (getShape(value) == getShape(model) &&
      ShapedType::isStaticShape(getShape(model)))
    return value;
  return BroadcastOp::create(builder, loc, value, getSizes(model));
}

Value ArrayBuilder::reshape(Value value, ArrayRef<OpFoldResult> sizes) {
  return builder.createOrFold<ReshapeOp>(loc, value, sizes);
}

Value ArrayBuilder::shuffle(Value value, ArrayRef<int32_t> pattern) {
  if (llvm::equal(pattern, llvm::seq<int32_t>(getShape(value).size())))
    return value;
  return infer<DimshuffleOp>(value, builder.getI32ArrayAttr(pattern));
}

Value ArrayBuilder::reduce(ReduceMode mode, Value value,
                           ArrayRef<int64_t> axes) {
  if (axes.empty())
    return value;
  return createInferred<ReduceOp>(builder, loc, getElementTypeOrSelf(value),
                                  mode, value, axes, /*keepdim=*/true);
}

Value ArrayBuilder::sumLike(Value value, Value model) {
  ArrayRef<int64_t> shape = getShape(value);
  int32_t rank = shape.size();
  int32_t added = rank - getShape(model).size();
  auto stretched =
      llvm::filter_to_vector(llvm::seq<int64_t>(rank), [&](int64_t axis) {
        return shape[axis] != 1 &&
               (axis < added || getShape(model)[axis - added] == 1);
      });
  return shuffle(reduce(ReduceMode::SUM, value, stretched),
                 llvm::to_vector(llvm::seq(added, rank)));
}
