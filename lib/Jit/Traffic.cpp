//===- Traffic.cpp - The bytes that kernels move --------------------------===//

#include "Traffic.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mgb;

using Bytes = std::optional<int64_t>;

static Bytes sum(auto &&values, auto &&getBytes) {
  int64_t total = 0;
  for (Value value : values) {
    Bytes bytes = getBytes(value);
    if (!bytes || llvm::AddOverflow(total, *bytes, total))
      return std::nullopt;
  }
  return total;
}

Traffic::Traffic(func::FuncOp function, ArrayRef<DLTensor> examples)
    : shapes(function.getContext()) {
  for (auto [argument, example] : llvm::zip(function.getArguments(), examples))
    assume(argument, example);
  function.walk<WalkOrder::PreOrder>([&](Operation *op) { visit(op); });
}

void Traffic::assume(BlockArgument argument, const DLTensor &example) {
  if (argument.getType().isIndex()) {
    if (!example.data || example.ndim != 0 || example.dtype.bits != 64)
      return;
    int64_t value = 0;
    std::memcpy(&value, static_cast<char *>(example.data) + example.byte_offset,
                sizeof value);
    return shapes.assumeEqual(shapes.getIndex(argument),
                              shapes.getConstant(value));
  }
  if (!isArrayType(argument.getType()) || !example.shape ||
      std::ssize(getShape(argument)) != example.ndim)
    return;
  for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(argument)))
    shapes.assumeEqual(extent, shapes.getConstant(example.shape[axis]));
}

void Traffic::assumeAlike(Value value, Value source) {
  if (value.getType().isIndex())
    return shapes.assumeEqual(shapes.getIndex(value), shapes.getIndex(source));
  for (auto [lhs, rhs] :
       llvm::zip(shapes.getExtents(value), shapes.getExtents(source)))
    shapes.assumeEqual(lhs, rhs);
}

void Traffic::visit(Operation *op) {
  shapes.visit(op);
  if (auto empty = dyn_cast<tensor::EmptyOp>(op)) {
    AffineExprs sizes =
        shapes.getIndices(empty.getType().getShape(), empty.getDynamicSizes());
    for (auto [extent, size] : llvm::zip(shapes.getExtents(empty), sizes))
      shapes.assumeEqual(extent, size);
  } else if (auto cast = dyn_cast<tensor::CastOp>(op)) {
    if (isArrayType(cast.getType()) && isArrayType(cast.getSource().getType()))
      assumeAlike(cast, cast.getSource());
  } else if (auto fusion = dyn_cast<FusionOp>(op)) {
    for (auto [inside, input] :
         llvm::zip(fusion.getBody()->getArguments(), fusion.getInputs()))
      assumeAlike(inside, input);
    for (auto [result, output] :
         llvm::zip(fusion.getResults(), fusion.getOutputs()))
      assumeAlike(result, output);
  }
}

/// Scalars travel in registers.
Bytes Traffic::getBytes(Value value) {
  if (!isa<ShapedType>(value.getType()))
    return 0;
  int64_t bytes =
      llvm::divideCeil(getElementTypeOrSelf(value).getIntOrFloatBitWidth(), 8);
  for (AffineExpr extent : shapes.getExtents(value)) {
    Bytes known = getConstant(shapes.canonicalize(extent));
    if (!known || llvm::MulOverflow(bytes, *known, bytes))
      return std::nullopt;
  }
  return bytes;
}

/// A value that is only read through views and gathers counts for what they
/// show of it.
Bytes Traffic::getBytesUsed(Value value) {
  Bytes whole = getBytes(value);
  SmallVector<Value> views;
  for (Operation *user : value.getUsers()) {
    auto op = dyn_cast<Operator>(user);
    auto gather = dyn_cast<GatherOp>(user);
    if (!op || !(op.isView() || (gather && gather.getInput() == value)))
      return whole;
    views.push_back(op.getResult());
  }
  Bytes shown = sum(views, [&](Value view) { return getBytesUsed(view); });
  return whole && shown ? std::min(whole, shown) : std::nullopt;
}

Bytes Traffic::getBytesRead(FusionOp fusion) {
  return sum(fusion.getBody()->getArguments(),
             [&](Value input) { return getBytesUsed(input); });
}

Bytes Traffic::getBytesWritten(FusionOp fusion) {
  return sum(fusion.getOutputs(),
             [&](Value output) { return getBytes(output); });
}
