//===- KernelEmitter.h - The element emitter --------------------*- C++ -*-===//

#ifndef MGB_CODEGEN_KERNELEMITTER_H
#define MGB_CODEGEN_KERNELEMITTER_H

#include "Mgb/Analysis/KernelGraph.h"
#include "Mgb/Codegen/Accumulators.h"

namespace mlir::mgb {

/// Emits a kernel graph's nodes, each once in a scope, and the sweeps of a row.
/// A lowering derives from this to say what a loop, an index and a memory
/// access are, and to put the parallel loops around `emitRow`.
///
/// A value is a vector if any value that it comes from is one.
class KernelEmitter {
public:
  virtual ~KernelEmitter() = default;

protected:
  /// A loop over `dim`. Dimensions merged into it stay 0.
  struct Loop {
    unsigned dim;
    AffineExpr extent;
  };

  /// From `lower` to the least of `upper`.
  struct Range {
    AffineExpr lower;
    AffineExprs upper;
    int64_t step = 1;
  };

  /// `operands` are the fusion's, as storage types.
  KernelEmitter(const KernelGraph &graph, ImplicitLocOpBuilder &builder,
                ValueRange operands);

  /// Creates a loop with no body, whose block arguments are the induction
  /// variable and then the values carried.
  virtual Operation *createLoop(const Range &range, ValueRange carried) = 0;
  virtual void createYield(ValueRange carried) = 0;
  /// Gives an `index`, or a vector of them.
  virtual Value emitIndex(AffineExpr expr) = 0;
  /// These take and give elements as they are in memory.
  virtual Value emitLoad(const KernelNode &node) = 0;
  virtual void emitStore(const KernelNode &node, Value value) = 0;

  /// Emits the innermost loop of a sweep, around `emitStep`.
  virtual void emitInnerLoop(const Loop &loop, Accumulators &accumulators);
  /// The lanes of a sweep's accumulators (0 for scalars), and whether they lie
  /// along the row.
  virtual std::pair<unsigned, bool> getAccumulatorLanes() { return {0, false}; }
  /// Lets a lowering keep values between sweeps: `recall` gives one that was
  /// kept, or null, and `onEmitted` sees each that is computed.
  virtual Value recall(NodeId) { return {}; }
  virtual void onEmitted(NodeId, Value) {}

  /// Emits a loop that sets `dim` and updates `carried`. What `body` emits is
  /// forgotten after it.
  void emitLoop(unsigned dim, const Range &range,
                MutableArrayRef<Value> carried, function_ref<void()> body);
  void emitNest(ArrayRef<Loop> loops, MutableArrayRef<Value> carried,
                function_ref<void()> body);
  /// A loop from 0 to `end` that ends blocks where `accumulators` need that.
  void emitBlockedLoop(unsigned dim, AffineExpr end, int64_t step,
                       Accumulators &accumulators, function_ref<void()> body);

  /// Emits the nodes that vary with `dims` alone and follow no reduction.
  void hoist(uint64_t dims);
  /// Emits all that happens at one point of the parallel dimensions.
  void emitRow();
  /// Emits one step of the current sweep.
  void emitStep(Accumulators &accumulators, Value mask = {});

  /// Whether all of `guards` hold; null if there are none.
  Value emitGuards(ArrayRef<AffineExpr> guards);
  /// A vector of `lanes`, made where the scalar `value` is defined.
  Value broadcast(Value value, unsigned lanes);
  /// Broadcasts the scalars among `values` if any is a vector.
  void unifyLanes(MutableArrayRef<Value> values);

  /// A dimension beyond the graph's, for a loop of the lowering's own.
  unsigned addDim(Value value = {});
  AffineExpr getDim(unsigned dim) { return builder.getAffineDimExpr(dim); }
  AffineExpr getZero() { return builder.getAffineConstantExpr(0); }

  const KernelGraph &graph;
  ImplicitLocOpBuilder &builder;
  SmallVector<Value> operands;
  SmallVector<Value> dims;
  SmallVector<Value> symbols;
  /// Set by the lowering, outermost first.
  SmallVector<Loop> rowLoops;
  unsigned currentSweep = 0;

private:
  void emitNodes(ArrayRef<NodeId> roots);
  void emitReadyNodes(uint64_t dims, unsigned sweepsDone);
  Value emitNode(const KernelNode &node);
  Value emitCompute(const KernelNode &node, ValueRange inputs);
  void emitSweep();
  Value emitCount(AffineExpr expr);
  void define(NodeId id, Value value);

  /// Each node's value in the current scope, or null.
  SmallVector<Value> values;
  /// The nodes that have values, in the order that they got them.
  SmallVector<NodeId> defined;
  DenseMap<std::pair<Value, unsigned>, Value> broadcasts;
};

} // namespace mlir::mgb

#endif // MGB_CODEGEN_KERNELEMITTER_H
