//===- ThreadBlock.cpp - What the threads of a block do together ----------===//

#include "ThreadBlock.h"

#include "Mgb/Codegen/Branches.h"
#include "Mgb/Codegen/Storage.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mgb;

ThreadBlock::ThreadBlock(const LaunchPlan &plan, ImplicitLocOpBuilder &builder,
                         DeviceIndex &index)
    : plan(plan), builder(builder), index(index),
      warp(plan.device.getWarpSize()),
      thread(index.fromIndex(gpu::ThreadIdOp::create(
          builder, builder.getIndexType(), gpu::Dimension::x,
          builder.getIndexAttr(plan.getMaxThreads())))) {}

void ThreadBlock::synchronize() { gpu::BarrierOp::create(builder); }

SmallVector<Value> ThreadBlock::takeShared(TypeRange types, int64_t length) {
  if (std::exchange(isSharedInUse, true))
    synchronize();
  auto space =
      builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  auto getType = [&](int64_t extent, Type element) {
    return cast<MemRefType>(
        getStorageType(MemRefType::get(extent, element, AffineMap(), space)));
  };
  Value memory = gpu::DynamicSharedMemoryOp::create(
      builder, getType(ShapedType::kDynamic, builder.getI8Type()));
  int64_t bytes = 0;
  SmallVector<Value> arrays;
  for (Type element : types) {
    MemRefType type = getType(length, element);
    arrays.push_back(memref::ViewOp::create(
        builder, type, memory, arith::ConstantIndexOp::create(builder, bytes),
        ValueRange()));
    bytes += static_cast<int64_t>(
        llvm::alignTo(length * type.getElementTypeBitWidth() / 8, 8));
  }
  sharedBytes = std::max(sharedBytes, bytes);
  return arrays;
}

//===----------------------------------------------------------------------===//
// Within a warp
//===----------------------------------------------------------------------===//

/// The `value` of the lane whose number differs from ours by the bit
/// `distance`. Devices move 32 bits at a time.
Value ThreadBlock::shuffle(Value value, unsigned distance) {
  Type type = value.getType();
  Type i32 = builder.getI32Type();
  Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
  if (type != bits)
    return arith::BitcastOp::create(
        builder, type,
        shuffle(arith::BitcastOp::create(builder, bits, value), distance));
  if (type == i32)
    return gpu::ShuffleOp::create(builder, value, int32_t(distance),
                                  int32_t(warp), gpu::ShuffleMode::XOR)
        .getShuffleResult();
  if (!type.isInteger(64))
    return arith::TruncIOp::create(
        builder, type,
        shuffle(arith::ExtUIOp::create(builder, i32, value), distance));

  auto shuffleLow = [&](Value whole) -> Value {
    return arith::ExtUIOp::create(
        builder, type,
        shuffle(arith::TruncIOp::create(builder, i32, whole), distance));
  };
  Value half = arith::ConstantIntOp::create(builder, type, 32);
  Value high = shuffleLow(arith::ShRUIOp::create(builder, value, half));
  high = arith::ShLIOp::create(builder, high, half);
  return arith::OrIOp::create(builder, high, shuffleLow(value));
}

/// One step of a butterfly. A step that the geometry may not need still
/// shuffles, which is cheaper than a branch.
void ThreadBlock::mergeWithLane(Accumulators &accumulators, unsigned distance,
                                Value isActive, bool isLopsided) {
  if (matchPattern(isActive, m_Zero()))
    return;
  auto select = [&](Value condition, ValueRange lhs, ValueRange rhs) {
    SmallVector<Value> chosen;
    for (auto [x, y] : llvm::zip_equal(lhs, rhs))
      chosen.push_back(builder.createOrFold<arith::SelectOp>(condition, x, y));
    return chosen;
  };
  MutableArrayRef<Value> state = accumulators.getPartials();
  SmallVector<Value> ours(state);
  SmallVector<Value> theirs = llvm::map_to_vector(
      ours, [&](Value value) { return shuffle(value, distance); });
  if (isLopsided) {
    Value isLow = index.isZero(index.bitAnd(thread, distance));
    llvm::copy(select(isLow, ours, theirs), state.begin());
    theirs = select(isLow, theirs, ours);
  }
  accumulators.merge(theirs);
  llvm::copy(select(isActive, ArrayRef<Value>(state), ours), state.begin());
}

//===----------------------------------------------------------------------===//
// Between warps
//===----------------------------------------------------------------------===//

/// Puts every thread's partials where the others can read them.
SmallVector<Value> ThreadBlock::share(MutableArrayRef<Accumulators> lanes) {
  SmallVector<Value> values;
  for (Accumulators &lane : lanes)
    llvm::append_range(values, lane.getPartials());
  SmallVector<Value> arrays =
      takeShared(ValueRange(values).getTypes(), plan.getMaxThreads());
  for (auto [value, array] : llvm::zip_equal(values, arrays))
    memref::StoreOp::create(builder, toMemory(builder, value), array,
                            index.toIndex(thread));
  synchronize();
  return arrays;
}

SmallVector<Value> ThreadBlock::read(ValueRange arrays, ValueRange like,
                                     Value slot) {
  SmallVector<Value> values;
  for (auto [array, type] : llvm::zip_equal(arrays, like.getTypes()))
    values.push_back(fromMemory(
        builder, memref::LoadOp::create(builder, array, index.toIndex(slot)),
        type));
  return values;
}

/// The team is neighbouring threads. After each warp has merged, its lanes take
/// the results of the team's warps and merge again.
void ThreadBlock::mergeAlongRow(Accumulators &accumulators, bool isLopsided) {
  auto mergeLanes = [&](Value count, unsigned maxCount) {
    for (unsigned distance = 1; distance < maxCount; distance *= 2)
      mergeWithLane(accumulators, distance, index.less(distance, count),
                    isLopsided);
  };
  Value team = plan.x.threads;
  unsigned maxTeam =
      getConstantIntValue(team).value_or(plan.schedule.getTeam());
  mergeLanes(team, std::min(maxTeam, warp));
  if (maxTeam <= warp)
    return;

  SmallVector<Value> arrays = share(accumulators);
  Value numWarps = plan.host.ceilDiv(team, plan.host.constant(warp));
  Value mask = index.sub(numWarps, 1);
  Value first = index.sub(thread, index.bitAnd(thread, index.mul(mask, warp)));
  Value slot = index.mulAdd(index.bitAnd(thread, mask), warp, first);
  MutableArrayRef<Value> state = accumulators.getPartials();
  llvm::copy(read(arrays, ArrayRef<Value>(state), slot), state.begin());
  mergeLanes(numWarps, maxTeam / warp);
}

/// The team is spread over all warps. After each has merged, every thread goes
/// through the results of all.
void ThreadBlock::mergeAcrossRows(MutableArrayRef<Accumulators> lanes,
                                  bool isLopsided) {
  unsigned threads = plan.schedule.getThreads();
  Value width = plan.x.threads;
  for (unsigned distance = threads / plan.schedule.getTeam(); distance < warp;
       distance *= 2) {
    for (Accumulators &lane : lanes)
      mergeWithLane(lane, distance, index.less(width, distance + 1),
                    isLopsided);
  }
  Value stride = plan.host.max(width, plan.host.constant(warp));
  if (isConstantIntValue(stride, threads) || threads == warp)
    return;

  SmallVector<Value> arrays = share(lanes);
  SmallVector<Value> state;
  for (Accumulators &lane : lanes)
    llvm::append_range(state, lane.getPartials());
  size_t count = lanes.front().getPartials().size();
  auto setState = [&](ValueRange values) {
    for (auto [number, lane] : llvm::enumerate(lanes))
      llvm::copy(values.slice(number * count, count),
                 lane.getPartials().begin());
  };

  Value first = index.bitAnd(thread, index.sub(stride, 1));
  SmallVector<Value> initial = read(arrays, state, first);
  Value step = index.get(stride);
  auto loop =
      scf::ForOp::create(builder, step, index.get(threads), step, initial);
  builder.setInsertionPointToStart(loop.getBody());
  setState(loop.getRegionIterArgs());
  SmallVector<Value> next =
      read(arrays, state, index.add(first, loop.getInductionVar()));
  state.clear();
  for (auto [number, lane] : llvm::enumerate(lanes)) {
    lane.merge(ValueRange(next).slice(number * count, count));
    llvm::append_range(state, lane.getPartials());
  }
  scf::YieldOp::create(builder, state);
  builder.setInsertionPointAfter(loop);
  setState(loop.getResults());
}

void ThreadBlock::mergeTeam(MutableArrayRef<Accumulators> lanes,
                            bool isLopsided) {
  for (Accumulators &lane : lanes)
    lane.takePartials();
  if (plan.schedule.getTeam() == 1)
    return;
  if (plan.unrollsX())
    mergeAlongRow(lanes.front(), isLopsided);
  else
    mergeAcrossRows(lanes, isLopsided);
}

//===----------------------------------------------------------------------===//
// Between blocks
//===----------------------------------------------------------------------===//

void ThreadBlock::synchronizeGrid(Value counter, int64_t round) {
  Type i32 = builder.getI32Type();
  auto addToCounter = [&](int64_t amount) -> Value {
    Value zero = arith::ConstantIndexOp::create(builder, 0);
    return memref::AtomicRMWOp::create(
        builder, arith::AtomicRMWKind::addi,
        arith::ConstantIntOp::create(builder, i32, amount), counter, zero);
  };
  synchronize();
  emitIf(builder, index.isZero(thread), [&] {
    Value blocks = arith::IndexCastOp::create(
        builder, i32, gpu::GridDimOp::create(builder, gpu::Dimension::x));
    Value goal = arith::MulIOp::create(
        builder, blocks, arith::ConstantIntOp::create(builder, i32, round));
    addToCounter(1);
    auto wait = scf::WhileOp::create(builder, TypeRange(), ValueRange());
    builder.createBlock(&wait.getBefore());
    Value isEarly = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                          addToCounter(0), goal);
    scf::ConditionOp::create(builder, isEarly, ValueRange());
    builder.createBlock(&wait.getAfter());
    scf::YieldOp::create(builder);
  });
  synchronize();
}
