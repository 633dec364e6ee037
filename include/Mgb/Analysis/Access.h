//===- Access.h - Which element an iteration reads --------------*- C++ -*-===//

#ifndef MGB_ANALYSIS_ACCESS_H
#define MGB_ANALYSIS_ACCESS_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// A loop up to this long can run inside the vector loop, as over a pixel's
/// channels, and what does not vary with it is then computed once.
inline constexpr int64_t kMaxChannels = 16;

/// The element of an array that a point of an iteration space stands for. All
/// expressions are canonical, so equal accesses compare equal.
struct Access {
  AffineExprs index;
  /// The element exists only where all of these are non-negative.
  AffineExprs guards;

  /// Applies `function` to each expression.
  Access map(function_ref<AffineExpr(AffineExpr)> function) const;

  /// The dimensions that it depends on, as a bit mask.
  uint64_t getDims() const;

  bool hasDivision() const;
  bool hasSymbols() const;

  /// The number of nodes in its expressions.
  size_t getSize() const;

  bool operator==(const Access &) const = default;
};

/// The dimensions that `expr` depends on, as a bit mask.
uint64_t getDimMask(AffineExpr expr);

/// The bit mask of `dims`.
uint64_t getDimMask(ArrayRef<unsigned> dims);

/// What `op` reads of `operand` to give its result at `access`. If the op
/// reduces, `rowIndex` is the position along its loop axes. A gather's indices
/// are taken to be 0.
Access getOperandAccess(Operator op, unsigned operand, const Access &access,
                        ArrayRef<AffineExpr> rowIndex, SymbolicShapes &shapes);

/// Whether `operand` is the array that a gather reads.
inline bool isGatheredOperand(Operation *op, unsigned operand) {
  return operand == 0 && isa<GatherOp>(op);
}

/// "'mgb.Gather' at a.mlir:4:8 requires indices from -5 to 4"
std::string describeIndexCheck(OpOperand &indices, StringRef place);

/// `op` if it is a reduction that needs a loop, else null.
ReduceOp getRowReduction(Operation *op);

/// The mode that combines two partial results of a reduction.
Mode getCombiner(ReduceMode mode);

/// Roughly the vector instructions that `op` takes for one element.
unsigned getElementCost(Operation *op);

/// A guess at the value of `expr`, taking every symbol to be large.
double estimate(const Polynomial &expr);

} // namespace mlir::mgb

template <>
struct llvm::DenseMapInfo<mlir::mgb::Access> {
  using Access = mlir::mgb::Access;
  using ExprInfo = DenseMapInfo<mlir::AffineExpr>;

  static Access getEmptyKey() { return {{ExprInfo::getEmptyKey()}, {}}; }
  static Access getTombstoneKey() {
    return {{ExprInfo::getTombstoneKey()}, {}};
  }
  static unsigned getHashValue(const Access &access) {
    return hash_combine(hash_combine_range(access.index),
                        hash_combine_range(access.guards));
  }
  static bool isEqual(const Access &lhs, const Access &rhs) {
    return lhs == rhs;
  }
};

#endif // MGB_ANALYSIS_ACCESS_H
