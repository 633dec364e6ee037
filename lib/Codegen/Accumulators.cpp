//===- Accumulators.cpp - The running state of reductions -----------------===//

#include "Mgb/Codegen/Accumulators.h"

#include "Expr.h"
#include "Mgb/Analysis/Access.h"
#include "Mgb/Codegen/ElementBody.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mgb;

static TypedAttr getIdentity(Mode combiner, Type type) {
  bool isExtreme = combiner == Mode::MIN || combiner == Mode::MAX;
  bool isLeast = combiner == Mode::MAX;
  int one = combiner == Mode::MUL ? 1 : 0;
  if (isa<FloatType>(type))
    return FloatAttr::get(type,
                          isExtreme ? (isLeast ? -kInfinity : kInfinity) : one);
  unsigned bits = type.getIntOrFloatBitWidth();
  if (!isExtreme)
    return IntegerAttr::get(type, APInt(bits, one));
  if (type.isUnsignedInteger() || bits == 1)
    return IntegerAttr::get(type, isLeast ? APInt::getMinValue(bits)
                                          : APInt::getMaxValue(bits));
  return IntegerAttr::get(type, isLeast ? APInt::getSignedMinValue(bits)
                                        : APInt::getSignedMaxValue(bits));
}

Accumulators::Accumulators(ImplicitLocOpBuilder &builder,
                           ArrayRef<ReduceOp> ops, Form form)
    : builder(builder),
      positionType(builder.getIntegerType(form.positionBits)) {
  auto addState = [&](TypedAttr value) -> unsigned {
    Type like = builder.getI1Type();
    state.push_back(emitConstant(
        builder, value,
        form.lanes == 0 ? like : VectorType::get(form.lanes, like)));
    return state.size() - 1;
  };
  for (ReduceOp op : ops) {
    Type type = getElementTypeOrSelf(op.getInput());
    if (isHalfFloat(type))
      type = builder.getF32Type();
    else if (type.isInteger(1) && form.keepsBoolsAsBytes)
      type = builder.getIntegerType(8, /*isSigned=*/false);
    reductions.push_back(
        {op, type, addState(getIdentity(getCombiner(op.getMode()), type)), {}});
    // The identity wins only if every element equals it, the first included.
    if (op.givesPosition())
      addState(builder.getZeroAttr(positionType));
  }
  numPartials = state.size();
  for (Reduction &reduction : reductions) {
    if (form.isLong && isa<FloatType>(reduction.type) &&
        getCombiner(reduction.op.getMode()) == Mode::ADD)
      reduction.total = addState(builder.getZeroAttr(reduction.type));
  }
}

MutableArrayRef<Value> Accumulators::getPartial(const Reduction &reduction) {
  return getState().slice(reduction.partial,
                          ReduceOp(reduction.op).givesPosition() ? 2 : 1);
}

SmallVector<Value, 2> Accumulators::combine(const Reduction &reduction,
                                            ValueRange lhs, ValueRange rhs,
                                            bool isInOrder) {
  Mode combiner = getCombiner(ReduceOp(reduction.op).getMode());
  auto apply = [&](Mode mode, Value x, Value y) {
    return Expr(builder, emitElemwise(builder, mode, reduction.type, {x, y}));
  };
  Mode comparison = combiner == Mode::MAX ? Mode::GT : Mode::LT;
  bool isExtreme = combiner == Mode::MIN || combiner == Mode::MAX;
  if (lhs.size() == 1 && isExtreme && isa<FloatType>(reduction.type)) {
    // Not ordering -0 and +0 makes the loop's chain one instruction, not four.
    Expr old(builder, lhs[0]);
    Expr next(builder, rhs[0]);
    Expr better = select(apply(comparison, next, old), next, old);
    return {select(isNan(next), std::nan(""), better)};
  }
  if (lhs.size() == 1)
    return {apply(combiner, lhs[0], rhs[0])};

  // A NaN beats any number; between equals, the earlier position wins.
  auto beats = [&](Value x, Value y) {
    if (!isa<FloatType>(reduction.type))
      return apply(comparison, x, y);
    Expr loses = apply(comparison == Mode::GT ? Mode::LEQ : Mode::GEQ, x, y);
    return ~loses & apply(Mode::EQ, y, y);
  };
  Expr takeRight = beats(rhs[0], lhs[0]);
  if (!isInOrder) {
    Expr leftWins = beats(lhs[0], rhs[0]);
    Expr isEarlier = Expr(builder, rhs[1]) < Expr(builder, lhs[1]);
    takeRight = takeRight | (~leftWins & isEarlier);
  }
  return {arith::SelectOp::create(builder, takeRight, rhs[0], lhs[0]),
          arith::SelectOp::create(builder, takeRight, rhs[1], lhs[1])};
}

void Accumulators::add(ValueRange elements, Value position, Value mask,
                       bool isInOrder) {
  if (needsPosition())
    position = emitCast(builder, position, builder.getI64Type(), positionType);
  for (auto [reduction, element] : llvm::zip_equal(reductions, elements)) {
    Value term =
        emitCast(builder, element,
                 getElementTypeOrSelf(reduction.op.getInput()), reduction.type);
    if (reduction.op.getMode() == ReduceMode::SUM_SQR)
      term = emitElemwise(builder, Mode::MUL, reduction.type, {term, term});

    MutableArrayRef<Value> partial = getPartial(reduction);
    SmallVector<Value, 2> incoming{term, position};
    incoming.truncate(partial.size());
    for (auto [value, next] :
         llvm::zip_equal(partial, combine(reduction, ArrayRef<Value>(partial),
                                          incoming, isInOrder)))
      value = mask ? arith::SelectOp::create(builder, mask, next, value) : next;
  }
}

void Accumulators::endBlock() {
  for (const Reduction &reduction : reductions) {
    if (!reduction.total)
      continue;
    // Knuth's two-sum. Its error term is NaN once the sum is not finite.
    Expr total(builder, state[*reduction.total]);
    Expr partial(builder, state[reduction.partial]);
    Expr sum = total + partial;
    Expr taken = sum - total;
    Expr lostFromTotal = total - (sum - taken);
    Expr error = lostFromTotal + (partial - taken);
    state[*reduction.total] = sum;
    state[reduction.partial] = select(isNan(error), 0.0, error);
  }
}

void Accumulators::addTotalsToPartials() {
  for (Reduction &reduction : reductions) {
    if (std::optional<unsigned> total = std::exchange(reduction.total, {}))
      state[reduction.partial] = arith::AddFOp::create(
          builder, state[*total], state[reduction.partial]);
  }
  state.truncate(numPartials);
}

SmallVector<Value> Accumulators::takePartials() {
  addTotalsToPartials();
  return state;
}

void Accumulators::merge(ValueRange partials) {
  for (const Reduction &reduction : reductions) {
    MutableArrayRef<Value> partial = getPartial(reduction);
    llvm::copy(combine(reduction, ArrayRef<Value>(partial),
                       partials.slice(reduction.partial, partial.size())),
               partial.begin());
  }
}

void Accumulators::foldLanes() {
  addTotalsToPartials();
  for (const Reduction &reduction : reductions) {
    MutableArrayRef<Value> partial = getPartial(reduction);
    auto slice = [&](int64_t begin, int64_t end) {
      auto lanes = llvm::to_vector(llvm::seq(begin, end));
      return llvm::map_to_vector<2>(partial, [&](Value whole) -> Value {
        return vector::ShuffleOp::create(builder, whole, whole, lanes);
      });
    };
    int64_t lanes =
        cast<VectorType>(partial.front().getType()).getNumElements();
    for (; lanes > 1; lanes /= 2) {
      SmallVector<Value, 2> low = slice(0, lanes / 2);
      llvm::copy(combine(reduction, low, slice(lanes / 2, lanes)),
                 partial.begin());
    }
    for (Value &value : partial)
      value = vector::ExtractOp::create(builder, value, 0);
  }
}

SmallVector<Value> Accumulators::finish(Value count) {
  addTotalsToPartials();
  SmallVector<Value> results;
  for (Reduction &reduction : reductions) {
    Value result = getPartial(reduction).back();
    if (reduction.op.getMode() == ReduceMode::MEAN) {
      Value divisor =
          emitCast(builder, count, builder.getI64Type(), reduction.type);
      if (isa<VectorType>(result.getType()))
        divisor =
            vector::BroadcastOp::create(builder, result.getType(), divisor);
      result = arith::DivFOp::create(builder, result, divisor);
    }
    results.push_back(
        emitCast(builder, result,
                 reduction.op.givesPosition() ? positionType : reduction.type,
                 getElementTypeOrSelf(reduction.op.getType())));
  }
  return results;
}
