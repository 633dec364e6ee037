//===- Kernels.h - The names that GPU kernels go by -------------*- C++ -*-===//
//
// The passes of the GPU pipeline, and export, hand kernels on through these.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_DIALECT_KERNELS_H
#define MGB_DIALECT_KERNELS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::mgb {

/// The `gpu.module` that holds all kernels, and later the `builtin.module`.
inline constexpr llvm::StringLiteral kKernelModuleName = "mgb.kernels";

/// The global that is the runtime's `MgbModule`.
inline constexpr llvm::StringLiteral kRuntimeModuleName = "mgb.module";

/// On a kernel: the most threads that a block of it has.
inline constexpr llvm::StringLiteral kMaxThreadsAttrName = "mgb.max_threads";

/// On a launch: all blocks must run at once, and the kernel copes with getting
/// fewer than were asked for.
inline constexpr llvm::StringLiteral kCooperativeAttrName = "mgb.cooperative";

} // namespace mlir::mgb

#endif // MGB_DIALECT_KERNELS_H
