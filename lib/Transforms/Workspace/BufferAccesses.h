//===- BufferAccesses.h - When a function uses each buffer ------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_WORKSPACE_BUFFERACCESSES_H
#define MGB_LIB_TRANSFORMS_WORKSPACE_BUFFERACCESSES_H

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// A use that may read or write a buffer, directly or through a view.
struct BufferAccess {
  OpOperand *use;
  /// The position in the function's block of the op that holds the use.
  unsigned time;
  bool writes;
};

/// Lists the accesses to the buffers of a function that has one block.
class BufferAccesses {
public:
  explicit BufferAccesses(func::FuncOp function);

  /// The accesses to `buffer` in order of time. Freeing it is not one.
  SmallVector<BufferAccess> get(Value buffer) const;

  /// Whether `buffer` is never freed through a view, or another name for it.
  bool isOnlyFreedDirectly(Value buffer) const;

private:
  Block &block;
  BufferViewFlowAnalysis views;
  DenseMap<Operation *, unsigned> times;
};

/// Marks each argument that `function` writes with the arguments that it may
/// overwrite in place.
void markWrittenArguments(func::FuncOp function,
                          const BufferAccesses &accesses);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_WORKSPACE_BUFFERACCESSES_H
