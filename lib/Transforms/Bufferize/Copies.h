//===- Copies.h - Copies as fusions -----------------------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERIZE_COPIES_H
#define MGB_LIB_TRANSFORMS_BUFFERIZE_COPIES_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// A fusion that copies `source` to `destination`, both tensors or both
/// memrefs.
FusionOp createCopy(OpBuilder &builder, Location loc, Value source,
                    Value destination);

/// If `fusion` is a concat too wide to fuse, on memrefs, replaces it by a copy
/// of each operand into its part of the output.
void splitWideConcat(FusionOp fusion);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_BUFFERIZE_COPIES_H
