//===- Sources.h - External functions given as LLVM IR ----------*- C++ -*-===//

#ifndef MGB_LIB_EXPORT_SOURCES_H
#define MGB_LIB_EXPORT_SOURCES_H

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::mgb {

/// Defines, in the translation of `module`, each function that has a source.
LogicalResult linkSources(ModuleOp module, llvm::Module &translated);

} // namespace mlir::mgb

#endif // MGB_LIB_EXPORT_SOURCES_H
