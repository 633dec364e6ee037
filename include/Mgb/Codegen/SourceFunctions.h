//===- SourceFunctions.h - How source calls other functions -----*- C++ -*-===//

#ifndef MGB_CODEGEN_SOURCEFUNCTIONS_H
#define MGB_CODEGEN_SOURCEFUNCTIONS_H

#include "Mgb/Dialect/Externals.h"

namespace mlir::mgb {

/// On a `func.func`: it only computes its result. One of the language's own
/// also has an empty `kSourceAttrName`, so that no prototype is printed.
inline constexpr llvm::StringLiteral kPureAttrName = "mgb.pure";

} // namespace mlir::mgb

#endif // MGB_CODEGEN_SOURCEFUNCTIONS_H
