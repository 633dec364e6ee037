//===- Imports.h - External functions that the JIT must find ----*- C++ -*-===//
//
// An object holds no address and may be loaded without its source, so the name
// under which it imports a function says where that is to be found.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_JIT_IMPORTS_H
#define MGB_LIB_JIT_IMPORTS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

/// Renames the `llvm.func` declarations that lie in a library or in the table.
LogicalResult nameImports(ModuleOp module);

/// The address behind such a name, or null if `name` is an ordinary symbol.
llvm::Expected<void *> findImport(StringRef name);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_IMPORTS_H
