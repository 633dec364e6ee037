//===- Passes.h - Passes that fit element code to a target ------*- C++ -*-===//

#ifndef MGB_CODEGEN_PASSES_H
#define MGB_CODEGEN_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::mgb {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Mgb/Codegen/Passes.h.inc"

} // namespace mlir::mgb

#endif // MGB_CODEGEN_PASSES_H
