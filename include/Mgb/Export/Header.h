//===- Header.h - The C declarations of exported functions ------*- C++ -*-===//

#ifndef MGB_EXPORT_HEADER_H
#define MGB_EXPORT_HEADER_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// Reports an error unless the module has public functions, and each one's name
/// can be part of a C identifier.
LogicalResult checkExportedNames(ModuleOp module);

/// Declares the symbols of each public function of a module of operators. The
/// header is the same for every target.
FailureOr<std::string> emitHeader(ModuleOp module);

} // namespace mlir::mgb

#endif // MGB_EXPORT_HEADER_H
