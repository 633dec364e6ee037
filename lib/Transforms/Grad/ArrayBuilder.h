//===- ArrayBuilder.h - What gradient rules are written with ----*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_GRAD_ARRAYBUILDER_H
#define MGB_LIB_TRANSFORMS_GRAD_ARRAYBUILDER_H

#include "../Term.h"

namespace mlir::mgb::terms {

using Sizes = SmallVector<OpFoldResult>;

/// Builds the operators that one op's gradient takes. Each method leaves out
/// what would change nothing.
class ArrayBuilder : public TermBuilder {
public:
  /// `type` is that of the gradient's elements, and of literals.
  ArrayBuilder(OpBuilder &builder, Location loc, Type type)
      : TermBuilder(builder, loc), type(type) {}

  OpBuilder &getBuilder() { return builder; }
  Location getLoc() const { return loc; }
  Type getType() const { return type; }

  /// An operator whose elements are of the same type as its first operand's.
  template <typename OpT, typename... Args>
  Value infer(Value first, Args &&...args) {
    return createInferred<OpT>(builder, loc, getElementTypeOrSelf(first), first,
                               std::forward<Args>(args)...);
  }

  Value evaluate(const Term &term) { return build(term, type); }

  /// A value of the forward pass, in the gradient's type.
  Value widen(Value value);

  Sizes getSizes(Value array);
  OpFoldResult add(OpFoldResult lhs, OpFoldResult rhs);
  OpFoldResult multiply(ArrayRef<OpFoldResult> factors);
  Value materialize(OpFoldResult index);

  Value broadcastLike(Value value, Value model);
  Value zerosLike(Value model) { return broadcastLike(evaluate(0), model); }
  Value reshape(Value value, ArrayRef<OpFoldResult> sizes);
  Value shuffle(Value value, ArrayRef<int32_t> pattern);
  /// The reduced axes stay.
  Value reduce(ReduceMode mode, Value value, ArrayRef<int64_t> axes);

  /// Sums `value` over the axes along which `model` would be stretched to it.
  Value sumLike(Value value, Value model);

  /// The part of `array` that `op`, a slice or its replacement, names.
  template <typename OpT>
  Value getSlice(Value array, OpT op, ValueRange dynamicSteps = {}) {
    return infer<SubtensorOp>(array, op.getOffsets(), op.getSizes(),
                              dynamicSteps, op.getStaticOffsets(),
                              op.getStaticSizes(), op.getStaticStrides());
  }
  template <typename OpT>
  Value setSlice(Value array, OpT op, Value update) {
    return infer<SetSubtensorOp>(array, update, op.getOffsets(), op.getSizes(),
                                 op.getStaticOffsets(), op.getStaticSizes(),
                                 op.getStaticStrides());
  }

private:
  Value create(Mode mode, ArrayRef<Value> operands, Type resultType) final;

  Type type;
};

} // namespace mlir::mgb::terms

#endif // MGB_LIB_TRANSFORMS_GRAD_ARRAYBUILDER_H
