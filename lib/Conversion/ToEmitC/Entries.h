//===- Entries.h - The runtime's entry points, in C -------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TOEMITC_ENTRIES_H
#define MGB_LIB_CONVERSION_TOEMITC_ENTRIES_H

#include "CBuilder.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// Emits a planned function and its shape function with the symbols that
/// `mgb-emit-host-entry` would give them.
LogicalResult emitEntries(CBuilder &c, func::FuncOp function,
                          const SymbolTable &symbols);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TOEMITC_ENTRIES_H
