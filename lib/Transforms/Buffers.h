//===- Buffers.h - Where buffers come from, and what ops do -----*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERS_H
#define MGB_LIB_TRANSFORMS_BUFFERS_H

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::mgb {

inline Value stripCasts(Value buffer) {
  while (auto cast = buffer.getDefiningOp<memref::CastOp>())
    buffer = cast.getSource();
  return buffer;
}

/// The buffer that `view` is a part of.
inline Value stripViews(Value view) {
  while (auto op = view.getDefiningOp<ViewLikeOpInterface>())
    view = op.getViewSource();
  return view;
}

inline bool isFunctionArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock() &&
         isa<func::FuncOp>(argument.getOwner()->getParentOp());
}

/// Whether `argument`, which is a function's, is marked as ours to overwrite.
inline bool isWritableArgument(Value argument) {
  auto function = cast<func::FuncOp>(argument.getParentBlock()->getParentOp());
  auto mark = function.getArgAttrOfType<BoolAttr>(
      cast<BlockArgument>(argument).getArgNumber(),
      bufferization::BufferizationDialect::kWritableAttrName);
  return mark && mark.getValue();
}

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

#endif // MGB_LIB_TRANSFORMS_BUFFERS_H
