//===- ScalarOps.h - Arithmetic in C ----------------------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TOEMITC_SCALAROPS_H
#define MGB_LIB_CONVERSION_TOEMITC_SCALAROPS_H

#include "CBuilder.h"

namespace mlir::mgb {

/// Emits an `arith` or exact `math` op, given its operands in C. Returns null
/// if it is not one that C can express.
Value emitScalarOp(CBuilder &c, Operation *op, ValueRange operands);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TOEMITC_SCALAROPS_H
