//===- Checks.h - Requirements as run-time checks ---------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_CHECKS_H
#define MGB_LIB_TRANSFORMS_CHECKS_H

#include "Mgb/Dialect/SymbolicShapes.h"

namespace mlir::mgb {

/// Emits a `cf.assert` of one of `op`'s requirements.
void emitCheck(OpBuilder &builder, Operation *op,
               const Requirement &requirement, SymbolicShapes &shapes);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_CHECKS_H
