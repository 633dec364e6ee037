//===- Accumulators.h - The running state of reductions ---------*- C++ -*-===//

#ifndef MGB_CODEGEN_ACCUMULATORS_H
#define MGB_CODEGEN_ACCUMULATORS_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// The state of reductions that share a loop, as scalars or vectors.
///
/// A float sum is kept in two parts. Elements go into a partial sum, and after
/// each short block that moves into a total, leaving behind exactly what the
/// total could not take. So the error does not grow with the length.
class Accumulators {
public:
  /// The most elements that a partial sum should take between `endBlock`s.
  static constexpr int64_t kBlockLength = 32;

  /// By default, the state is scalar and has the types of the results.
  struct Form {
    /// 0 for scalars.
    unsigned lanes = 0;
    /// Whether a lane may get more than `kBlockLength` elements.
    bool isLong = false;
    /// LLVM takes a loop's vector of i1 apart at each step.
    bool keepsBoolsAsBytes = false;
    unsigned positionBits = 64;
  };

  Accumulators(ImplicitLocOpBuilder &builder, ArrayRef<ReduceOp> reductions,
               Form form);

  /// What every loop must carry.
  MutableArrayRef<Value> getPartials() {
    return MutableArrayRef(state).take_front(numPartials);
  }
  /// What a loop that calls `endBlock` must carry.
  MutableArrayRef<Value> getState() { return state; }

  bool needsBlocks() const { return state.size() > numPartials; }
  bool needsPosition() const { return numPartials > reductions.size(); }

  /// Takes in one element for each reduction, at the i64 `position` in the row.
  /// If there is a `mask`, only the lanes that it sets count. `isInOrder`
  /// promises that each lane's positions only grow.
  void add(ValueRange elements, Value position, Value mask,
           bool isInOrder = false);

  /// Ends the last block, and gives all that has been taken in as partials.
  SmallVector<Value> takePartials();
  /// Takes in what `takePartials` gave for another part of the row.
  void merge(ValueRange partials);

  void endBlock();

  /// Combines the lanes, leaving scalars.
  void foldLanes();

  /// The results, given the i64 `count` of elements in the row.
  SmallVector<Value> finish(Value count);

private:
  struct Reduction {
    ReduceOp op;
    /// The mgb-level type that it computes in.
    Type type;
    /// Where in `state` its values are: one, and then a position if it has one.
    unsigned partial;
    std::optional<unsigned> total;
  };

  MutableArrayRef<Value> getPartial(const Reduction &reduction);
  SmallVector<Value, 2> combine(const Reduction &reduction, ValueRange lhs,
                                ValueRange rhs, bool isInOrder = false);
  void addTotalsToPartials();

  ImplicitLocOpBuilder &builder;
  SmallVector<Reduction> reductions;
  SmallVector<Value> state;
  Type positionType;
  size_t numPartials = 0;
};

} // namespace mlir::mgb

#endif // MGB_CODEGEN_ACCUMULATORS_H
