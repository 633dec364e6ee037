//===- Copies.h - Copies as fusions -----------------------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERIZE_COPIES_H
#define MGB_LIB_TRANSFORMS_BUFFERIZE_COPIES_H

#include "Mgb/Dialect/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mgb {

/// Replaces a copy of arrays by a fusion, or by nothing if it has no effect.
void replaceByFusion(memref::CopyOp copy);

/// If `fusion` is a concat too wide to fuse, on memrefs, replaces it by a copy
/// of each operand into its part of the output.
void splitWideConcat(FusionOp fusion);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_BUFFERIZE_COPIES_H
