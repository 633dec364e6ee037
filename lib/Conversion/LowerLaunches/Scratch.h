//===- Scratch.h - Kernels' scratch memory in the workspace -----*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_LOWERLAUNCHES_SCRATCH_H
#define MGB_LIB_CONVERSION_LOWERLAUNCHES_SCRATCH_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

int64_t getStaticBytes(MemRefType type);

/// Replaces the `gpu.alloc`s of a planned function by views of the start of its
/// workspace, which grows by the most that are live at once.
LogicalResult moveScratchToWorkspace(func::FuncOp function,
                                     SymbolTable &symbols);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_LOWERLAUNCHES_SCRATCH_H
