//===- Verifiers.cpp - Each operator's rules on types and attributes ------===//
//
// These run first, and make it safe to ask for the op's extents. Rules on
// extents are requirements (Indexing.cpp), which `verifyOperator` checks.
//
//===----------------------------------------------------------------------===//

#include "Mgb/Dialect/Ops.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::mgb;

static LogicalResult verifyElementType(Operation *op, Value value,
                                       Type required, const Twine &name) {
  Type found = getElementTypeOrSelf(value);
  if (found == required)
    return success();
  return op->emitOpError("requires ") << name << " to have element type "
                                      << required << ", but it has " << found;
}

static LogicalResult verifyElementTypeKept(Operation *op) {
  return verifyElementType(op, op->getResult(0),
                           getElementTypeOrSelf(op->getOperand(0)),
                           "the result");
}

/// Checks that `source` broadcasts with (or, if `oneWay`, to) `target`.
static LogicalResult verifyBroadcast(Operation *op, ArrayRef<int64_t> source,
                                     ArrayRef<int64_t> target, bool oneWay) {
  auto emitError = [&] {
    return op->emitOpError("cannot broadcast ")
           << formatShape(source) << (oneWay ? " to " : " with ")
           << formatShape(target) << ": ";
  };
  if (oneWay && source.size() > target.size())
    return emitError() << "the rank would drop";
  size_t axis = std::max(source.size(), target.size());
  for (auto [from, to] :
       llvm::zip(llvm::reverse(source), llvm::reverse(target))) {
    --axis;
    if (ShapedType::isStatic(from) && ShapedType::isStatic(to) && from != to &&
        from != 1 && (oneWay || to != 1))
      return emitError() << "axis " << axis << " has extents " << from
                         << " and " << to;
  }
  return success();
}

static LogicalResult verifyMixedList(Operation *op, StringRef name,
                                     ArrayRef<int64_t> statics,
                                     ValueRange dynamics) {
  size_t required = llvm::count_if(statics, ShapedType::isDynamic);
  if (required == dynamics.size())
    return success();
  return op->emitOpError("requires ")
         << required << " dynamic " << name << ", but has " << dynamics.size();
}

LogicalResult SconstOp::verify() {
  if (!isa<IntegerAttr, FloatAttr>(getValue()))
    return emitOpError("requires a number, but has ") << getValue();
  return success();
}

LogicalResult ElemwiseOp::verify() {
  const ModeInfo &info = getModeInfo();
  StringRef name = stringifyMode(getMode());
  if (getNumOperands() != info.arity)
    return emitOpError("mode '")
           << name << "' takes " << info.arity << " operand"
           << (info.arity == 1 ? "" : "s") << ", but has " << getNumOperands();

  Type type = getOperandElementType();
  if (!info.allows(type))
    return emitOpError("mode '") << name << "' takes " << info.typesDescription
                                 << " elements, but has " << type;

  Type boolType = IntegerType::get(getContext(), 1);
  for (auto [number, input] : llvm::enumerate(getInputs())) {
    bool isCondition = getMode() == Mode::SELECT && number == 0;
    if (failed(verifyElementType(*this, input, isCondition ? boolType : type,
                                 "operand " + Twine(number))))
      return failure();
    for (Value earlier : getInputs().take_front(number)) {
      if (failed(verifyBroadcast(*this, getShape(earlier), getShape(input),
                                 /*oneWay=*/false)))
        return failure();
    }
  }

  if (info.isPredicate && getElementTypeOrSelf(getType()) == boolType)
    return success();
  return verifyElementType(*this, getResult(), type, "the result");
}

/// The type with MegEngine's number `dtype`, or null.
static Type getNumberedType(uint32_t dtype, Builder builder) {
  switch (dtype) {
  case 0:
    return builder.getF32Type();
  case 1:
    return builder.getIntegerType(8, /*isSigned=*/false);
  case 2:
    return builder.getI8Type();
  case 3:
    return builder.getI16Type();
  case 4:
    return builder.getI32Type();
  case 9:
    return builder.getF16Type();
  case 11:
    return builder.getBF16Type();
  case 12:
    return builder.getI1Type();
  case 13:
    return builder.getIntegerType(16, /*isSigned=*/false);
  default:
    return {};
  }
}

Type TypeCvtOp::getSourceElementType() {
  Type type = getIdtype().value_or(getElementTypeOrSelf(getInput()));
  if (type.isSignedInteger() || type.isInteger(1))
    return IntegerType::get(getContext(), type.getIntOrFloatBitWidth());
  return type;
}

Type TypeCvtOp::getResultElementType() {
  if (std::optional<uint32_t> dtype = getDtype())
    return getNumberedType(*dtype, Builder(getContext()));
  return getElementTypeOrSelf(getType());
}

LogicalResult TypeCvtOp::verify() {
  auto verifyStated = [&](StringRef attribute, Type stated,
                          Value array) -> LogicalResult {
    Type stored = getElementTypeOrSelf(array);
    if (stated == stored || (stored.isSignlessInteger() &&
                             stated.isInteger(stored.getIntOrFloatBitWidth())))
      return success();
    return emitOpError() << attribute << " says " << stated
                         << ", but the elements are " << stored;
  };
  if (!getResultElementType())
    return emitOpError("has unknown dtype ") << getDtypeAttr().getInt();
  return success(
      succeeded(verifyStated("idtype", getSourceElementType(), getInput())) &&
      succeeded(verifyStated("dtype", getResultElementType(), getResult())));
}

static LogicalResult verifyAxis(Operation *op, int64_t axis, Value array) {
  int64_t rank = static_cast<int64_t>(getShape(array).size());
  if (axis >= 0 && axis < rank)
    return success();
  return op->emitOpError("names axis ")
         << axis << ", but its operand has rank " << rank;
}

static LogicalResult verifyAscendingAxes(Operation *op,
                                         ArrayRef<int64_t> axes) {
  for (auto [position, axis] : llvm::enumerate(axes)) {
    if (failed(verifyAxis(op, axis, op->getOperand(0))))
      return failure();
    if (position > 0 && axes[position - 1] >= axis)
      return op->emitOpError("requires ascending axes, but has ")
             << axis << " after " << axes[position - 1];
  }
  return success();
}

LogicalResult ReduceOp::verify() {
  if (failed(verifyAscendingAxes(*this, getAxes())))
    return failure();

  Type type = getElementTypeOrSelf(getInput());
  bool needsFloats = getMode() == ReduceMode::MEAN;
  if (needsFloats ? !isa<FloatType>(type)
                  : type.isInteger(1) && !picksElement())
    return emitOpError("mode '") << stringifyReduceMode(getMode()) << "' takes "
                                 << (needsFloats ? "float" : "float or integer")
                                 << " elements, but has " << type;
  return verifyElementType(*this, getResult(),
                           givesPosition() ? IntegerType::get(getContext(), 64)
                                           : type,
                           "the result");
}

LogicalResult DimshuffleOp::verify() {
  llvm::SmallDenseSet<int32_t> seen;
  for (int32_t axis : getSourceAxes()) {
    if (axis == kNewAxis)
      continue;
    if (failed(verifyAxis(*this, axis, getInput())))
      return failure();
    if (!seen.insert(axis).second)
      return emitOpError("names axis ") << axis << " twice";
  }
  return verifyElementTypeKept(*this);
}

LogicalResult BroadcastOp::verify() {
  if (failed(verifyMixedList(*this, "sizes", getStaticSizes(), getSizes())) ||
      failed(verifyElementTypeKept(*this)))
    return failure();
  return verifyBroadcast(*this, getShape(getInput()), getStaticSizes(),
                         /*oneWay=*/true);
}

LogicalResult ReshapeOp::verify() {
  if (failed(verifyMixedList(*this, "sizes", getStaticSizes(), getSizes())))
    return failure();
  return verifyElementTypeKept(*this);
}

template <typename OpT>
static LogicalResult verifySlice(OpT op, ValueRange dynamicSteps) {
  size_t rank = getShape(op.getInput()).size();
  auto verifyList = [&](StringRef name, ArrayRef<int64_t> statics,
                        ValueRange dynamics) -> LogicalResult {
    if (statics.size() != rank)
      return op.emitOpError("requires ")
             << rank << " " << name << ", but has " << statics.size();
    return verifyMixedList(op, name, statics, dynamics);
  };
  if (failed(verifyList("offsets", op.getStaticOffsets(), op.getOffsets())) ||
      failed(verifyList("sizes", op.getStaticSizes(), op.getSizes())) ||
      failed(verifyList("steps", op.getStaticStrides(), dynamicSteps)))
    return failure();
  for (auto [axis, step] : llvm::enumerate(op.getStaticStrides())) {
    if (step == 0)
      return op.emitOpError("has step 0 on axis ") << axis;
    int64_t size = op.getStaticSizes()[axis];
    int64_t offset = op.getStaticOffsets()[axis];
    if (ShapedType::isStatic(step) && size > 1 &&
        !llvm::checkedMulAdd(size - 1, step, std::max<int64_t>(offset, 0)))
      return op.emitOpError("has a last index beyond 64 bits on axis ") << axis;
  }
  return verifyElementTypeKept(op);
}

LogicalResult SubtensorOp::verify() { return verifySlice(*this, getStrides()); }

LogicalResult SetSubtensorOp::verify() {
  if (failed(verifySlice(*this, /*dynamicSteps=*/{})) ||
      failed(verifyElementType(*this, getUpdate(),
                               getElementTypeOrSelf(getInput()), "the update")))
    return failure();
  return verifyBroadcast(*this, getShape(getUpdate()), getStaticSizes(),
                         /*oneWay=*/true);
}

LogicalResult GatherOp::verify() {
  if (getAxes().empty() || getAxes().size() != getIndices().size())
    return emitOpError("requires at least one axis, and indices for each, but "
                       "has ")
           << getAxes().size() << " axes and " << getIndices().size()
           << " arrays of indices";
  if (failed(verifyAscendingAxes(*this, getAxes())))
    return failure();

  SmallVector<int64_t> kept(getShape(getInput()));
  for (int64_t axis : getAxes())
    kept[axis] = 1;
  for (auto [number, indices] : llvm::enumerate(getIndices())) {
    Type type = getElementTypeOrSelf(indices);
    if (!type.isInteger() || type.isInteger(1))
      return emitOpError("requires integer indices, but has ") << type;
    if (getShape(indices).size() > kept.size())
      return emitOpError("requires indices of rank at most ")
             << kept.size() << ", but has rank " << getShape(indices).size();
    if (failed(verifyBroadcast(*this, kept, getShape(indices),
                               /*oneWay=*/false)))
      return failure();
    for (Value earlier : getIndices().take_front(number)) {
      if (failed(verifyBroadcast(*this, getShape(earlier), getShape(indices),
                                 /*oneWay=*/false)))
        return failure();
    }
  }
  return verifyElementTypeKept(*this);
}

LogicalResult IotaOp::verify() {
  if (getAxis() >= getStaticSizes().size())
    return emitOpError("names axis ") << getAxisAttr().getInt() << ", but has "
                                      << getStaticSizes().size() << " sizes";
  return verifyMixedList(*this, "sizes", getStaticSizes(), getSizes());
}

LogicalResult ConcatOp::verify() {
  if (getInputs().empty())
    return emitOpError("requires at least one operand");
  Value first = getInputs().front();
  for (auto [number, input] : llvm::enumerate(getInputs())) {
    if (getShape(input).size() != getShape(first).size())
      return emitOpError("requires operands of one rank, but has ranks ")
             << getShape(first).size() << " and " << getShape(input).size();
    if (failed(verifyElementType(*this, input, getElementTypeOrSelf(first),
                                 "operand " + Twine(number))))
      return failure();
  }
  if (failed(verifyAxis(*this, getAxisAttr().getInt(), first)))
    return failure();

  int64_t total = 0;
  for (Value input : getInputs()) {
    int64_t extent = getShape(input)[getAxis()];
    if (ShapedType::isStatic(extent) && llvm::AddOverflow(total, extent, total))
      return emitOpError("has an extent beyond 64 bits on axis ") << getAxis();
  }
  return verifyElementTypeKept(*this);
}

LogicalResult AssignOp::verify() {
  Operation *source = getDestination().getDefiningOp();
  if (source && source->hasTrait<View>())
    return emitOpError("cannot write through '")
           << source->getName() << "', which gives a copy; use memref.subview";
  if (failed(verifyElementType(*this, getSource(),
                               getElementTypeOrSelf(getDestination()),
                               "the source")))
    return failure();
  return verifyBroadcast(*this, getShape(getSource()),
                         getShape(getDestination()), /*oneWay=*/true);
}

LogicalResult ReturnOp::verify() {
  unsigned results = cast<func::FuncOp>((*this)->getParentOp()).getNumResults();
  if (results != 0)
    return emitOpError("requires a function with no results, but this has ")
           << results << "; use func.return";
  return success();
}
