//===- Nn.h - The nn dialect ------------------------------------*- C++ -*-===//

#ifndef NN_H
#define NN_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Pass/Pass.h"

#include "NnDialect.h.inc"

#define GET_OP_CLASSES
#include "NnOps.h.inc"

namespace nn {

/// Replaces each op by mgb's operators.
std::unique_ptr<mlir::Pass> createLowerToMgbPass();

} // namespace nn

#endif // NN_H
