//===- Expressions.h - From single ops to readable lines --------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TOEMITC_EXPRESSIONS_H
#define MGB_LIB_CONVERSION_TOEMITC_EXPRESSIONS_H

#include "mlir/Dialect/EmitC/IR/EmitC.h"

namespace mlir::mgb {

/// Says that the call or load which gives `value` may move, or go if unused.
Value markPure(Value value);

/// Moves `ops` into an expression, which takes the place of the last. The
/// others must be used by these alone.
emitc::ExpressionOp wrapInExpression(ArrayRef<Operation *> ops);

/// Drops unused values, and writes those with one use in place. Unlike
/// upstream's `form-expressions`, it takes calls and keeps lines short.
void formExpressions(emitc::FuncOp function);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TOEMITC_EXPRESSIONS_H
