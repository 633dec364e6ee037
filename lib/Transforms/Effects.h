//===- Effects.h - What other dialects' ops do to buffers -------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_EFFECTS_H
#define MGB_LIB_TRANSFORMS_EFFECTS_H

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::mgb {

/// Whether `op`, or an op within it, may have one of `Effects` on a buffer.
template <typename... Effects>
bool mayAffectBuffers(Operation *op) {
  // An assertion claims to write only so that it is never removed.
  if (isa<cf::AssertOp>(op))
    return false;
  auto effects = getEffectsRecursively(op);
  return !effects || llvm::any_of(*effects, [](const auto &effect) {
    return isa<Effects...>(effect.getEffect());
  });
}

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_EFFECTS_H
