//===- Rules.h - Each mode's and operator's gradient ------------*- C++ -*-===//
//
// A rule gives one operand's gradient from `g`, the result's. The caller sums
// it over the axes along which the operand was broadcast.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_TRANSFORMS_GRAD_RULES_H
#define MGB_LIB_TRANSFORMS_GRAD_RULES_H

#include "ArrayBuilder.h"

namespace mlir::mgb::terms {

struct ModeRule {
  /// What the rule does to `g`.
  enum Kind : uint8_t {
    /// Passes it on or negates it.
    Passes,
    /// Multiplies it by an operand.
    Scales,
    /// Passes it on for some elements, and gives 0 for the others.
    Selects,
    /// Multiplies it by a derivative, which may be 0 or infinite.
    Curves,
    /// The mode has no rule of its own: its definition is differentiated.
    Defined,
  };

  Kind kind;
  /// For each operand. One that is a literal, or is left out, has none.
  std::vector<Term> gradients = {};
};

/// The rule of a mode whose result is `r`, and whose first operands `x` and
/// `y`.
ModeRule getModeRule(Mode mode, Arg g, Arg r, Arg x, Arg y);

/// `product`, which is `factor` times something, with 0 times anything as 0.
Term withStrongZero(Arg factor, Arg product);

/// If `mayVanish`, a zero in `g` gives zeros whatever the operand holds.
Value getReduceGradient(ArrayBuilder &b, ReduceOp op, Value g, bool mayVanish);
Value getDimshuffleGradient(ArrayBuilder &b, DimshuffleOp op, Value g);
/// One for each operand.
SmallVector<Value> getConcatGradients(ArrayBuilder &b, ConcatOp op, Value g);
Value getGatherGradient(ArrayBuilder &b, GatherOp op, Value g);
/// For a slice with a dynamic step, which `mgb.SetSubtensor` cannot take.
Value getDynamicSliceGradient(ArrayBuilder &b, SubtensorOp op, Value g);

/// Fails unless the callee is a matrix product, a symmetric map, or the
/// scatter that a gather's gradient calls.
FailureOr<Value> getCallGradient(ArrayBuilder &b, mgb::CallOp op,
                                 unsigned operand, Value g);

/// On the `mgb.extern` that a gather's gradient calls. It takes m positions, m
/// rows and n, and adds each row to the one of n rows at its position.
inline constexpr StringLiteral kScatterAddAttrName = "mgb.scatter_add";

} // namespace mlir::mgb::terms

#endif // MGB_LIB_TRANSFORMS_GRAD_RULES_H
