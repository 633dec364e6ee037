//===- Specialize.cpp - Fitting a function to real arrays -----------------===//

#include "Mgb/Jit/Specialize.h"

#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/RefineType.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::mgb;

/// Up to this far apart, elements are loaded together and shuffled.
constexpr int64_t kMaxStaticStride = 4;

namespace {
/// All that code is specialised on, for one argument. It holds no number that
/// grows with the array, so that many shapes share their code.
struct Form {
  /// Each is 1 or dynamic.
  SmallVector<int64_t> shape;
  /// Each is small or dynamic. None if the array is row-major.
  SmallVector<int64_t> strides;
  /// If the array has no gaps, its axes from the innermost, but those of
  /// extent 1. None if it is row-major.
  SmallVector<int64_t> denseOrder;
};
} // namespace

SmallVector<int64_t> mgb::getStaticStrides(ArrayRef<int64_t> shape,
                                           ArrayRef<int64_t> strides) {
  uint64_t limit = kMaxStaticStride;
  for (auto [extent, stride] : llvm::zip_equal(shape, strides))
    if (extent > 1 && stride != 0)
      limit = std::min(limit, llvm::AbsoluteValue(stride));
  SmallVector<int64_t> known;
  for (auto [extent, stride] : llvm::zip_equal(shape, strides)) {
    bool isStatic = extent > 1 && llvm::AbsoluteValue(stride) <= limit;
    known.push_back(isStatic ? stride : ShapedType::kDynamic);
  }
  return known;
}

static Form getForm(const DLTensor &example) {
  if (!example.shape || example.ndim < 0 || example.ndim > MGB_MAX_RANK)
    return {};
  ArrayRef shape(example.shape, example.ndim);
  Form form{llvm::map_to_vector(shape, [](int64_t extent) {
    return extent == 1 ? 1 : ShapedType::kDynamic;
  })};
  if (!example.strides || llvm::is_contained(shape, 0))
    return form;

  auto order =
      llvm::filter_to_vector(llvm::reverse(llvm::seq<int64_t>(example.ndim)),
                             [&](int64_t axis) { return shape[axis] != 1; });
  auto isDense = [&] {
    uint64_t packed = 1;
    return llvm::all_of(order, [&](int64_t axis) {
      return uint64_t(example.strides[axis]) ==
             std::exchange(packed, packed * shape[axis]);
    });
  };
  if (isDense())
    return form;
  auto getStep = [&](int64_t axis) {
    return llvm::AbsoluteValue(example.strides[axis]);
  };
  llvm::sort(order,
             [&](int64_t a, int64_t b) { return getStep(a) < getStep(b); });
  if (isDense())
    form.denseOrder.assign(order);
  form.strides = getStaticStrides(shape, {example.strides, shape.size()});
  return form;
}

/// The form's strides, and those that follow from the static extents.
static SmallVector<int64_t> getStrides(const Form &form,
                                       ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides = form.strides;
  int64_t packed = 1;
  for (int64_t axis : form.denseOrder) {
    strides[axis] = packed;
    if (ShapedType::isDynamic(shape[axis]) ||
        llvm::MulOverflow(packed, shape[axis], packed))
      break;
  }
  return strides;
}

std::string mgb::describeSpecialization(ArrayRef<DLTensor> examples) {
  std::string text;
  for (const Form &form : llvm::map_range(examples, getForm)) {
    for (const auto *values : {&form.shape, &form.strides, &form.denseOrder}) {
      for (int64_t value : *values)
        text += ShapedType::isDynamic(value) ? "?" : llvm::itostr(value) + ',';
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
    auto layout = StridedLayoutAttr::get(function.getContext(), 0,
                                         getStrides(example, shape));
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
