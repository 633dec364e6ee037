//===- Contexts.h - MLIR contexts that are used again -----------*- C++ -*-===//

#ifndef MGB_LIB_JIT_CONTEXTS_H
#define MGB_LIB_JIT_CONTEXTS_H

#include "mlir/IR/MLIRContext.h"

namespace mlir::mgb {

/// Sole use of a context, for the work on one source. Loading dialects and
/// tearing them down is a tenth of a compile, so each thread keeps a spare.
class ContextLease {
public:
  explicit ContextLease(StringRef source);
  ~ContextLease();

  MLIRContext *get() const { return slot.context.get(); }

private:
  struct Slot {
    std::unique_ptr<MLIRContext> context;
    size_t wear = 0;
  };

  static thread_local Slot spare;
  Slot slot;
};

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_CONTEXTS_H
