//===- VectorEmitter.h - A kernel in vector code ----------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTOREMITTER_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTOREMITTER_H

#include "LoopPlan.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// Fills in `kernel`, whose arguments are the fusion's operands as storage
/// types, and then the first item to do and the one after the last.
void emitVectorKernel(const LoopPlan &plan, func::FuncOp kernel);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTOREMITTER_H
