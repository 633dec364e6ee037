//===- Functions.h - The functions that are exported ------------*- C++ -*-===//

#ifndef MGB_LIB_EXPORT_FUNCTIONS_H
#define MGB_LIB_EXPORT_FUNCTIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

SmallVector<func::FuncOp> getPublicFunctions(ModuleOp module);

/// As in "f32[?, 3]". It has no attribute of the type, which could hold any
/// text.
std::string describeType(Type type);

} // namespace mlir::mgb

#endif // MGB_LIB_EXPORT_FUNCTIONS_H
