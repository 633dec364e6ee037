//===- Grad.h - Reverse-mode differentiation --------------------*- C++ -*-===//

#ifndef MGB_TRANSFORMS_GRAD_H
#define MGB_TRANSFORMS_GRAD_H

#include "mlir/IR/Builders.h"

namespace mlir::mgb {

/// On any op: no gradient passes through it.
inline constexpr llvm::StringLiteral kStopGradientAttrName =
    "mgb.stop_gradient";

/// On an `mgb.extern`: it is the matrix product over its last two axes.
inline constexpr llvm::StringLiteral kMatmulAttrName = "mgb.matmul";

/// On an `mgb.extern`: it multiplies its one operand by a symmetric matrix.
inline constexpr llvm::StringLiteral kSymmetricAttrName = "mgb.symmetric";

/// Whether `value` is a tensor or scalar of floats, and so has a gradient.
bool holdsFloats(Value value);

/// Builds the gradient of the sum of `seeds[i] * outputs[i]` with respect to
/// each of `inputs`, and in its type. All hold floats, and are of the
/// builder's block, which lies within a module. A seed broadcasts to its
/// output. If an op in between has no gradient, emits an error there.
FailureOr<SmallVector<Value>> differentiate(OpBuilder &builder,
                                            ValueRange outputs,
                                            ValueRange seeds,
                                            ValueRange inputs);

/// Once `block` has its terminator, erases what no result needs, and shuffles
/// that would only copy a call's result.
void tidyGradients(Block &block);

} // namespace mlir::mgb

#endif // MGB_TRANSFORMS_GRAD_H
