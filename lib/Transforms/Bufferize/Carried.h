//===- Carried.h - Buffers that pass through loops and branches -*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERIZE_CARRIED_H
#define MGB_LIB_TRANSFORMS_BUFFERIZE_CARRIED_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// Where a loop or branch can only give one buffer, uses that buffer instead.
void bypassControlFlow(func::FuncOp function);

/// Rewrites the extents of the buffers that loops and branches carry in terms
/// of the function's arguments, where they can be shown not to depend on more.
void resolveCarriedExtents(func::FuncOp function);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_BUFFERIZE_CARRIED_H
