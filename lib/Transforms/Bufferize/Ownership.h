//===- Ownership.h - Who frees each buffer ----------------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERIZE_OWNERSHIP_H
#define MGB_LIB_TRANSFORMS_BUFFERIZE_OWNERSHIP_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::mgb {

/// Tells the buffers that stand for tensors, which mgb manages, from those that
/// the source manages itself.
class BufferOwnership {
public:
  /// Takes note of `module` as it is before bufferization.
  explicit BufferOwnership(ModuleOp module);

  /// Copies each result that was a tensor and has no new buffer to itself.
  void copySharedResults(func::FuncOp function) const;

  /// Frees each buffer after its last use. If a loop or branch hands one on,
  /// does nothing and returns false: only run-time flags can track that.
  bool freeAfterLastUses(func::FuncOp function) const;

  /// Hides the source's own buffers from upstream's ownership-based
  /// deallocation, or reports one that cannot be hidden.
  LogicalResult protectSourceBuffers(func::FuncOp function) const;

private:
  bool wasTensorResult(StringRef function, unsigned result) const;
  /// Whether `buffer` is new memory that its function must free or return.
  bool isOwned(Value buffer) const;

  /// The ops with which the source allocates and frees.
  DenseSet<Operation *> sourceOps;
  DenseMap<StringRef, FunctionType> sourceTypes;
};

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_BUFFERIZE_OWNERSHIP_H
