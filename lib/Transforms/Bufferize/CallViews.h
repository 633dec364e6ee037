//===- CallViews.h - Views that reach a call uncopied -----------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERIZE_CALLVIEWS_H
#define MGB_LIB_TRANSFORMS_BUFFERIZE_CALLVIEWS_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// Erases each fusion on memrefs that only copies views for `strided` calls,
/// and gives them the views themselves. Buffers must not have been freed yet.
void passViewsToCalls(func::FuncOp function);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_BUFFERIZE_CALLVIEWS_H
