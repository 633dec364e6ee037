//===- KernelEmitter.h - The loops of a kernel ------------------*- C++ -*-===//

#ifndef MGB_CODEGEN_KERNELEMITTER_H
#define MGB_CODEGEN_KERNELEMITTER_H

#include "Mgb/Codegen/Accumulators.h"
#include "Mgb/Codegen/NodeEmitter.h"

namespace mlir::mgb {

/// Emits the sweeps of a row. A lowering derives from this to say what a loop
/// is, and to put the parallel loops around `emitRow`.
class KernelEmitter : public NodeEmitter {
protected:
  /// A loop over `dim`. Dimensions merged into it stay 0.
  struct Loop {
    unsigned dim;
    AffineExpr end;
    /// Null for 0.
    AffineExpr begin;
    /// A bound on its length, where the ends do not show one.
    std::optional<int64_t> maxLength;
  };

  /// From `lower` to the least of `upper`.
  struct Range {
    AffineExpr lower;
    AffineExprs upper;
    int64_t step = 1;
  };

  KernelEmitter(const KernelGraph &graph, ImplicitLocOpBuilder &builder,
                ValueRange operands)
      : NodeEmitter(graph, builder, operands) {}

  /// Creates a loop with no body, whose block arguments are the induction
  /// variable and then the values carried.
  virtual Operation *createLoop(const Range &range, ValueRange carried) = 0;
  virtual void createYield(ValueRange carried) = 0;

  /// Emits the innermost loop of a sweep, around `emitStep`.
  virtual void emitInnerLoop(const Loop &loop, Accumulators &accumulators);
  /// The lanes of a sweep's accumulators (0 for scalars), and whether they lie
  /// along the row.
  virtual std::pair<unsigned, bool> getAccumulatorLanes() { return {0, false}; }

  /// Emits a loop that sets `dim` and updates `carried`. What `body` emits is
  /// forgotten after it.
  void emitLoop(unsigned dim, const Range &range,
                MutableArrayRef<Value> carried, function_ref<void()> body);
  void emitNest(ArrayRef<Loop> loops, MutableArrayRef<Value> carried,
                function_ref<void()> body);
  /// A loop that ends blocks where `accumulators` need that. Each step adds
  /// `terms` elements to a lane.
  void emitBlockedLoop(const Loop &loop, int64_t step,
                       Accumulators &accumulators, function_ref<void()> body,
                       int64_t terms = 1);

  /// Emits the nodes that vary with `dims` alone and follow no reduction.
  void hoist(uint64_t dims);
  /// Emits all that happens at one point of the parallel dimensions.
  void emitRow();

  /// The parts of `emitRow`, for a lowering that shares out a row. `startSweep`
  /// emits what `sweep` needs from outside the row, and makes it current.
  void startSweep(unsigned sweep);
  /// The current sweep's accumulators, with nothing in them.
  Accumulators createAccumulators(unsigned lanes, bool isLong);
  /// Whether a lane may take more than one block of a row.
  bool hasLongRows();
  bool visitsRowInOrder() const;
  /// Runs the current sweep over `rowLoops`.
  void emitRowLoops(Accumulators &accumulators);
  /// Defines the current sweep's reductions.
  void finishSweep(Accumulators &accumulators);
  /// Emits the stores that do not vary within a row.
  void emitRowResults();
  /// Emits one step of the current sweep.
  void emitStep(Accumulators &accumulators, Value mask = {});

  /// A dimension beyond the graph's, for a loop of the lowering's own.
  unsigned addDim(Value value = {});
  AffineExpr getDim(unsigned dim) { return builder.getAffineDimExpr(dim); }

  /// Set by the lowering, outermost first.
  SmallVector<Loop> rowLoops;
  unsigned currentSweep = 0;
  /// Loops of a known length are unrolled while they give no more copies of
  /// their bodies than this.
  int64_t maxCopies = 0;

private:
  void emitReadyNodes(uint64_t dims, unsigned sweepsDone);
  SmallVector<NodeId> getReductions() const;
  bool emitUnrolled(unsigned dim, const Range &range,
                    function_ref<void()> body);
};

} // namespace mlir::mgb

#endif // MGB_CODEGEN_KERNELEMITTER_H
