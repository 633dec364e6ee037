//===- Destinations.h - Where fusions could write ---------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERIZE_DESTINATIONS_H
#define MGB_LIB_TRANSFORMS_BUFFERIZE_DESTINATIONS_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// The output that gives `value`, if a fusion in `block` writes it to a new
/// tensor.
OpOperand *getOpenDestination(Value value, Block *block);

/// Points such an output elsewhere.
void setDestination(OpOperand &init, Value destination);

/// Points fusions at the memory that their results are bound for: a buffer that
/// is assigned to, or a value that a loop carries. One-Shot Bufferize undoes
/// that wherever the old elements are still needed.
void offerDestinations(func::FuncOp function, bool argumentsMayAlias);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_BUFFERIZE_DESTINATIONS_H
