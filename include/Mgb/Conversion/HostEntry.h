//===- HostEntry.h - The symbols of a compiled function ---------*- C++ -*-===//

#ifndef MGB_CONVERSION_HOSTENTRY_H
#define MGB_CONVERSION_HOSTENTRY_H

#include "llvm/ADT/StringRef.h"

namespace mlir::mgb {

/// What `mgb-emit-host-entry` puts before a function's name to name its
/// `MgbEntry`, its `MgbCompanion` and its `MgbFunction`.
constexpr llvm::StringLiteral kEntryPrefix = "mgb_run_";
constexpr llvm::StringLiteral kCompanionPrefix = "mgb_shapes_";
constexpr llvm::StringLiteral kDescriptorPrefix = "mgb_function_";

} // namespace mlir::mgb

#endif // MGB_CONVERSION_HOSTENTRY_H
