//===- Indexing.cpp - Each operator's shape and indexing ------------------===//

#include "Broadcasting.h"
#include "Mgb/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::mgb;

using Requirements = SmallVectorImpl<Requirement>;
using Index = ArrayRef<AffineExpr>;

AffineExprs mgb::getBroadcastIndex(Value operand, Index index,
                                   SymbolicShapes &shapes) {
  ArrayRef<int64_t> shape = getShape(operand);
  AffineExprs result(index.take_back(shape.size()));
  for (auto [coordinate, extent] : llvm::zip_equal(result, shape)) {
    if (extent == 1)
      coordinate = shapes.getConstant(0);
  }
  return result;
}

void mgb::requireBroadcast(Value operand, ArrayRef<AffineExpr> extents,
                           SymbolicShapes &shapes, Requirements &requirements) {
  ArrayRef<int64_t> shape = getShape(operand);
  for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(operand))) {
    unsigned resultAxis = extents.size() - shape.size() + axis;
    if (shape[axis] != 1 && extent != extents[resultAxis])
      requirements.push_back({"equal extents", resultAxis, extents[resultAxis],
                              Requirement::Equal, extent});
  }
}

void mgb::requireSizes(ArrayRef<AffineExpr> sizes, SymbolicShapes &shapes,
                       Requirements &requirements) {
  for (auto [axis, size] : llvm::enumerate(sizes))
    requirements.push_back({"a size that is not negative", axis,
                            shapes.getConstant(0), Requirement::AtMost, size});
}

//===----------------------------------------------------------------------===//
// Elemwise, Apply and TypeCvt
//===----------------------------------------------------------------------===//

AffineExprs mgb::getBroadcastExtents(ValueRange arrays,
                                     SymbolicShapes &shapes) {
  size_t rank = 0;
  for (Value input : arrays)
    rank = std::max(rank, getShape(input).size());

  AffineExprs extents(rank);
  for (Value input : arrays) {
    ArrayRef<int64_t> shape = getShape(input);
    for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(input))) {
      AffineExpr &common = extents[rank - shape.size() + axis];
      if (shape[axis] != 1)
        common = common ? preferConstant(common, extent) : extent;
    }
  }
  llvm::replace(extents, AffineExpr(), shapes.getConstant(1));
  return extents;
}

void mgb::requireCommonShape(ValueRange arrays, SymbolicShapes &shapes,
                             Requirements &requirements) {
  AffineExprs extents = getBroadcastExtents(arrays, shapes);
  for (Value input : arrays)
    requireBroadcast(input, extents, shapes, requirements);
}

AffineExprs ApplyOp::getResultExtents(SymbolicShapes &shapes) {
  return getBroadcastExtents(getInputs(), shapes);
}

void ApplyOp::addRequirements(SymbolicShapes &shapes,
                              Requirements &requirements) {
  requireCommonShape(getInputs(), shapes, requirements);
}

AffineExprs ApplyOp::getOperandIndex(unsigned operand, Index index,
                                     SymbolicShapes &shapes) {
  return getBroadcastIndex(getOperand(operand), index, shapes);
}

AffineExprs ElemwiseOp::getResultExtents(SymbolicShapes &shapes) {
  return getBroadcastExtents(getInputs(), shapes);
}

void ElemwiseOp::addRequirements(SymbolicShapes &shapes,
                                 Requirements &requirements) {
  requireCommonShape(getInputs(), shapes, requirements);
}

AffineExprs ElemwiseOp::getOperandIndex(unsigned operand, Index index,
                                        SymbolicShapes &shapes) {
  return getBroadcastIndex(getOperand(operand), index, shapes);
}

AffineExprs TypeCvtOp::getResultExtents(SymbolicShapes &shapes) {
  return shapes.getExtents(getInput());
}

AffineExprs TypeCvtOp::getOperandIndex(unsigned, Index index,
                                       SymbolicShapes &) {
  return AffineExprs(index);
}

//===----------------------------------------------------------------------===//
// Reduce
//===----------------------------------------------------------------------===//

SmallVector<unsigned> ReduceOp::getLoopAxes() {
  SmallVector<unsigned> axes;
  for (int64_t axis : getAxes()) {
    if (getShape(getInput())[axis] != 1)
      axes.push_back(axis);
  }
  return axes;
}

AffineExprs ReduceOp::getResultExtents(SymbolicShapes &shapes) {
  AffineExprs extents;
  for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(getInput()))) {
    if (!llvm::is_contained(getAxes(), axis))
      extents.push_back(extent);
    else if (getKeepdim())
      extents.push_back(shapes.getConstant(1));
  }
  return extents;
}

void ReduceOp::addRequirements(SymbolicShapes &shapes,
                               Requirements &requirements) {
  if (!picksElement())
    return;
  for (int64_t axis : getAxes())
    requirements.push_back({"at least one element", axis, shapes.getConstant(1),
                            Requirement::AtMost,
                            shapes.getExtent(getInput(), axis)});
}

/// `index` ends with one coordinate for each of `getLoopAxes`.
AffineExprs ReduceOp::getOperandIndex(unsigned, Index index,
                                      SymbolicShapes &shapes) {
  const AffineExpr *kept = index.begin();
  const AffineExpr *reduced = kept + getShape(getResult()).size();
  AffineExprs result;
  for (auto [axis, extent] : llvm::enumerate(getShape(getInput()))) {
    if (!llvm::is_contained(getAxes(), axis)) {
      result.push_back(*kept++);
      continue;
    }
    result.push_back(extent == 1 ? shapes.getConstant(0) : *reduced++);
    if (getKeepdim())
      ++kept;
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Dimshuffle
//===----------------------------------------------------------------------===//

SmallVector<int32_t> DimshuffleOp::getSourceAxes() {
  return llvm::map_to_vector(
      getPattern().getAsValueRange<IntegerAttr>(),
      [](const APInt &axis) -> int32_t { return axis.getSExtValue(); });
}

AffineExprs DimshuffleOp::getResultExtents(SymbolicShapes &shapes) {
  return llvm::map_to_vector<4>(getSourceAxes(), [&](int32_t axis) {
    return axis == kNewAxis ? shapes.getConstant(1)
                            : shapes.getExtent(getInput(), axis);
  });
}

void DimshuffleOp::addRequirements(SymbolicShapes &shapes,
                                   Requirements &requirements) {
  SmallVector<int32_t> kept = getSourceAxes();
  for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(getInput()))) {
    if (!llvm::is_contained(kept, axis))
      requirements.push_back({"extent 1, to leave it out,", axis, extent,
                              Requirement::Equal, shapes.getConstant(1)});
  }
}

AffineExprs DimshuffleOp::getOperandIndex(unsigned, Index index,
                                          SymbolicShapes &shapes) {
  AffineExprs result(getShape(getInput()).size(), shapes.getConstant(0));
  for (auto [coordinate, axis] : llvm::zip_equal(index, getSourceAxes())) {
    if (axis != kNewAxis)
      result[axis] = coordinate;
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Iota, Broadcast and Reshape
//===----------------------------------------------------------------------===//

AffineExprs IotaOp::getResultExtents(SymbolicShapes &shapes) {
  return shapes.getIndices(getStaticSizes(), getSizes());
}

void IotaOp::addRequirements(SymbolicShapes &shapes,
                             Requirements &requirements) {
  requireSizes(getResultExtents(shapes), shapes, requirements);
}

AffineExprs IotaOp::getOperandIndex(unsigned, Index, SymbolicShapes &) {
  llvm_unreachable("it reads no array");
}

AffineExprs BroadcastOp::getResultExtents(SymbolicShapes &shapes) {
  return shapes.getIndices(getStaticSizes(), getSizes());
}

void BroadcastOp::addRequirements(SymbolicShapes &shapes,
                                  Requirements &requirements) {
  AffineExprs extents = getResultExtents(shapes);
  requireSizes(extents, shapes, requirements);
  requireBroadcast(getInput(), extents, shapes, requirements);
}

AffineExprs BroadcastOp::getOperandIndex(unsigned, Index index,
                                         SymbolicShapes &shapes) {
  return getBroadcastIndex(getInput(), index, shapes);
}

AffineExprs ReshapeOp::getResultExtents(SymbolicShapes &shapes) {
  return shapes.getIndices(getStaticSizes(), getSizes());
}

void ReshapeOp::addRequirements(SymbolicShapes &shapes,
                                Requirements &requirements) {
  AffineExprs extents = getResultExtents(shapes);
  requireSizes(extents, shapes, requirements);
  AffineExpr count = multiply(shapes.getExtents(getInput()), getContext());
  if (count == multiply(extents, getContext()))
    return;
  // The comparison means nothing if the product wraps.
  for (auto [axis, size] : llvm::enumerate(extents)) {
    AffineExpr before = multiply(Index(extents).take_front(axis), getContext());
    std::optional<int64_t> known = getConstant(before);
    if (axis > 0 && (!known || (*known > 0 && !getConstant(size))))
      requirements.push_back(
          {"a size that keeps the elements countable", axis, size,
           Requirement::AtMost,
           shapes.getConstant(int64_t{1} << 61).floorDiv(before + 1)});
  }
  requirements.push_back({"as many elements in its operand as in its result",
                          std::nullopt, count, Requirement::Equal,
                          multiply(extents, getContext())});
}

/// Treats each run of axes with equal products on both sides on its own, so
/// that axes which the reshape leaves alone keep their plain coordinates.
AffineExprs ReshapeOp::getOperandIndex(unsigned, Index index,
                                       SymbolicShapes &shapes) {
  auto getCanonicalExtents = [&](Value array) {
    return llvm::map_to_vector<4>(shapes.getExtents(array), [&](AffineExpr e) {
      return shapes.canonicalize(e);
    });
  };
  AffineExprs sourceExtents = getCanonicalExtents(getInput());
  AffineExprs resultExtents = getCanonicalExtents(getResult());
  Index from = sourceExtents;
  Index to = resultExtents;

  auto findRun = [&]() -> std::pair<size_t, size_t> {
    for (size_t fromSize = 1; fromSize < from.size(); ++fromSize) {
      AffineExpr count = multiply(from.take_front(fromSize), getContext());
      for (size_t toSize = 1; toSize < to.size(); ++toSize) {
        if (count == multiply(to.take_front(toSize), getContext()))
          return {fromSize, toSize};
      }
    }
    return {from.size(), to.size()};
  };

  AffineExprs result;
  while (!from.empty()) {
    auto [fromSize, toSize] = findRun();
    AffineExpr position = linearizeIndex(index.take_front(toSize),
                                         to.take_front(toSize), getContext());
    result.append(delinearizeIndex(position, from.take_front(fromSize)));
    from = from.drop_front(fromSize);
    to = to.drop_front(toSize);
    index = index.drop_front(toSize);
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Concat
//===----------------------------------------------------------------------===//

/// By halves, since each addition copies both sides.
static Polynomial addExtents(ValueRange arrays, unsigned axis,
                             SymbolicShapes &shapes) {
  if (arrays.size() <= 1)
    return arrays.empty() ? 0 : Polynomial(shapes.getExtent(arrays[0], axis));
  size_t half = arrays.size() / 2;
  Polynomial front = addExtents(arrays.take_front(half), axis, shapes);
  return front + addExtents(arrays.drop_front(half), axis, shapes);
}

/// Where `operand` starts along the joined axis.
static AffineExpr getStart(ConcatOp op, unsigned operand,
                           SymbolicShapes &shapes) {
  return addExtents(op.getInputs().take_front(operand), op.getAxis(), shapes)
      .toExpr(op.getContext());
}

AffineExprs ConcatOp::getResultExtents(SymbolicShapes &shapes) {
  AffineExprs extents = shapes.getExtents(getInputs().front());
  for (Value input : getInputs().drop_front()) {
    for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(input)))
      extents[axis] = preferConstant(extents[axis], extent);
  }
  extents[getAxis()] = getStart(*this, getNumOperands(), shapes);
  return extents;
}

void ConcatOp::addRequirements(SymbolicShapes &shapes,
                               Requirements &requirements) {
  AffineExprs extents = getResultExtents(shapes);
  for (Value input : getInputs()) {
    for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(input))) {
      if (axis != getAxis() && extent != extents[axis])
        requirements.push_back(
            {"equal extents", axis, extents[axis], Requirement::Equal, extent});
    }
  }
}

AffineExprs ConcatOp::getOperandIndex(unsigned operand, Index index,
                                      SymbolicShapes &shapes) {
  AffineExprs result(index);
  result[getAxis()] =
      normalize(index[getAxis()] - getStart(*this, operand, shapes));
  return result;
}

AffineExprs ConcatOp::getOperandGuards(unsigned operand, Index index,
                                       SymbolicShapes &shapes) {
  AffineExpr coordinate = getOperandIndex(operand, index, shapes)[getAxis()];
  AffineExpr extent = shapes.getExtent(getOperand(operand), getAxis());
  AffineExprs guards;
  if (operand > 0)
    guards.push_back(coordinate);
  if (operand + 1 < getNumOperands())
    guards.push_back(normalize(extent - 1 - coordinate));
  return guards;
}

//===----------------------------------------------------------------------===//
// Gather
//===----------------------------------------------------------------------===//

bool GatherOp::canReadThrough(Operation *op) {
  return isa<IotaOp>(op) ||
         (op->hasTrait<View>() && isa<ShapedType>(op->getOperand(0).getType()));
}

AffineExprs GatherOp::getResultExtents(SymbolicShapes &shapes) {
  AffineExprs extents = shapes.getExtents(getInput());
  AffineExprs ofIndices = getBroadcastExtents(getIndices(), shapes);
  ofIndices.insert(ofIndices.begin(), extents.size() - ofIndices.size(),
                   shapes.getConstant(1));
  for (auto [axis, extent] : llvm::enumerate(getShape(getInput()))) {
    if (extent == 1 || llvm::is_contained(getAxes(), axis))
      extents[axis] = ofIndices[axis];
    else if (ofIndices[axis] != 1)
      extents[axis] = preferConstant(extents[axis], ofIndices[axis]);
  }
  return extents;
}

void GatherOp::addRequirements(SymbolicShapes &shapes,
                               Requirements &requirements) {
  AffineExprs extents = getResultExtents(shapes);
  for (Value indices : getIndices())
    requireBroadcast(indices, extents, shapes, requirements);
  for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(getInput()))) {
    if (llvm::is_contained(getAxes(), axis))
      requirements.push_back({"at least one element", axis,
                              shapes.getConstant(1), Requirement::AtMost,
                              extent, multiply(extents, getContext())});
    else if (getShape(getInput())[axis] != 1 && extent != extents[axis])
      requirements.push_back(
          {"equal extents", axis, extents[axis], Requirement::Equal, extent});
  }
}

/// For the array that is read, `index` ends with a coordinate for each of
/// `axes`.
AffineExprs GatherOp::getOperandIndex(unsigned operand, Index index,
                                      SymbolicShapes &shapes) {
  size_t rank = getShape(getInput()).size();
  AffineExprs result =
      getBroadcastIndex(getOperand(operand), index.take_front(rank), shapes);
  if (operand == 0) {
    for (auto [axis, value] :
         llvm::zip_equal(getAxes(), index.drop_front(rank)))
      result[axis] = value;
  }
  return result;
}
