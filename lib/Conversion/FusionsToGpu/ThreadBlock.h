//===- ThreadBlock.h - What the threads of a block do together --*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOGPU_THREADBLOCK_H
#define MGB_LIB_CONVERSION_FUSIONSTOGPU_THREADBLOCK_H

#include "DeviceIndex.h"
#include "LaunchPlan.h"
#include "Mgb/Codegen/Accumulators.h"

namespace mlir::mgb {

/// Emits exchanges between threads. All threads of the block must reach each.
class ThreadBlock {
public:
  ThreadBlock(const LaunchPlan &plan, ImplicitLocOpBuilder &builder,
              DeviceIndex &index);

  /// This thread's number in the block.
  Value getThread() const { return thread; }
  void synchronize();

  /// Takes all of shared memory anew, as arrays of `length` for each of
  /// `types`. Waits for any thread that may still be reading the last.
  SmallVector<Value> takeShared(TypeRange types, int64_t length);
  /// Says that what follows may run more than once.
  void enterLoop() { isSharedInUse = true; }
  int64_t getSharedBytes() const { return sharedBytes; }

  /// Leaves each thread with what its whole team has accumulated, combined in
  /// a fixed order. If `isLopsided`, swapping operands may change a bit.
  void mergeTeam(MutableArrayRef<Accumulators> lanes, bool isLopsided);

  /// Waits for all blocks, for the `round`th time. `counter` starts as 0.
  void synchronizeGrid(Value counter, int64_t round);

private:
  Value shuffle(Value value, unsigned distance);
  void mergeWithLane(Accumulators &accumulators, unsigned distance,
                     Value isActive, bool isLopsided);
  SmallVector<Value> share(MutableArrayRef<Accumulators> lanes);
  SmallVector<Value> read(ValueRange arrays, ValueRange like, Value slot);
  void mergeAlongRow(Accumulators &accumulators, bool isLopsided);
  void mergeAcrossRows(MutableArrayRef<Accumulators> lanes, bool isLopsided);

  const LaunchPlan &plan;
  ImplicitLocOpBuilder &builder;
  DeviceIndex &index;
  unsigned warp;
  Value thread;
  int64_t sharedBytes = 0;
  bool isSharedInUse = false;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOGPU_THREADBLOCK_H
