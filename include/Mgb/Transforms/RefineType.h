//===- RefineType.h - Making a value's type more precise --------*- C++ -*-===//

#ifndef MGB_TRANSFORMS_REFINETYPE_H
#define MGB_TRANSFORMS_REFINETYPE_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace mlir::mgb {

/// Whether `op` stays valid when an operand's shape or layout is refined.
bool takesRefinedOperands(Operation *op);

/// Gives `value` the type `refined`, behind a cast for the users that `accepts`
/// does not name.
void refineType(Value value, ShapedType refined,
                function_ref<bool(Operation *)> accepts);

} // namespace mlir::mgb

#endif // MGB_TRANSFORMS_REFINETYPE_H
