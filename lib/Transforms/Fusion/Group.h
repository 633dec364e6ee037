//===- Group.h - A fusion while it is being formed --------------*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_FUSION_GROUP_H
#define MGB_LIB_TRANSFORMS_FUSION_GROUP_H

#include "../Fusions.h"
#include "Mgb/Analysis/Access.h"
#include "Mgb/Transforms/FusionLimits.h"

namespace mlir::mgb {

/// Why something cannot join a group, in a user's words; nothing if it can.
using Refusal = std::optional<StringRef>;

/// The operators of one kernel, and the iteration space that they share. A
/// group grows from its outputs towards its inputs.
struct Group {
  struct Output {
    Value value;
    AffineExprs index;
  };

  /// What admitting an operator involves.
  struct Candidate {
    Operator op;
    /// How the group reads its result.
    ArrayRef<Access> accesses;
    /// Whether its result derives from a reduction, with no broadcast since.
    bool followsReduction;
    /// Whether computing an element costs no more than loading it would.
    bool isAsCheapAsLoad;
    /// The position of its first user outside the group, if it has one.
    std::optional<size_t> firstOtherUse;
  };

  /// Starts a group that computes all of `root`, at its `position`.
  Group(Operator root, size_t position, size_t firstUse, FusionLimits limits,
        SymbolicShapes &shapes);

  /// Adds the candidate, or leaves the group as it is.
  Refusal admit(const Candidate &candidate, SymbolicShapes &shapes);

  /// Takes in all of `other`, or changes nothing. The groups line up where they
  /// read one value, at `access` here and at `otherAccess` there. On success,
  /// `otherDims` is each dimension of `other` in terms of this group's.
  Refusal absorb(Group &other, const Access &access, const Access &otherAccess,
                 bool followsReduction, AffineExprs &otherDims);

  /// The point within a row.
  AffineExprs getRowIndex(MLIRContext *context) const;

  AffineExprs extents;
  SmallVector<unsigned> rowDims;
  SmallVector<Operation *> members;
  SmallVector<Output> outputs;
  /// Where in the block the kernel runs: at its last operator.
  size_t position;
  /// The kernel cannot move down past this position, which uses an output.
  size_t firstUse;

private:
  uint64_t getAllDims() const { return (uint64_t{1} << extents.size()) - 1; }
  double estimatePoints(uint64_t dims) const;
  bool lacksOnlyChannels(uint64_t dims) const;
  double estimateWaste(const Candidate &candidate,
                       SymbolicShapes &shapes) const;
  bool canSpan(uint64_t dims, bool followsReduction) const;
  void span(uint64_t dims);
  const Access *findWholeAccess(const Candidate &candidate,
                                SymbolicShapes &shapes) const;
  Refusal placeReduction(ReduceOp reduce, ArrayRef<Access> accesses,
                         SymbolicShapes &shapes);
  void matchRows(const Group &other, AffineExprs &otherDims,
                 uint64_t &dims) const;
  Refusal checkLimits(size_t numInputs, bool addsReduction) const;

  using Values = llvm::SmallDenseSet<Value, 4>;
  static Values getInputs(Operator op);

  FusionLimits limits;
  /// The arrays and scalars that members read and do not compute.
  Values inputs;
  /// Operators, counted once for each access.
  size_t size = 1;
  /// The instructions of the members that take more than one.
  size_t formulaCost = 0;
  size_t numReductions = 0;
  /// Instructions for each point that go into computing values again.
  double waste = 0;
};

/// Replaces the operators in `groups`, which are in order of position, by
/// fusions. `ops` are the ops of their block, by position.
void outlineGroups(ArrayRef<Group *> groups, ArrayRef<Operation *> ops,
                   SymbolicShapes &shapes);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_FUSION_GROUP_H
