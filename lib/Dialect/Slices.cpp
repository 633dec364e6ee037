//===- Slices.cpp - The shape and indexing of slices ----------------------===//

#include "Broadcasting.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Dialect/Requirements.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::mgb;

using Requirements = SmallVectorImpl<Requirement>;
using Index = ArrayRef<AffineExpr>;

namespace {

struct Slice {
  template <typename OpT>
  Slice(OpT op, ValueRange dynamicSteps, SymbolicShapes &shapes)
      : offsets(shapes.getIndices(op.getStaticOffsets(), op.getOffsets())),
        sizes(shapes.getIndices(op.getStaticSizes(), op.getSizes())),
        steps(shapes.getIndices(op.getStaticStrides(), dynamicSteps)) {}

  /// Where the slice's element at `index` lies in the array.
  AffineExprs locate(Index index) const;
  void requireWithin(Value array, SymbolicShapes &shapes,
                     Requirements &requirements) const;

  AffineExprs offsets, sizes, steps;
  /// Upstream repeats an element by a step that is the constant 0.
  bool mayRepeat = false;
};

} // namespace

/// Spares the slices of a long trace, which are all constant, the expressions.
template <typename OpT>
static bool isKnownToFit(OpT op) {
  return llvm::all_of(
      llvm::zip_equal(op.getStaticOffsets(), op.getStaticSizes(),
                      op.getStaticStrides(), getShape(op.getInput())),
      [](auto axis) {
        auto [first, size, step, extent] = axis;
        if (first < 0 || size < 1 || ShapedType::isDynamic(step))
          return false;
        int64_t last = llvm::checkedMulAdd(size - 1, step, first).value_or(-1);
        return last >= 0 && std::max(first, last) < extent;
      });
}

AffineExprs Slice::locate(Index index) const {
  AffineExprs result = offsets;
  for (auto [offset, coordinate, step] : llvm::zip_equal(result, index, steps))
    offset = normalize(offset + coordinate * step);
  return result;
}

void Slice::requireWithin(Value array, SymbolicShapes &shapes,
                          Requirements &requirements) const {
  requireSizes(sizes, shapes, requirements);

  AffineExpr zero = shapes.getConstant(0);
  AffineExprs extents = shapes.getExtents(array);
  // These bounds keep the last index from wrapping round into range.
  for (auto [axis, size, step, extent] :
       llvm::enumerate(sizes, steps, extents)) {
    if (step == 1 || step == -1 || (mayRepeat && step == 0) ||
        (getConstant(size) && getConstant(step)))
      continue;
    AffineExpr unlessShort = normalize(size * (size - 1));
    constexpr StringLiteral kShortStep = "a step that stays within the operand";
    requirements.append(
        {{"no more elements than the operand has", axis, size,
          Requirement::AtMost, extent},
         {kShortStep, axis, step, Requirement::AtMost, extent, unlessShort},
         {kShortStep, axis, normalize(-extent), Requirement::AtMost, step,
          unlessShort},
         {"a step that is not 0", axis, shapes.getConstant(1),
          Requirement::AtMost, normalize(step * step), unlessShort}});
  }

  auto requireInside = [&](Index corner) {
    for (auto [axis, coordinate] : llvm::enumerate(locate(corner))) {
      requirements.push_back({"indices that are not negative", axis, zero,
                              Requirement::AtMost, coordinate, sizes[axis]});
      requirements.push_back({"indices up to the operand's last", axis,
                              coordinate, Requirement::AtMost,
                              normalize(extents[axis] - 1), sizes[axis]});
    }
  };
  requireInside(AffineExprs(sizes.size(), zero));
  requireInside(
      llvm::map_to_vector(sizes, [](AffineExpr size) { return size - 1; }));
}

void mgb::requireWithin(OffsetSizeAndStrideOpInterface slice, Value array,
                        SymbolicShapes &shapes, Requirements &requirements) {
  Slice upstream(slice, slice.getStrides(), shapes);
  upstream.mayRepeat = true;
  upstream.requireWithin(array, shapes, requirements);
}

//===----------------------------------------------------------------------===//
// Subtensor
//===----------------------------------------------------------------------===//

AffineExprs SubtensorOp::getResultExtents(SymbolicShapes &shapes) {
  return shapes.getIndices(getStaticSizes(), getSizes());
}

void SubtensorOp::addRequirements(SymbolicShapes &shapes,
                                  Requirements &requirements) {
  if (!isKnownToFit(*this))
    Slice(*this, getStrides(), shapes)
        .requireWithin(getInput(), shapes, requirements);
}

AffineExprs SubtensorOp::getOperandIndex(unsigned, Index index,
                                         SymbolicShapes &shapes) {
  return Slice(*this, getStrides(), shapes).locate(index);
}

//===----------------------------------------------------------------------===//
// SetSubtensor
//===----------------------------------------------------------------------===//

AffineExprs SetSubtensorOp::getResultExtents(SymbolicShapes &shapes) {
  return shapes.getExtents(getInput());
}

void SetSubtensorOp::addRequirements(SymbolicShapes &shapes,
                                     Requirements &requirements) {
  Slice slice(*this, /*dynamicSteps=*/{}, shapes);
  if (!isKnownToFit(*this))
    slice.requireWithin(getInput(), shapes, requirements);
  requireBroadcast(getUpdate(), slice.sizes, shapes, requirements);
}

/// How far `index` lies from the slice's first element, in the direction of
/// each step.
static AffineExprs getDistances(SetSubtensorOp op, Index index,
                                SymbolicShapes &shapes) {
  AffineExprs distances =
      shapes.getIndices(op.getStaticOffsets(), op.getOffsets());
  for (auto [distance, coordinate, step] :
       llvm::zip_equal(distances, index, op.getStaticStrides()))
    distance = normalize((coordinate - distance) * (step < 0 ? -1 : 1));
  return distances;
}

/// The size of the step on `axis`, which does not matter to a single element.
static int64_t getSpacing(SetSubtensorOp op, size_t axis) {
  return op.getStaticSizes()[axis] == 1 ? 1
                                        : std::abs(op.getStaticStrides()[axis]);
}

AffineExprs SetSubtensorOp::getOperandIndex(unsigned operand, Index index,
                                            SymbolicShapes &shapes) {
  if (operand == 0)
    return AffineExprs(index);
  AffineExprs inSlice = getDistances(*this, index, shapes);
  for (auto [axis, coordinate] : llvm::enumerate(inSlice))
    coordinate = normalize(coordinate.floorDiv(getSpacing(*this, axis)));
  return getBroadcastIndex(getUpdate(), inSlice, shapes);
}

/// The old elements count as read everywhere, since they all exist.
AffineExprs SetSubtensorOp::getOperandGuards(unsigned operand, Index index,
                                             SymbolicShapes &shapes) {
  if (operand == 0)
    return {};
  Slice slice(*this, /*dynamicSteps=*/{}, shapes);
  AffineExprs guards;
  for (auto [axis, distance, size, extent] :
       llvm::enumerate(getDistances(*this, index, shapes), slice.sizes,
                       shapes.getExtents(getInput()))) {
    // A slice of as many elements as the axis has takes them all.
    if (size == extent)
      continue;
    int64_t spacing = getSpacing(*this, axis);
    guards.append({distance, normalize((size - 1) * spacing - distance)});
    if (spacing > 1)
      guards.push_back(normalize(-(distance % spacing)));
  }
  return guards;
}

template <typename OpT>
static bool haveSameSlice(SetSubtensorOp op, OpT other) {
  return op.getStaticOffsets() == other.getStaticOffsets() &&
         op.getStaticSizes() == other.getStaticSizes() &&
         op.getStaticStrides() == other.getStaticStrides() &&
         llvm::equal(op.getOffsets(), other.getOffsets()) &&
         llvm::equal(op.getSizes(), other.getSizes());
}

bool SetSubtensorOp::hasSameSlice(SubtensorOp other) {
  return haveSameSlice(*this, other);
}

bool SetSubtensorOp::hasSameSlice(SetSubtensorOp other) {
  return haveSameSlice(*this, other);
}

bool SetSubtensorOp::replacesAll() {
  return getOffsets().empty() && getSizes().empty() &&
         getStaticSizes() == getShape(getInput()) &&
         llvm::all_of(getStaticStrides(),
                      [](int64_t step) { return step == 1; });
}
