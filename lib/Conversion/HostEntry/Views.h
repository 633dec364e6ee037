//===- Views.h - Functions that the runtime can call ------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_HOSTENTRY_VIEWS_H
#define MGB_LIB_CONVERSION_HOSTENTRY_VIEWS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// Gives a planned function the signature of `MgbFunction::run`.
void adaptRunFunction(func::FuncOp run);

/// Gives the shape function of `run`, which is not yet adapted, the signature
/// of `MgbFunction::shapes`. Its assertions become returns.
void adaptShapeFunction(func::FuncOp shapes, func::FuncOp run,
                        SymbolTable &symbols);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_HOSTENTRY_VIEWS_H
