//===- Passes.h - Passes out of mgb -----------------------------*- C++ -*-===//

#ifndef MGB_CONVERSION_PASSES_H
#define MGB_CONVERSION_PASSES_H

#include "Mgb/Dialect/Dialect.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::mgb {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Mgb/Conversion/Passes.h.inc"

} // namespace mlir::mgb

#endif // MGB_CONVERSION_PASSES_H
