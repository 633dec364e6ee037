//===- TileEmitter.h - A thread's elements of one tile ----------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOGPU_TILEEMITTER_H
#define MGB_LIB_CONVERSION_FUSIONSTOGPU_TILEEMITTER_H

#include "Mgb/Codegen/KernelEmitter.h"
#include "ThreadBlock.h"

namespace mlir::mgb {

/// Emits scalar code for each of a thread's elements in turn, and keeps every
/// value: so a row that takes one step is read, and worked on, only once.
///
/// An element beyond the end stands in for the last one. It loads and computes
/// as any other, with no branch, but is neither stored nor accumulated.
class TileEmitter : protected KernelEmitter {
protected:
  /// `buffers` are `operands` with each memref flattened.
  TileEmitter(const LaunchPlan &plan, ImplicitLocOpBuilder &builder,
              ValueRange operands, ValueRange buffers);

  /// Moves to another tile along one of the plan's axes.
  void placeTile(const BlockAxis &axis, Value tile);
  /// This thread's place in the block along one of the plan's axes.
  Value getThreadAlong(const BlockAxis &axis) const {
    return &axis == &plan.x ? threadInBlock.remainder : threadInBlock.quotient;
  }

  /// Runs `body` at each element. It is told which of the thread's rows that
  /// is in: a thread has one for each lane if its lanes lie across rows.
  void forEachElement(function_ref<void(unsigned)> body);
  void forEachRow(function_ref<void(unsigned)> body);
  unsigned getNumRows() const { return plan.across().lanes; }
  /// Whether the current element exists along `axis`; null if it must.
  Value getMask(const BlockAxis &axis);

  /// Runs `body` twice for a flat loop: with wide accesses for when `tile` is
  /// whole, and with single elements for when it is not.
  void branchOnWholeTile(Value tile, function_ref<void()> body);

  /// Starts all of `loads` for all elements, before anything waits for one.
  void preload(ArrayRef<NodeId> loads);
  /// Forgets the values that `body` keeps, once it returns.
  void emitRegion(function_ref<void()> body);
  void onEmitted(NodeId id, Value value) final { kept[getKey(id)] = value; }

  const LaunchPlan &plan;
  DeviceIndex index;
  ThreadBlock block;

private:
  /// Where a piece lies on an axis.
  struct Place {
    /// For each loop, that of the first element.
    SmallVector<Value> coordinates;
    Value exists;
  };
  /// A node, a piece and a lane.
  using Key = std::tuple<NodeId, unsigned, unsigned>;

  /// An access of several lanes that is under way.
  struct Wide {
    Value address;
    Value loaded;
    SmallVector<Value> toStore;
  };

  Operation *createLoop(const Range &range, ValueRange carried) final;
  void createYield(ValueRange carried) final;
  Value emitIndex(AffineExpr expr) final;
  Value emitCoordinate(Value lookup) final {
    return index.fromIndex(KernelEmitter::emitCoordinate(lookup));
  }
  Value emitLoad(const KernelNode &node) final;
  void emitStore(const KernelNode &node, Value value) final;
  Value recall(NodeId id) final { return kept.lookup(getKey(id)); }

  Key getKey(NodeId id) const;
  NodeId getId(const KernelNode &node) const {
    return &node - graph.getNodes().data();
  }
  Place locate(const Axis &axis, Value position, bool isInBounds);
  const Place *getPlace(const BlockAxis &axis) const;
  void setDims(const Axis &axis, const Place &place);
  void visit(unsigned piece, unsigned lane, function_ref<void()> body);
  bool mayBeShort() const { return plan.isPadded && !isInWholeTile; }
  unsigned getWidth(NodeId id) const {
    return mayBeShort() ? 1 : plan.accesses[id].width;
  }
  Value getLaneExtent();
  Value emitAddress(const KernelNode &node);
  Value load(const KernelNode &node, unsigned width);
  Value getStoreMask(const KernelNode &node);
  void fillTile(NodeId id);

  SmallVector<Value> buffers;
  DeviceIndex::Division threadInBlock;
  /// For x and then y: the tile, and each of the thread's pieces in it.
  std::array<Value, 2> tiles;
  std::array<SmallVector<Place, 1>, 2> places;
  unsigned currentPiece = 0;
  unsigned currentLane = 0;
  bool isInWholeTile = false;
  DenseMap<Key, Value> kept;
  DenseMap<NodeId, Wide> wides;
  DenseMap<NodeId, Value> sharedTiles;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOGPU_TILEEMITTER_H
