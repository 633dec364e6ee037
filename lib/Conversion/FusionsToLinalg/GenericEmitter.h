//===- GenericEmitter.h - Nodes as one linalg.generic -----------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOLINALG_GENERICEMITTER_H
#define MGB_LIB_CONVERSION_FUSIONSTOLINALG_GENERICEMITTER_H

#include "../AffineBinder.h"
#include "Mgb/Codegen/NodeEmitter.h"

namespace mlir::mgb {

/// A tensor, and its element at each point of a kernel's iteration space.
struct PlacedTensor {
  Value tensor;
  AffineExprs index;
};

/// Whether a reduction's result differs from the last part of its state.
bool needsFinishing(const KernelNode &reduction);

/// Builds the `linalg.generic` ops of a fusion, one after another, in front of
/// it. Each can use the nodes that earlier ones have kept.
class GenericEmitter : NodeEmitter {
public:
  GenericEmitter(const KernelGraph &graph, ImplicitLocOpBuilder &builder,
                 ValueRange operands);

  /// Emits a parallel op that computes `nodes`. A store goes to its output;
  /// any other node must have one value in each row, and is kept.
  void emitParallel(ArrayRef<NodeId> nodes);

  /// Emits an op that performs `reductions`, and keeps them. A reduction
  /// accumulates in the output that `stores` gives it, if any.
  void emitSweep(ArrayRef<NodeId> reductions,
                 const DenseMap<NodeId, NodeId> &stores);

  /// The fusion's results, once all stores have been emitted.
  ValueRange getResults() const {
    return ArrayRef(operands).drop_front(graph.getFusion().getInputs().size());
  }

private:
  /// A node's value in each row, or the state that it is yet to be made from.
  struct Kept {
    PlacedTensor tensor;
    bool isUnfinished = false;
  };

  Value emitIndex(AffineExpr expr) final {
    return lookups.empty() ? binder.apply(expr, dims)
                           : binder.expand(expr, dims);
  }
  Value emitLoad(const KernelNode &node) final;
  void emitStore(const KernelNode &, Value) final {}
  Value recall(NodeId id) final;

  OpFoldResult emitExtent(AffineExpr expr);
  PlacedTensor createEmpty(ArrayRef<unsigned> along, Type elementType);
  std::optional<PlacedTensor> slice(const KernelNode &load);
  Value emitExtract(const KernelNode &load);
  Value read(const PlacedTensor &input);

  /// Makes the op, and replaces each of `outputs` by its result. `emitBody`
  /// takes the outputs' old elements and gives their new ones.
  void emitGeneric(bool spansRows, bool reduces,
                   MutableArrayRef<PlacedTensor> outputs,
                   function_ref<SmallVector<Value>(ValueRange)> emitBody);

  AffineBinder binder;
  DenseMap<NodeId, Kept> kept;
  /// The body and the inputs of the op that is being built.
  Block *body = nullptr;
  SmallVector<PlacedTensor> inputs;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOLINALG_GENERICEMITTER_H
