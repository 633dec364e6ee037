//===- VectorEmitter.h - A kernel in vector code ----------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTOREMITTER_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTOREMITTER_H

#include "Mgb/Codegen/KernelEmitter.h"
#include "Partition.h"
#include "VectorAccess.h"

namespace mlir::mgb {

/// What all vector kernels share: the vector loop, and the accesses within it.
class VectorEmitter : public KernelEmitter {
protected:
  VectorEmitter(const LoopPlan &plan, ImplicitLocOpBuilder &builder,
                ValueRange operands);

  /// Sets `item`, and the dimensions of the item loops.
  void enterItem(Value number);
  /// A range of the vector loop's tiles.
  Loop getTiles(Value first, Value end);

  /// Runs `body` over `loop`, which begins at a whole step, in steps of `width`
  /// and then a tail.
  void emitVectorLoop(const Loop &loop, unsigned width,
                      Accumulators *accumulators, function_ref<void()> body);
  /// The same in single masked vectors, with one copy of `body`.
  void emitTail(const Loop &loop, MutableArrayRef<Value> carried,
                function_ref<void()> body);

  /// The elements of `buffer` at `address`, in the lanes of the current step.
  VectorAccess locate(Value buffer, const Polynomial &address, Value mask);
  /// Where a load or a store falls, unless a kernel has put it elsewhere.
  virtual std::pair<Value, Polynomial> getPlace(const KernelNode &node) {
    return {buffers[node.buffer], graph.getAddress(node)};
  }
  /// An i1 that asks for `store` to go past the caches, or null.
  Value wantsStreams(const KernelNode &store) const;

  /// In an innermost loop, fetches as much as a step reads, but further on.
  void prefetch();

  /// The value of `expr` in lane 0.
  Value emitScalar(AffineExpr expr) {
    return index.expand(expr, dims, symbols);
  }
  Value emitScalar(const Polynomial &expr) {
    return emitScalar(expr.toExpr(builder.getContext()));
  }
  /// `value` for use in the bounds of loops.
  AffineExpr getExpr(Value value);
  unsigned getVectorDim() const { return plan.vectorLoop.back(); }
  bool isVector(uint64_t dims) const {
    return step.lanes != 0 && (dims >> getVectorDim() & 1);
  }
  std::pair<unsigned, bool> getAccumulatorLanes() final;

  /// One step of the vector loop.
  struct Step {
    /// 0 outside the vector loop.
    unsigned lanes = 0;
    Value mask;
    /// Whether each of `cuts` is the same in all the lanes.
    bool isUniform = false;
  };

  /// An item's part of the vector loop and of the cross loop.
  struct Item {
    Loop tile;
    Loop block;
  };

  const LoopPlan &plan;
  IndexBuilder index;
  Partition work;
  /// Each memref operand with rank 1, indexed by address.
  SmallVector<Value> buffers;
  Item item = {};
  Step step;

private:
  Operation *createLoop(const Range &range, ValueRange carried) final;
  void createYield(ValueRange carried) final;
  Value emitIndex(AffineExpr expr) final;
  Value emitGuardIndex(AffineExpr guard) final;
  unsigned getNodeLanes(const KernelNode &node) final {
    return isVector(node.dims) ? step.lanes : 0;
  }
  Value getLaneMask() final { return step.mask; }
  Value emitLoad(const KernelNode &node) final;
  void emitStore(const KernelNode &node, Value value) final;
  void emitInnerLoop(const Loop &loop, Accumulators &accumulators) final;

  Value flatten(unsigned operand);
  void prefetchAhead(const KernelNode &node);
  void prefetchNextPanel(const KernelNode &node);
  void allowNeighbours(const KernelNode &node, VectorAccess &access) const;
  void findCuts();
  bool areCutsAligned(unsigned width) const;
  Value emitIsUniform(const Loop &loop, unsigned width);
  bool canAlignRuns() const;
  Value emitIsStreamed();
  const KernelNode *findStoreToAlign(unsigned dim) const;
  Value emitHead(const Loop &loop, const KernelNode &store);
  void emitAlignedLoop(const Loop &loop, unsigned width,
                       const KernelNode &store, function_ref<void()> fullStep,
                       function_ref<void()> body);

  /// Whether the vector loop's length is known to be a multiple of `width`.
  bool isMultipleOf(unsigned width) const {
    return length && *length % width == 0;
  }

  std::optional<int64_t> length = getConstant(graph.getSize(plan.vectorLoop));
  /// The guards that change sign once along the vector loop.
  AffineExprs cuts;
  Value isStreamed;
  /// The full steps of the vector loop lie whole vectors from here.
  AffineExpr firstStep = getZero();
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTOREMITTER_H
