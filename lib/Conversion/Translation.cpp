//===- Translation.cpp - The operators for one foreign op -----------------===//

#include "Translation.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Remarks.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::mgb;

Translation::Translation(Operation *source, SymbolicShapes &shapes)
    : source(source), shapes(shapes),
      builder(source->getLoc(), source->getContext()) {
  builder.setInsertionPointToEnd(&draft);
}

Value Translation::decline(const Twine &reason) {
  remark::missed(
      source->getLoc(),
      remark::RemarkOpts::name("NotConverted").category("mgb-convert"))
      << remark::reason("'{0}' {1}", source->getName(), reason.str());
  return {};
}

LogicalResult Translation::verifyDraft() {
  // The context's handlers also hear from passes on other threads.
  uint64_t thread = llvm::get_threadid();
  std::string fault;
  {
    ScopedDiagnosticHandler handler(builder.getContext(),
                                    [&](Diagnostic &diagnostic) {
                                      if (llvm::get_threadid() != thread)
                                        return failure();
                                      fault = diagnostic.str();
                                      return success();
                                    });
    if (llvm::all_of(draft,
                     [](Operation &op) { return succeeded(verify(&op)); }))
      return success();
  }
  decline("has no valid counterpart: " + fault);
  return failure();
}

FailureOr<SmallVector<Value>> Translation::commit(ArrayRef<Value> drafted) {
  SmallVector<Value> results(drafted);
  for (auto [result, type] :
       llvm::zip_equal(results, source->getResultTypes())) {
    if (result.getType() == type)
      continue;
    auto axes = llvm::to_vector(llvm::seq<int32_t>(getShape(result).size()));
    result = DimshuffleOp::create(builder, type, result,
                                  builder.getI32ArrayAttr(axes));
  }
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(draft))) {
    if (op.use_empty() && !llvm::is_contained(results, op.getResult(0)))
      op.erase();
  }
  if (failed(verifyDraft()))
    return failure();

  for (Operation &op : draft)
    shapes.visit(&op);
  source->getBlock()->getOperations().splice(source->getIterator(),
                                             draft.getOperations());
  return results;
}

//===----------------------------------------------------------------------===//
// Extents
//===----------------------------------------------------------------------===//

AffineExprs Translation::getExtents(Value array) {
  while (auto op = array.getDefiningOp<DestinationStyleOpInterface>())
    array = op.getTiedOpOperand(cast<OpResult>(array))->get();
  if (auto empty = array.getDefiningOp<tensor::EmptyOp>())
    return getIndices(empty.getMixedSizes());
  return shapes.getExtents(array);
}

AffineExpr Translation::getIndex(OpFoldResult index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return shapes.getConstant(*constant);
  return shapes.getIndex(cast<Value>(index));
}

AffineExprs Translation::getIndices(ArrayRef<OpFoldResult> indices) {
  return llvm::map_to_vector<4>(
      indices, [&](OpFoldResult index) { return getIndex(index); });
}

OpFoldResult Translation::materialize(AffineExpr expr) {
  return shapes.materialize(builder, builder.getLoc(), normalize(expr));
}

SmallVector<OpFoldResult>
Translation::materializeAll(ArrayRef<AffineExpr> exprs) {
  return llvm::map_to_vector(
      exprs, [&](AffineExpr expr) { return materialize(expr); });
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

Value Translation::scalar(Value scalar) {
  TypedAttr value;
  if (matchPattern(scalar, m_Constant(&value)) &&
      isa<IntegerAttr, FloatAttr>(value))
    return constant(value);
  return scalar;
}

Value Translation::constant(TypedAttr value) {
  return SconstOp::create(builder, value);
}

Value Translation::constant(double number, Value like) {
  Type type = getElementTypeOrSelf(like);
  if (isa<FloatType>(type))
    return constant(builder.getFloatAttr(type, number));
  return constant(builder.getIntegerAttr(type, static_cast<int64_t>(number)));
}

Value Translation::apply(Mode mode, ArrayRef<Value> operands) {
  Type type = ElemwiseOp::getModeInfo(mode).isPredicate
                  ? builder.getI1Type()
                  : getElementTypeOrSelf(operands.back());
  return createInferred<ElemwiseOp>(builder, builder.getLoc(), type, mode,
                                    operands);
}

Value Translation::convert(Value array, Type elementType) {
  // Changes of signedness cancel, which keeps unsigned code free of them.
  auto earlier = array.getDefiningOp<TypeCvtOp>();
  if (earlier && isa<IntegerType>(elementType) &&
      earlier.getInput().getType() ==
          withElementType(array.getType(), elementType) &&
      getElementTypeOrSelf(array).isInteger(
          elementType.getIntOrFloatBitWidth()))
    return earlier.getInput();
  if (getElementTypeOrSelf(array) == elementType)
    return array;
  return TypeCvtOp::create(builder, array, elementType);
}

Value Translation::asUnsigned(Value array) {
  unsigned width = getElementTypeOrSelf(array).getIntOrFloatBitWidth();
  if (width == 1)
    return array;
  return convert(array, builder.getIntegerType(width, /*isSigned=*/false));
}

Value Translation::asSignless(Value array) {
  unsigned width = getElementTypeOrSelf(array).getIntOrFloatBitWidth();
  return convert(array, builder.getIntegerType(width));
}

Value Translation::convertToFloat(Value array, Type elementType) {
  if (elementType.isBF16() &&
      getElementTypeOrSelf(array).getIntOrFloatBitWidth() > 16)
    return decline("rounds a wide integer to bf16 once, and mgb twice");
  return convert(array, elementType);
}

Value Translation::reduce(ReduceMode mode, Value array,
                          ArrayRef<int64_t> axes) {
  Type type = mode == ReduceMode::ARGMAX ? builder.getI64Type()
                                         : getElementTypeOrSelf(array);
  return createInferred<ReduceOp>(builder, builder.getLoc(), type, mode, array,
                                  axes, /*keepdim=*/true);
}

Value Translation::reduceIgnoringNan(ReduceMode mode, Value array,
                                     ArrayRef<int64_t> axes) {
  Value isNumber = apply(Mode::EQ, {array, array});
  Value loser = constant(mode == ReduceMode::MAX ? -INFINITY : INFINITY, array);
  Value extreme =
      reduce(mode, apply(Mode::SELECT, {isNumber, array, loser}), axes);
  Value hasNumber = reduce(ReduceMode::MAX, isNumber, axes);
  return apply(Mode::SELECT, {hasNumber, extreme, constant(NAN, array)});
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

Value Translation::shuffle(Value array, ArrayRef<int32_t> pattern) {
  if (llvm::equal(pattern, llvm::seq<int32_t>(getShape(array).size())))
    return array;
  return createInferred<DimshuffleOp>(builder, builder.getLoc(),
                                      getElementTypeOrSelf(array), array,
                                      builder.getI32ArrayAttr(pattern));
}

Value Translation::broadcast(Value array, ArrayRef<AffineExpr> extents) {
  return BroadcastOp::create(builder, array, materializeAll(extents));
}

Value Translation::reshape(Value array, ArrayRef<AffineExpr> extents) {
  return ReshapeOp::create(builder, array, materializeAll(extents));
}

Value Translation::slice(Value array, const SliceBounds &bounds) {
  auto [staticOffsets, offsets] =
      decomposeMixedValues(materializeAll(bounds.offsets));
  auto [staticSizes, sizes] =
      decomposeMixedValues(materializeAll(bounds.sizes));
  auto [staticSteps, steps] =
      decomposeMixedValues(materializeAll(bounds.steps));
  return SubtensorOp::create(
      builder, RankedTensorType::get(staticSizes, getElementTypeOrSelf(array)),
      array, offsets, sizes, steps, staticOffsets, staticSizes, staticSteps);
}

Value Translation::concat(ValueRange arrays, int64_t axis) {
  return createInferred<ConcatOp>(builder, builder.getLoc(),
                                  getElementTypeOrSelf(arrays.front()), arrays,
                                  axis);
}
