//===- NodeEmitter.h - The element emitter ----------------------*- C++ -*-===//

#ifndef MGB_CODEGEN_NODEEMITTER_H
#define MGB_CODEGEN_NODEEMITTER_H

#include "Mgb/Analysis/KernelGraph.h"

namespace mlir::mgb {

/// Emits a kernel graph's nodes, each once in a scope. A lowering derives from
/// this to say what an index and an access to an array are.
///
/// A value is a vector if any value that it comes from is one.
class NodeEmitter {
public:
  virtual ~NodeEmitter() = default;

protected:
  /// `operands` are the fusion's, with scalars and memrefs as storage types.
  NodeEmitter(const KernelGraph &graph, ImplicitLocOpBuilder &builder,
              ValueRange operands);

  /// Gives an `index`, or a vector of them.
  virtual Value emitIndex(AffineExpr expr) = 0;
  /// The same for a guard, of which only the sign matters.
  virtual Value emitGuardIndex(AffineExpr guard) { return emitIndex(guard); }
  /// The i64 `lookup` as what `dims` holds.
  virtual Value emitCoordinate(Value lookup);
  /// The lanes of the value of `node` here, or 0 for a scalar.
  virtual unsigned getNodeLanes(const KernelNode &) { return 0; }
  /// Which lanes of a vector are elements; null if all are.
  virtual Value getLaneMask() { return {}; }
  /// These take and give signless elements. In a memref, a bool is a byte.
  virtual Value emitLoad(const KernelNode &node) = 0;
  virtual void emitStore(const KernelNode &node, Value value) = 0;

  /// Lets a lowering keep values between sweeps: `recall` gives one that was
  /// kept, or null, and `onEmitted` sees each that is computed.
  virtual Value recall(NodeId) { return {}; }
  virtual void onEmitted(NodeId, Value) {}

  /// Emits `roots`, and whatever they need that has no value yet.
  void emitNodes(ArrayRef<NodeId> roots);
  /// Forgets the nodes that `body` emits, once it returns.
  void emitScope(function_ref<void()> body);
  void define(NodeId id, Value value);
  Value getValue(NodeId id) const { return values[id]; }

  /// `expr` as an i64, or a vector of them.
  Value emitCount(AffineExpr expr);
  /// Whether all of `guards` hold; null if that is known.
  Value emitGuards(ArrayRef<AffineExpr> guards);
  AffineExpr getZero() { return builder.getAffineConstantExpr(0); }

  /// 0 for a scalar.
  static unsigned getLanes(Value value);
  /// A vector of `lanes`, made where the scalar `value` is defined.
  Value broadcast(Value value, unsigned lanes);
  /// Broadcasts the scalars among `values` if any is a vector.
  void unifyLanes(MutableArrayRef<Value> values);

  const KernelGraph &graph;
  ImplicitLocOpBuilder &builder;
  SmallVector<Value> operands;
  SmallVector<Value> dims;
  SmallVector<Value> symbols;
  /// Whether a choice on scalar guards runs only one side, in an `scf.if`.
  bool branchesOnGuards = false;
  /// While a gathered node is emitted, its lookups, which then end `dims`.
  ArrayRef<Value> lookups;

private:
  Value emitChoice(const KernelNode &node);
  Value emitNode(const KernelNode &node);
  Value emitCompute(const KernelNode &node, ValueRange inputs);
  Value emitApply(const KernelNode &node, SmallVector<Value> inputs);
  Value emitElement(const KernelNode &node, ValueRange inputs);
  Value emitLookup(const KernelNode &node, Value index);
  void emitFault(const KernelNode &node, Value index, Value isOutside);
  Value restrictToElements(Value mask, unsigned lanes);
  bool isInMemory(const KernelNode &node) const;

  /// Each node's value in the current scope, or null.
  SmallVector<Value> values;
  /// The nodes that have values, in the order that they got them.
  SmallVector<NodeId> defined;
  /// What the branches around the current scope have tested.
  AffineExprs knownGuards;
  DenseMap<std::pair<Value, unsigned>, Value> broadcasts;
};

} // namespace mlir::mgb

#endif // MGB_CODEGEN_NODEEMITTER_H
