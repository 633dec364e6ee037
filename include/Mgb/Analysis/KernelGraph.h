//===- KernelGraph.h - A fusion, element by element -------------*- C++ -*-===//
//
// What one point of a fusion's iteration space computes, with views resolved
// into the indices of loads. Schedules and all lowerings start from this.
//
// The dimensions outside a row are parallel. For each of their points, the row
// is traversed in one or more sweeps: a reduction is known after its sweep, and
// what uses it comes in a later one.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_ANALYSIS_KERNELGRAPH_H
#define MGB_ANALYSIS_KERNELGRAPH_H

#include "Mgb/Analysis/Access.h"

namespace mlir::mgb {

using NodeId = unsigned;

/// A vector of elements up to this far apart is loaded whole and shuffled.
inline constexpr int64_t kMaxShuffledStride = 8;

/// Panels of up to this many dense channels are shuffled in one piece, and
/// others in squares with a side of at most `kMaxTransposedSide`.
inline constexpr int64_t kMaxInterleavedChannels = 4;
inline constexpr int64_t kMaxTransposedSide = 16;

/// The most stack that a kernel may take for each of its uses: staged rows,
/// panels, and the partial results of split rows.
inline constexpr int64_t kMaxStackBytes = 256 << 10;

inline constexpr unsigned kCacheLineBytes = 64;

/// One value of the body at one access.
struct KernelNode {
  enum Kind : uint8_t {
    /// Reads the fusion's operand `buffer` at `access`. Under a gather, its
    /// operands are lookups, for which the dimensions after the graph's stand.
    Load,
    /// Writes `operands[0]` to the fusion's operand `buffer` at `access`.
    Store,
    /// The fusion's scalar operand `buffer`.
    Argument,
    /// An element of an empty array, which no result depends on.
    Absent,
    /// Applies `op` to `operands`; `mgb.Apply` only where `access.guards` hold.
    Compute,
    /// `operands[1]` where `access.guards` hold, else `operands[0]`.
    Choose,
    /// The one coordinate of `access`, which may use lookups as a load's does.
    Position,
    /// The index `operands[0]` as an i64 below the one entry of `access.index`.
    /// Where the guards hold, one out of range is the fusion's fault `buffer`.
    Lookup,
    /// Combines `operands[0]` over a row, as `op` says.
    Reduce,
  };

  Kind kind;
  /// With its signedness.
  Type elementType;
  Location loc;
  Operation *op = nullptr;
  unsigned buffer = 0;
  Access access;
  SmallVector<NodeId, 2> operands;
  /// The dimensions that its value varies with, as a bit mask.
  uint64_t dims = 0;
  /// How many sweeps must be complete before it is known.
  unsigned sweepsBefore = 0;
  /// The innermost `Choose` of which one operand alone needs this node.
  std::optional<NodeId> sideOf;
  /// Whether a lookup depends on it.
  bool feedsLookup = false;

  bool accessesMemory() const { return kind == Load || kind == Store; }
  bool isGathered() const {
    return (kind == Load || kind == Position) && !operands.empty();
  }
  /// The size of an element in memory.
  int64_t getBytes() const {
    return llvm::divideCeil(elementType.getIntOrFloatBitWidth(), 8);
  }
};

/// What a symbol in a kernel's expressions stands for.
struct KernelSymbol {
  enum Kind : uint8_t { Index, Extent, Stride, Offset };

  Kind kind;
  /// One of the fusion's operands.
  unsigned operand;
  unsigned axis = 0;
};

class KernelGraph {
public:
  static constexpr unsigned kMaxSweeps = 64;

  /// Reports an error if the body does not fit the fusion's iteration space.
  /// Without `splitsDims`, the dimensions are just the fusion's.
  static FailureOr<KernelGraph> build(FusionOp fusion, bool splitsDims = true);

  FusionOp getFusion() const { return fusion; }

  /// Each node comes after its operands.
  ArrayRef<KernelNode> getNodes() const { return nodes; }
  ArrayRef<KernelSymbol> getSymbols() const { return symbols; }

  /// The extent of each dimension. These are the fusion's dimensions, and then
  /// those split off from them to spare a reshape its divisions.
  ArrayRef<AffineExpr> getExtents() const { return extents; }
  /// The dimensions within a row, and those outside, each outermost first.
  ArrayRef<unsigned> getRowDims() const { return rowDims; }
  ArrayRef<unsigned> getParallelDims() const { return parallelDims; }
  bool variesWithinRow(const KernelNode &node) const {
    return (node.dims & getDimMask(rowDims)) != 0;
  }

  /// The number of points in `dims`.
  AffineExpr getSize(ArrayRef<unsigned> dims) const;
  AffineExpr getNumPoints() const {
    return multiply(extents, fusion->getContext());
  }
  /// The row-major position among `dims`.
  AffineExpr getPosition(ArrayRef<unsigned> dims) const;

  /// The reductions and stores that each sweep performs.
  ArrayRef<SmallVector<NodeId>> getSweeps() const { return sweeps; }

  /// The nodes that staging `op` keeps: a row for each place where it is read.
  SmallVector<NodeId> getStagedNodes(Operation *op) const;
  /// The bytes that keeping one element of each of `ids` takes.
  int64_t getStagedBytes(ArrayRef<NodeId> ids) const;

  /// The width of a signed integer that holds any position in a row.
  unsigned getPositionBits() const;

  /// The values of a whole row that follow a reduction, and that a later sweep
  /// needs or may need. Threads that share a row pass these through memory.
  SmallVector<NodeId> getRowValues() const;
  /// A bound on the bytes of those values and of a sweep's accumulators.
  int64_t getSplitBytes() const;
  /// How many times those fit on the stack: a power of 2, or else 0.
  int64_t getNumSplitSlots() const;

  /// Where a load or store falls, in elements from its buffer's base.
  Polynomial getAddress(const KernelNode &node) const;
  /// How far that moves for each step of `dim`, unless that varies.
  std::optional<Polynomial> getStride(const KernelNode &node,
                                      unsigned dim) const;
  /// The same, if it is a constant.
  std::optional<int64_t> getStep(const KernelNode &node, unsigned dim) const;
  /// The extent of each dimension that the node's access may use.
  AffineExprs getAccessExtents(const KernelNode &node) const;
  /// The loads and stores that are contiguous along `crossLoop` but not along
  /// `dim`, and that vary with no other loop of a row. A kernel with vectors
  /// along `dim` can transpose a panel for each.
  SmallVector<NodeId> getCrosswiseNodes(unsigned dim,
                                        ArrayRef<unsigned> crossLoop) const;
  ArrayRef<AffineExpr> getOperandExtents(unsigned operand) const {
    return operandExtents[operand];
  }
  /// The offset of a shaped operand, then its strides.
  ArrayRef<AffineExpr> getLayout(unsigned operand) const {
    return layouts[operand];
  }

  /// Whether one loop can run over `outer` and `inner` together, with `inner`
  /// counting on past its extent and `outer` taken as 0.
  bool canMerge(unsigned outer, unsigned inner) const;

  /// The store to the fusion's output with that number.
  const KernelNode &getStore(unsigned output) const {
    return getNodes().take_back(getFusion().getOutputs().size())[output];
  }

  /// Whether an input and an output may be the very same elements: true if each
  /// element is read only by the point that writes it.
  bool mayUpdateInPlace(unsigned input, unsigned output) const;

private:
  friend class KernelGraphBuilder;

  void findSides();

  FusionOp fusion;
  SmallVector<KernelNode, 0> nodes;
  SmallVector<KernelSymbol> symbols;
  AffineExprs extents;
  SmallVector<unsigned> rowDims;
  SmallVector<unsigned> parallelDims;
  SmallVector<SmallVector<NodeId>> sweeps;
  SmallVector<AffineExprs> operandExtents;
  SmallVector<AffineExprs> layouts;
};

} // namespace mlir::mgb

#endif // MGB_ANALYSIS_KERNELGRAPH_H
