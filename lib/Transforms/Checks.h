//===- Checks.h - Requirements as run-time checks ---------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_CHECKS_H
#define MGB_LIB_TRANSFORMS_CHECKS_H

#include "Mgb/Dialect/SymbolicShapes.h"

namespace mlir::mgb {

/// On a `cf.assert` that is dropped if the entry cannot make it.
constexpr StringLiteral kOptionalAttrName = "mgb.optional";

/// Emits a `cf.assert` of one of `op`'s requirements.
Operation *emitCheck(OpBuilder &builder, Operation *op,
                     const Requirement &requirement, SymbolicShapes &shapes);

/// Gives each integer division outside the kernels of `function` an optional
/// check of its divisor, and keeps it from trapping if that is dropped.
void checkDivisions(Operation *function);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_CHECKS_H
