//===- Signature.h - What a planned function says of itself -----*- C++ -*-===//
//
// The attributes through which `mgb-plan-workspace` and `mgb-lower-threads`
// tell `mgb-emit-host-entry` what a function's arguments are.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_TRANSFORMS_SIGNATURE_H
#define MGB_TRANSFORMS_SIGNATURE_H

#include "llvm/ADT/StringRef.h"

namespace mlir::mgb {

/// On a function: the symbol of its shape function. That takes the original
/// arguments, holds all the checks, and returns the workspace's size in bytes
/// followed by the dynamic extents of each result.
constexpr llvm::StringLiteral kShapesAttrName = "mgb.shapes";

/// On a function: how many fusions it held.
constexpr llvm::StringLiteral kKernelsAttrName = "mgb.kernels";

/// On a function: a description of each of the faults that end its workspace.
constexpr llvm::StringLiteral kIndexChecksAttrName = "mgb.index_checks";

/// On the destination that replaced a result.
constexpr llvm::StringLiteral kResultAttrName = "mgb.result";

/// On a buffer that is written, results included: the positions of the
/// arguments that may be the very same elements.
constexpr llvm::StringLiteral kWrittenAttrName = "mgb.written";

/// On the bytes that hold the temporaries.
constexpr llvm::StringLiteral kWorkspaceAttrName = "mgb.workspace";

/// On the pointer to the runtime's `MgbContext`.
constexpr llvm::StringLiteral kContextAttrName = "mgb.context";

} // namespace mlir::mgb

#endif // MGB_TRANSFORMS_SIGNATURE_H
