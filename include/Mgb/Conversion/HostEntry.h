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

/// Of the local functions that a descriptor points to. Both take its views
/// first.
constexpr llvm::StringLiteral kShapesPrefix = "mgb.shapes.";
constexpr llvm::StringLiteral kRunPrefix = "mgb.run.";

/// What a call fails with if a buffer outside the workspace cannot be had.
constexpr llvm::StringLiteral kAllocationFailure =
    "cannot allocate a temporary whose size in bytes is";

} // namespace mlir::mgb

#endif // MGB_CONVERSION_HOSTENTRY_H
