//===- PlaceUpdates.cpp - Which slices are replaced in place --------------===//

#include "../Buffers.h"
#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/Rewrites.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_PLACEUPDATESPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

static SmallVector<OpFoldResult> getMixedSizes(SetSubtensorOp op) {
  return getMixedValues(op.getStaticSizes(), op.getSizes(), op.getContext());
}

//===----------------------------------------------------------------------===//
// Writes that need not happen
//===----------------------------------------------------------------------===//

/// Replaces `op` by the update of `set`, with the slice's shape.
static void replaceByUpdate(Operation *op, SetSubtensorOp set) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  op->replaceAllUsesWith(
      BroadcastOp::create(builder, op->getResult(0).getType(), set.getUpdate(),
                          set.getSizes(), set.getStaticSizes()));
}

/// The folder forwards an update to any reader of its slice. That would have a
/// stencil's step stored twice, so here it is done only to spare the write.
static void skipUnneededWrite(SetSubtensorOp op) {
  if (op.replacesAll())
    return replaceByUpdate(op, op);
  if (op.getType() != op.getInput().getType())
    return;

  auto needsNoWrite = [&](OpOperand &use) {
    auto read = dyn_cast<SubtensorOp>(use.getOwner());
    auto write = dyn_cast<SetSubtensorOp>(use.getOwner());
    return read ? op.hasSameSlice(read)
                : write && &use == &write.getInputMutable() &&
                      op.hasSameSlice(write);
  };
  auto source = op.getUpdate().getDefiningOp<SubtensorOp>();
  bool changesNothing =
      llvm::is_contained(op.getStaticSizes(), 0) ||
      (source && source.getInput() == op.getInput() && op.hasSameSlice(source));
  if (!changesNothing) {
    if (!llvm::all_of(op->getUses(), needsNoWrite))
      return;
    for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
      if (!isa<SubtensorOp>(user))
        continue;
      replaceByUpdate(user, op);
      user->erase();
    }
  }
  op.replaceAllUsesWith(op.getInput());
}

//===----------------------------------------------------------------------===//
// Transposed arrays
//===----------------------------------------------------------------------===//

namespace {
/// Axis i of a value is axis `axes[i]` of `source`.
struct Transposition {
  Value source;
  SmallVector<int64_t> axes;
};
} // namespace

/// Looks through the views that keep every axis of `array` whole. Their checks
/// have been made.
static Transposition findTransposition(Value array) {
  Transposition found{
      array, llvm::to_vector(llvm::seq<int64_t>(std::ssize(getShape(array))))};
  for (;;) {
    auto broadcast = found.source.getDefiningOp<BroadcastOp>();
    if (broadcast && broadcast.getInput().getType() == broadcast.getType()) {
      found.source = broadcast.getInput();
      continue;
    }
    auto shuffle = found.source.getDefiningOp<DimshuffleOp>();
    if (!shuffle)
      return found;
    auto axes = llvm::to_vector_of<int64_t>(shuffle.getSourceAxes());
    ArrayRef<int64_t> shape = getShape(shuffle.getInput());
    if (axes.empty() || axes.size() != shape.size() ||
        llvm::is_contained(axes, DimshuffleOp::kNewAxis) ||
        ArrayRef(applyPermutation(shape, axes)) != getShape(shuffle))
      return found;
    found = {shuffle.getInput(), applyPermutation(axes, found.axes)};
  }
}

static Value transpose(ImplicitLocOpBuilder &builder, Value array,
                       ArrayRef<int64_t> axes) {
  if (isIdentityPermutation(axes))
    return array;
  return createInferred<DimshuffleOp>(
      builder, builder.getLoc(), getElementTypeOrSelf(array), array,
      builder.getI32ArrayAttr(llvm::to_vector_of<int32_t>(axes)));
}

/// Makes the first turn of a loop, which often reads through such a view, the
/// same kernel as the others.
static void skipIdentity(Value array) {
  auto [source, axes] = findTransposition(array);
  if (source != array && isIdentityPermutation(axes))
    array.replaceUsesWithIf(
        source, [](OpOperand &use) { return isa<Operator>(use.getOwner()); });
}

/// Lets what is assigned to a buffer be the very array that has been updated.
static void skipViews(bufferization::MaterializeInDestinationOp write) {
  auto [source, axes] = findTransposition(write.getSource());
  if (isIdentityPermutation(axes) &&
      source.getDefiningOp<tensor::InsertSliceOp>())
    write.getSourceMutable().assign(source);
}

//===----------------------------------------------------------------------===//
// Writes in place
//===----------------------------------------------------------------------===//

/// Whether all of the result has to be written anyway, as its input is either
/// not in memory or not ours to change.
static bool writesWholeArray(SetSubtensorOp op) {
  Value array = op.getInput();
  bool isShared = !array.hasOneUse();
  auto producer = array.getDefiningOp<Operator>();
  for (; producer && producer.isView();
       producer = array.getDefiningOp<Operator>()) {
    array = producer->getOperand(0);
    isShared |= !array.hasOneUse();
  }
  if (!isa<ShapedType>(array.getType()) || isa_and_present<IotaOp>(producer))
    return true;
  if (producer)
    return !isShared && !isa<SetSubtensorOp, ReduceOp>(producer);

  return isFunctionArgument(array) && !isWritableArgument(array);
}

/// Within a kernel, steps would cost a division for each element.
static bool shouldFuse(SetSubtensorOp op) {
  bool isContiguous = llvm::all_of(
      op.getStaticStrides(), [](int64_t step) { return std::abs(step) == 1; });
  return op.getType() != op.getInput().getType() ||
         (isContiguous && writesWholeArray(op));
}

namespace {
/// A slice as upstream takes them: with positive steps.
struct AscendingSlice {
  /// Also reverses `update` along the axes whose steps were negative.
  AscendingSlice(ImplicitLocOpBuilder &builder, SetSubtensorOp op);

  SmallVector<OpFoldResult> offsets, sizes, steps;
  Value update;
};
} // namespace

AscendingSlice::AscendingSlice(ImplicitLocOpBuilder &builder, SetSubtensorOp op)
    : sizes(getMixedSizes(op)), update(op.getUpdate()) {
  Location loc = op.getLoc();
  SymbolicShapes shapes(op.getContext());
  AffineExprs firsts =
      shapes.getIndices(op.getStaticOffsets(), op.getOffsets());
  AffineExprs counts = shapes.getIndices(op.getStaticSizes(), op.getSizes());
  SmallVector<OpFoldResult> starts;
  SmallVector<int64_t> directions;
  for (auto [first, count, step, extent] : llvm::zip_equal(
           firsts, counts, op.getStaticStrides(), getShape(op.getInput()))) {
    AffineExpr start = step < 0 ? count - 1 : shapes.getConstant(0);
    AffineExpr least = normalize(first + start * step);
    OpFoldResult offset = shapes.materialize(builder, loc, least);
    // Upstream refuses a constant that only an empty slice can have.
    int64_t known = getConstant(least).value_or(0);
    if (known < 0 || (ShapedType::isStatic(extent) && known >= extent))
      offset = getValueOrCreateConstantIndexOp(builder, loc, offset);
    offsets.push_back(offset);
    steps.push_back(builder.getIndexAttr(count == 1 ? 1 : std::abs(step)));
    starts.push_back(shapes.materialize(builder, loc, start));
    directions.push_back(step < 0 ? -1 : 1);
  }

  // A kernel runs at its last operator, and must run just before the write.
  update = BroadcastOp::create(builder, update, sizes);
  if (llvm::is_contained(directions, -1)) {
    auto [staticStarts, dynamicStarts] = decomposeMixedValues(starts);
    update = SubtensorOp::create(builder, update.getType(), update,
                                 dynamicStarts, op.getSizes(), ValueRange(),
                                 staticStarts, op.getStaticSizes(), directions);
  }
}

/// Writes to the array under any transposition, as that is the one in memory.
static void replaceByInsertion(SetSubtensorOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  AscendingSlice slice(builder, op);
  auto [array, axes] = findTransposition(op.getInput());
  SmallVector<int64_t> inverse = invertPermutationVector(axes);
  Value inserted = tensor::InsertSliceOp::create(
      builder, transpose(builder, slice.update, inverse), array,
      applyPermutation(slice.offsets, inverse),
      applyPermutation(slice.sizes, inverse),
      applyPermutation(slice.steps, inverse));
  op.replaceAllUsesWith(transpose(builder, inserted, axes));
  op.erase();
}

static void placeUpdates(Block &block) {
  auto getUpdates = [&] {
    return llvm::filter_to_vector(
        block.getOps<SetSubtensorOp>(),
        [](SetSubtensorOp op) { return isMemoryEffectFree(op); });
  };
  if (getUpdates().empty())
    return;
  auto tidy = [&] {
    for (Operation &op : block) {
      if (isa<BroadcastOp, DimshuffleOp>(op) && isMemoryEffectFree(&op))
        skipIdentity(op.getResult(0));
    }
    eraseDeadOps(block, llvm::IsaPred<Operator>);
  };
  tidy();
  llvm::for_each(getUpdates(), skipUnneededWrite);
  tidy();
  for (SetSubtensorOp op : getUpdates()) {
    if (!shouldFuse(op))
      replaceByInsertion(op);
  }
  llvm::for_each(block.getOps<bufferization::MaterializeInDestinationOp>(),
                 skipViews);
  eraseDeadOps(block, llvm::IsaPred<Operator>);
}

namespace {
struct PlaceUpdates : mgb::impl::PlaceUpdatesPassBase<PlaceUpdates> {
  void runOnOperation() final {
    walkOutsideFusions(getOperation(), placeUpdates);
  }
};
} // namespace
