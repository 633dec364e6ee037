//===- FromTosa.cpp - From TOSA to operators ------------------------------===//

#include "FromTosa.h"

#include "../Importer.h"
#include "Mgb/Conversion/Passes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_CONVERTFROMTOSAPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

static ImportRole getTosaRole(Operation *op) {
  if (!isa_and_present<tosa::TosaDialect>(op->getDialect()) ||
      op->getNumRegions() != 0 || op->getNumResults() == 0 ||
      !isa<TensorType>(op->getResult(0).getType()))
    return ImportRole::Foreign;
  if (isa<tosa::ConstOp>(op))
    return getSplatValue(op->getResult(0)) ? ImportRole::Feed
                                           : ImportRole::Foreign;
  return isa<tosa::ReshapeOp, tosa::SliceOp>(op) ? ImportRole::Feed
                                                 : ImportRole::Work;
}

/// The extents in a `!tosa.shape`, if it is a constant.
static std::optional<AffineExprs> getConstantShape(Translation &t,
                                                   Value shape) {
  DenseIntElementsAttr extents;
  if (!matchPattern(shape, m_Constant(&extents))) {
    t.decline("has a shape operand that is not a constant");
    return std::nullopt;
  }
  return llvm::map_to_vector<4>(extents, [&](const APInt &extent) {
    return t.getShapes().getConstant(extent.getSExtValue());
  });
}

static Value translateReshape(Translation &t, tosa::ReshapeOp op) {
  std::optional<AffineExprs> extents = getConstantShape(t, op.getShape());
  if (!extents)
    return {};
  if (auto *inferred = llvm::find(*extents, -1); inferred != extents->end()) {
    AffineExpr others = normalize(-multiply(*extents, op.getContext()));
    if (getConstant(others) <= 0)
      return t.decline("has an extent that cannot be inferred");
    *inferred = multiply(t.getExtents(op.getInput1()), op.getContext())
                    .floorDiv(others);
  }
  return t.reshape(op.getInput1(), *extents);
}

static SliceBounds getWholeBounds(Translation &t, Value array) {
  AffineExprs extents = t.getExtents(array);
  return {AffineExprs(extents.size(), t.getShapes().getConstant(0)), extents,
          AffineExprs(extents.size(), t.getShapes().getConstant(1))};
}

static Value translateSlice(Translation &t, tosa::SliceOp op) {
  std::optional<AffineExprs> starts = getConstantShape(t, op.getStart());
  std::optional<AffineExprs> sizes =
      starts ? getConstantShape(t, op.getSize()) : std::nullopt;
  if (!sizes)
    return {};
  SliceBounds bounds = getWholeBounds(t, op.getInput1());
  bounds.offsets = *starts;
  for (auto [size, start, stated] :
       llvm::zip_equal(bounds.sizes, *starts, *sizes))
    size = stated == -1 ? size - start : stated;
  return t.slice(op.getInput1(), bounds);
}

static Value translateReverse(Translation &t, tosa::ReverseOp op) {
  SliceBounds bounds = getWholeBounds(t, op.getInput1());
  bounds.offsets[op.getAxis()] = bounds.sizes[op.getAxis()] - 1;
  bounds.steps[op.getAxis()] = t.getShapes().getConstant(-1);
  return t.slice(op.getInput1(), bounds);
}

/// Each axis that repeats gets a new one in front, which is stretched and then
/// merged with it.
static Value translateTile(Translation &t, tosa::TileOp op) {
  std::optional<AffineExprs> multiples = getConstantShape(t, op.getMultiples());
  if (!multiples)
    return {};
  SmallVector<int32_t> pattern;
  AffineExprs stretched, merged;
  for (auto [axis, extent, multiple] :
       llvm::enumerate(t.getExtents(op.getInput1()), *multiples)) {
    if (getConstant(multiple) <= 0)
      return t.decline("repeats an axis an unknown number of times");
    if (multiple != 1) {
      pattern.push_back(DimshuffleOp::kNewAxis);
      stretched.push_back(multiple);
    }
    pattern.push_back(axis);
    stretched.push_back(extent);
    merged.push_back(extent * multiple);
  }
  return t.reshape(t.broadcast(t.shuffle(op.getInput1(), pattern), stretched),
                   merged);
}

static Value translateArgMax(Translation &t, tosa::ArgMaxOp op) {
  if (ignoresNan(op))
    return t.decline("ignores NaN, which wins mgb's argmax");
  auto kept =
      llvm::to_vector(llvm::seq<int32_t>(getShape(op.getInput()).size()));
  llvm::erase(kept, op.getAxis());
  Value position = t.reduce(ReduceMode::ARGMAX, op.getInput(), op.getAxis());
  return t.convert(t.shuffle(position, kept),
                   getElementTypeOrSelf(op.getType()));
}

static bool isUnsignedArray(Type type) {
  return getElementTypeOrSelf(type).isUnsignedInteger();
}

static Value translate(Translation &t, Operation *op, bool assumeNoStretch) {
  if (llvm::any_of(op->getOperandTypes(), isUnsignedArray) ||
      isUnsignedArray(op->getResult(0).getType()))
    return t.decline("has unsigned elements, which TOSA gives no arithmetic");

  // TOSA has no empty tensors, so a min or max always has an element.
  auto reduce = [&](ReduceMode mode) {
    return [&t, mode](auto reduction) {
      int64_t axis = reduction.getAxis();
      return ignoresNan(reduction)
                 ? t.reduceIgnoringNan(mode, reduction.getInput(), axis)
                 : t.reduce(mode, reduction.getInput(), axis);
    };
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case<tosa::ReduceSumOp>(reduce(ReduceMode::SUM))
      .Case<tosa::ReduceProductOp>(reduce(ReduceMode::PRODUCT))
      .Case<tosa::ReduceMinOp, tosa::ReduceAllOp>(reduce(ReduceMode::MIN))
      .Case<tosa::ReduceMaxOp, tosa::ReduceAnyOp>(reduce(ReduceMode::MAX))
      .Case([&](tosa::ArgMaxOp op) { return translateArgMax(t, op); })
      .Case([&](tosa::ConstOp op) { return translateSplat(t, op); })
      .Case([&](tosa::IdentityOp op) { return op.getInput1(); })
      .Case([&](tosa::ReshapeOp op) { return translateReshape(t, op); })
      .Case([&](tosa::SliceOp op) { return translateSlice(t, op); })
      .Case([&](tosa::ReverseOp op) { return translateReverse(t, op); })
      .Case([&](tosa::TileOp op) { return translateTile(t, op); })
      .Case([&](tosa::TransposeOp op) {
        return t.shuffle(op.getInput1(), op.getPerms());
      })
      .Case([&](tosa::ConcatOp op) {
        return t.concat(op.getInput1(), op.getAxis());
      })
      .Default([&](Operation *op) {
        return translateTosaElementwise(t, op, assumeNoStretch);
      });
}

namespace {
struct ConvertFromTosa : mgb::impl::ConvertFromTosaPassBase<ConvertFromTosa> {
  using Base::Base;

  void runOnOperation() final {
    importOps(getOperation(), getTosaRole, [&](Translation &t, Operation *op) {
      return SmallVector<Value>{translate(t, op, assumeNoStretch)};
    });
  }
};
} // namespace
