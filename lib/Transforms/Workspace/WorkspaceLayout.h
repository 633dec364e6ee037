//===- WorkspaceLayout.h - Placing temporaries in one buffer ----*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_WORKSPACE_WORKSPACELAYOUT_H
#define MGB_LIB_TRANSFORMS_WORKSPACE_WORKSPACELAYOUT_H

#include "BufferAccesses.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mgb {

struct WorkspaceLayout {
  /// In bytes, for each temporary.
  SmallVector<Value> offsets;
  Value totalBytes;
};

/// Gives each temporary an aligned offset, so that two share bytes only if they
/// are never live together. Builds the arithmetic, and a check that it did not
/// overflow, at the builder's position.
WorkspaceLayout layOutWorkspace(ImplicitLocOpBuilder &builder,
                                ArrayRef<memref::AllocOp> allocs,
                                const BufferAccesses &accesses);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_WORKSPACE_WORKSPACELAYOUT_H
