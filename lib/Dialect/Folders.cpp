//===- Folders.cpp - Folds that keep every bit ----------------------------===//
//
// A fold must hold for NaN, infinities and signed zeros, so x + 0 and x * 0
// stay. Maths functions never fold: the host's would differ from ours.
//
//===----------------------------------------------------------------------===//

#include "Mgb/Dialect/Ops.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace mlir::mgb;

/// `value`, if it can stand for the result of `op`. A buffer cannot, since it
/// may be assigned to later.
static OpFoldResult forward(Operation *op, Value value) {
  Value result = op->getResult(0);
  if (value == result || value.getType() != result.getType() ||
      isa<MemRefType>(value.getType()))
    return {};
  return value;
}

/// The op of the same kind that gives the first operand of `op`, if `op` may
/// look through it: no buffer can be assigned to between the two. In a graph
/// region, such as a module's, an op can be its own producer.
template <typename OpT>
static OpT getInner(OpT op) {
  auto inner = op->getOperand(0).template getDefiningOp<OpT>();
  return inner && inner != op && isMemoryEffectFree(inner) ? inner : OpT();
}

static std::optional<APFloat> evaluate(Mode mode, ArrayRef<APFloat> x) {
  switch (mode) {
  case Mode::ABS:
    return abs(x[0]);
  case Mode::NEGATE:
    return -x[0];
  case Mode::ADD:
    return x[0] + x[1];
  case Mode::SUB:
    return x[0] - x[1];
  case Mode::MUL:
    return x[0] * x[1];
  case Mode::TRUE_DIV:
    return x[0] / x[1];
  default:
    return std::nullopt;
  }
}

static std::optional<APInt> evaluate(Mode mode, ArrayRef<APInt> x) {
  switch (mode) {
  case Mode::NEGATE:
    return -x[0];
  case Mode::NOT:
    return ~x[0];
  case Mode::ADD:
    return x[0] + x[1];
  case Mode::SUB:
    return x[0] - x[1];
  case Mode::MUL:
    return x[0] * x[1];
  case Mode::AND:
    return x[0] & x[1];
  case Mode::OR:
    return x[0] | x[1];
  case Mode::XOR:
    return x[0] ^ x[1];
  default:
    return std::nullopt;
  }
}

/// A NaN is left to run time, which decides its sign and payload.
static Attribute getUnlessNaN(Type type, const APFloat &value) {
  return value.isNaN() ? Attribute() : FloatAttr::get(type, value);
}

template <typename AttrT>
static std::optional<typename AttrT::ValueType>
evaluateConstants(Mode mode, ArrayRef<Attribute> operands) {
  if (!llvm::all_of(operands, llvm::IsaAndPresentPred<AttrT>))
    return std::nullopt;
  return evaluate(mode, llvm::map_to_vector(operands, [](Attribute operand) {
                    return cast<AttrT>(operand).getValue();
                  }));
}

/// Whether `x mode constant` is x for every x. A tensor of ones is not neutral:
/// it also requires x to have its extents.
static bool isNeutral(Mode mode, Attribute constant) {
  if (!isa_and_present<FloatAttr, IntegerAttr>(constant))
    return false;
  switch (mode) {
  case Mode::ADD:
    return matchPattern(constant, m_NegZeroFloat()) ||
           matchPattern(constant, m_Zero());
  case Mode::SUB:
    return matchPattern(constant, m_PosZeroFloat()) ||
           matchPattern(constant, m_Zero());
  case Mode::MUL:
  case Mode::TRUE_DIV:
    return matchPattern(constant, m_OneFloat()) ||
           matchPattern(constant, m_One());
  default:
    return false;
  }
}

OpFoldResult SconstOp::fold(FoldAdaptor) { return getValue(); }

OpFoldResult ElemwiseOp::fold(FoldAdaptor adaptor) {
  Mode mode = getMode();
  ArrayRef<Attribute> constants = adaptor.getInputs();

  // c1 + c2 -> c, and the like
  if (!isa<ShapedType>(getType())) {
    if (auto value = evaluateConstants<FloatAttr>(mode, constants))
      return getUnlessNaN(getType(), *value);
    if (auto value = evaluateConstants<IntegerAttr>(mode, constants))
      return IntegerAttr::get(getType(), *value);
  }

  // x + -0, x - 0, x * 1, x / 1 -> x
  if (constants.size() == 2 && isNeutral(mode, constants[1]))
    return forward(*this, getOperand(0));

  // -0 + x, 1 * x -> x
  if ((mode == Mode::ADD || mode == Mode::MUL) && isNeutral(mode, constants[0]))
    return forward(*this, getOperand(1));

  // max(x, x), min(x, x), x & x, x | x -> x
  if (llvm::is_contained({Mode::MAX, Mode::MIN, Mode::AND, Mode::OR}, mode) &&
      getOperand(0) == getOperand(1))
    return forward(*this, getOperand(0));

  // -(-x), ~(~x) -> x
  auto inner = getInner(*this);
  if ((mode == Mode::NEGATE || mode == Mode::NOT) && inner &&
      inner.getMode() == mode && inner.getType() == getType())
    return forward(*this, inner.getOperand(0));
  return {};
}

/// Whether converting from `narrow` to `wide` and back changes nothing.
static bool holdsEveryValue(Type wide, Type narrow) {
  if (isa<FloatType>(narrow) != isa<FloatType>(wide))
    return false;
  return wide.getIntOrFloatBitWidth() > narrow.getIntOrFloatBitWidth();
}

OpFoldResult TypeCvtOp::fold(FoldAdaptor adaptor) {
  Type from = getSourceElementType();
  Type to = getResultElementType();

  // cvt(x : T to T) -> x
  if (OpFoldResult same = forward(*this, getInput()))
    return same;

  // cvt(cvt(x : T to wider) to T) -> x
  auto inner = getInner(*this);
  if (inner && inner.getSourceElementType() == to &&
      inner.getResultElementType() == from && holdsEveryValue(from, to) &&
      getShape(getInput()) == getShape(getResult()))
    return forward(*this, inner.getInput());

  // cvt(c : float to float) -> c'
  auto constant = dyn_cast_if_present<FloatAttr>(adaptor.getInput());
  if (auto type = dyn_cast<FloatType>(getType()); type && constant) {
    APFloat value = constant.getValue();
    bool isInexact = false;
    value.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                  &isInexact);
    return getUnlessNaN(type, value);
  }
  return {};
}

// min(x), max(x) over unit axes -> x
OpFoldResult ReduceOp::fold(FoldAdaptor) {
  if (!getLoopAxes().empty() || !picksElement() || givesPosition())
    return {};
  return forward(*this, getInput());
}

// shuffle(x, [0, 1, ...]) -> x
OpFoldResult DimshuffleOp::fold(FoldAdaptor) {
  SmallVector<int32_t> axes = getSourceAxes();
  if (!llvm::equal(axes, llvm::seq<int32_t>(axes.size())))
    return {};
  return forward(*this, getInput());
}

// shuffle(shuffle(x, p), q) -> shuffle(x, p[q])
LogicalResult DimshuffleOp::canonicalize(DimshuffleOp op,
                                         PatternRewriter &rewriter) {
  auto inner = getInner(op);
  if (!inner)
    return rewriter.notifyMatchFailure(op, "its operand is no shuffled tensor");
  if (getShape(inner) != ArrayRef(Operator(inner).inferShape()))
    return rewriter.notifyMatchFailure(op, "the inner type states extents");

  SmallVector<int32_t> first = inner.getSourceAxes();
  SmallVector<int32_t> axes = op.getSourceAxes();
  for (int32_t &axis : axes)
    axis = axis == kNewAxis ? kNewAxis : first[axis];
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(inner.getInput());
    op.setPatternAttr(rewriter.getI32ArrayAttr(axes));
  });
  return success();
}

// broadcast(x, shape of x) -> x
OpFoldResult BroadcastOp::fold(FoldAdaptor) {
  return getSizes().empty() && getStaticSizes() == getShape(getInput())
             ? forward(*this, getInput())
             : OpFoldResult();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  if (!getSizes().empty())
    return {};

  // reshape(x, shape of x) -> x
  if (getStaticSizes() == getShape(getInput()))
    return forward(*this, getInput());

  // reshape(reshape(x, s), t) -> reshape(x, t)
  auto inner = getInner(*this);
  if (!inner || !inner.getSizes().empty() || !inner.getType().hasStaticShape())
    return {};
  getInputMutable().assign(inner.getInput());
  return getResult();
}

/// Whether `op` leaves nothing to check at run time, so may be passed over.
static bool isStatic(SetSubtensorOp op) {
  return op.getOffsets().empty() && op.getSizes().empty() &&
         isMemoryEffectFree(op) && op.getType() == op.getInput().getType() &&
         op.getType().hasStaticShape() &&
         ShapedType::isStaticShape(getShape(op.getUpdate()));
}

OpFoldResult SubtensorOp::fold(FoldAdaptor) {
  // set(x, w, y)[w] -> y
  if (auto set = getInput().getDefiningOp<SetSubtensorOp>();
      set && isStatic(set) && set.hasSameSlice(*this) &&
      getStaticSizes() == getShape(set.getUpdate()))
    return forward(*this, set.getUpdate());

  // x[0 : extent : 1] -> x
  if (getNumOperands() != 1 || getStaticSizes() != getShape(getInput()) ||
      !llvm::all_of(getStaticStrides(), [](int64_t step) { return step == 1; }))
    return {};
  return forward(*this, getInput());
}

OpFoldResult SetSubtensorOp::fold(FoldAdaptor) {
  // set(x, 0 : extent : 1, y) -> y
  if (replacesAll())
    return forward(*this, getUpdate());

  // set(x, w, x[w]) -> x
  if (auto read = getUpdate().getDefiningOp<SubtensorOp>();
      read && isStatic(*this) && read.getInput() == getInput() &&
      hasSameSlice(read))
    return forward(*this, getInput());

  // set(set(x, w, y), w, z) -> set(x, w, z)
  auto inner = getInner(*this);
  if (!inner || !inner->hasOneUse() || !hasSameSlice(inner) || !isStatic(inner))
    return {};
  getInputMutable().assign(inner.getInput());
  return getResult();
}

// concat(x) -> x
OpFoldResult ConcatOp::fold(FoldAdaptor) {
  return getNumOperands() == 1 ? forward(*this, getOperand(0)) : OpFoldResult();
}
