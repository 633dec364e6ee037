//===- Passes.h - Passes from mgb to mgb ------------------------*- C++ -*-===//

#ifndef MGB_TRANSFORMS_PASSES_H
#define MGB_TRANSFORMS_PASSES_H

#include "Mgb/Dialect/Dialect.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::mgb {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Mgb/Transforms/Passes.h.inc"

/// Lets One-Shot Bufferize handle operators and fusions.
void registerBufferizationModels(DialectRegistry &registry);

/// Gives `mgb.fusion` upstream's `TilingInterface`.
void registerTilingModel(DialectRegistry &registry);

} // namespace mlir::mgb

#endif // MGB_TRANSFORMS_PASSES_H
