//===- Windows.h - Kernels that write into an array they read ---*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERIZE_WINDOWS_H
#define MGB_LIB_TRANSFORMS_BUFFERIZE_WINDOWS_H

#include "Mgb/Dialect/Ops.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace mlir::mgb {

/// Whether the fusion that gives `result` can store it straight into `window`
/// of `array`, or into all of it if that is null. Each element that it reads
/// there must be read only by the point that writes it. `shapes` has visited
/// the ops before the fusion.
bool canOverwrite(OpResult result, Value array,
                  OffsetSizeAndStrideOpInterface window,
                  SymbolicShapes &shapes);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_BUFFERIZE_WINDOWS_H
