//===- Specialize.cpp - Fitting a function to real arrays -----------------===//

#include "Mgb/Jit/Specialize.h"

#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/RefineType.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {
/// All that code is specialised on, for one argument.
struct Form {
  /// Each is 1 or dynamic.
  SmallVector<int64_t> shape;
  /// Each is 1 or dynamic. None if the array is row-major.
  SmallVector<int64_t> strides;
};
} // namespace

static Form getForm(const DLTensor &example) {
  if (!example.shape || example.ndim < 0 || example.ndim > MGB_MAX_RANK)
    return {};
  auto keepUnit = [](int64_t value) {
    return value == 1 ? 1 : ShapedType::kDynamic;
  };
  ArrayRef shape(example.shape, example.ndim);
  Form form{llvm::map_to_vector(shape, keepUnit)};
  if (!example.strides || llvm::is_contained(shape, 0))
    return form;

  SmallVector<int64_t> strides(example.ndim, ShapedType::kDynamic);
  bool isRowMajor = true;
  uint64_t packed = 1;
  for (int axis : llvm::reverse(llvm::seq(example.ndim))) {
    if (shape[axis] == 1)
      continue;
    strides[axis] = keepUnit(example.strides[axis]);
    isRowMajor &= uint64_t(example.strides[axis]) == packed;
    packed *= shape[axis];
  }
  if (!isRowMajor)
    form.strides = std::move(strides);
  return form;
}

std::string mgb::describeSpecialization(ArrayRef<DLTensor> examples) {
  std::string text;
  for (const auto &[shape, strides] : llvm::map_range(examples, getForm)) {
    for (ArrayRef values : {ArrayRef(shape), ArrayRef(strides)}) {
      for (int64_t value : values)
        text += value == 1 ? '1' : '?';
      text += ';';
    }
  }
  return text;
}

void mgb::refineArgument(BlockArgument argument, ShapedType type) {
  auto function = cast<func::FuncOp>(argument.getOwner()->getParentOp());
  refineType(argument, type, [&](Operation *user) {
    return takesRefinedOperands(user) ||
           (isa<func::ReturnOp>(user) && function.getBody().hasOneBlock());
  });
  function.setFunctionType(function.getFunctionType().clone(
      function.front().getArgumentTypes(), function.getResultTypes()));
}

LogicalResult mgb::inferShapes(func::FuncOp function) {
  PassManager pm(function.getContext());
  pm.addPass(createInferShapesPass());
  return pm.run(function->getParentOp());
}

/// Returns whether an extent was fixed.
static bool specializeArgument(func::FuncOp function, BlockArgument argument,
                               const Form &example) {
  auto type = dyn_cast<ShapedType>(argument.getType());
  if (!type || !type.hasRank() ||
      type.getShape().size() != example.shape.size())
    return false;
  SmallVector<int64_t> shape(type.getShape());
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (ShapedType::isDynamic(extent) && example.shape[axis] == 1)
      extent = 1;
  ShapedType refined = type.clone(shape);

  // A layout that the source states stays, and so does the layout of a buffer
  // that other dialects use. The entry copies an array that differs from it.
  if (!example.strides.empty()) {
    auto layout =
        StridedLayoutAttr::get(function.getContext(), 0, example.strides);
    StringRef name = bufferization::BufferizationDialect::kBufferLayoutAttrName;
    auto buffer = dyn_cast<MemRefType>(refined);
    if (!buffer && !function.getArgAttr(argument.getArgNumber(), name))
      function.setArgAttr(argument.getArgNumber(), name, layout);
    if (buffer && buffer.getLayout().isIdentity() &&
        llvm::all_of(argument.getUsers(), takesRefinedOperands))
      refined = MemRefType(MemRefType::Builder(buffer).setLayout(layout));
  }
  if (refined != type)
    refineArgument(argument, refined);
  return refined.getShape() != type.getShape();
}

LogicalResult mgb::specialize(func::FuncOp function,
                              ArrayRef<DLTensor> examples) {
  if (examples.size() != function.getNumArguments())
    return function.emitError("@")
           << function.getName() << " takes " << function.getNumArguments()
           << " arguments, but was given " << examples.size();
  bool hasNewExtents = false;
  for (auto [argument, example] : llvm::zip(function.getArguments(), examples))
    hasNewExtents |= specializeArgument(function, argument, getForm(example));
  return hasNewExtents ? inferShapes(function) : success();
}
