//===- VectorAccess.cpp - Loads and stores of vectors ---------------------===//

#include "VectorAccess.h"

#include "../IndexBuilder.h"
#include "Mgb/Analysis/KernelGraph.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mgb;

static Value getZeros(ImplicitLocOpBuilder &builder, Type type) {
  return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
}

static int64_t getElementBytes(Value buffer) {
  return getElementTypeOrSelf(buffer).getIntOrFloatBitWidth() / 8;
}

static Value getMaskOrAll(ImplicitLocOpBuilder &builder,
                          const VectorAccess &access) {
  auto type = VectorType::get(access.lanes, builder.getI1Type());
  return access.mask ? access.mask
                     : arith::ConstantOp::create(
                           builder, DenseElementsAttr::get(type, true));
}

Value mgb::shuffle(ImplicitLocOpBuilder &builder, Value first, Value second,
                   int64_t lanes, function_ref<int64_t(int64_t)> source) {
  return builder.createOrFold<vector::ShuffleOp>(
      first, second, llvm::map_to_vector(llvm::seq(lanes), source));
}

Value mgb::emitPrefixMask(ImplicitLocOpBuilder &builder, Value count,
                          unsigned lanes) {
  // `vector.create_mask` would compare in 64 bits, which takes many registers.
  Type number = builder.getIntegerType(lanes <= 16 ? 32 : lanes <= 64 ? 8 : 16);
  auto type = VectorType::get(lanes, number);
  auto steps = llvm::map_to_vector(llvm::seq(lanes), [&](unsigned lane) {
    return APInt(number.getIntOrFloatBitWidth(), lane);
  });
  IndexBuilder index(builder);
  Value bound = builder.createOrFold<arith::IndexCastOp>(
      number, index.min(count, index.constant(lanes)));
  Value numbers =
      arith::ConstantOp::create(builder, DenseElementsAttr::get(type, steps));
  return builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::slt, numbers,
      builder.createOrFold<vector::BroadcastOp>(type, bound));
}

static Value emitPointer(ImplicitLocOpBuilder &builder, Value buffer,
                         Value address) {
  IndexBuilder index(builder);
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(builder, buffer);
  return index.add(base,
                   index.mul(address, index.constant(getElementBytes(buffer))));
}

Value mgb::emitStreamTest(ImplicitLocOpBuilder &builder, Value isWanted,
                          Value buffer, Value address) {
  Value isAligned = IndexBuilder(builder).isMultiple(
      emitPointer(builder, buffer, address), VectorAccess::kStreamBytes);
  return builder.createOrFold<arith::AndIOp>(isAligned, isWanted);
}

Value mgb::emitDistanceToLine(ImplicitLocOpBuilder &builder, Value buffer,
                              Value address) {
  IndexBuilder index(builder);
  Value pointer = emitPointer(builder, buffer, address);
  Value line = index.roundUp(pointer, index.constant(kCacheLineBytes));
  return index.div(index.sub(line, pointer),
                   index.constant(getElementBytes(buffer)));
}

static Value reverse(ImplicitLocOpBuilder &builder, Value value,
                     int64_t lanes) {
  return shuffle(builder, value, value, lanes,
                 [&](int64_t lane) { return lanes - 1 - lane; });
}

/// The same elements as `access`, whose stride is `stride`, in reverse order.
static VectorAccess reverse(ImplicitLocOpBuilder &builder, VectorAccess access,
                            int64_t stride) {
  IndexBuilder index(builder);
  access.stride = -stride;
  access.address =
      index.add(access.address, index.constant(stride * (access.lanes - 1)));
  if (access.mask)
    access.mask = reverse(builder, access.mask, access.lanes);
  return access;
}

/// `value` with `stride - 1` lanes of zeros after each lane.
static Value spread(ImplicitLocOpBuilder &builder, Value value, int64_t lanes,
                    int64_t stride) {
  return shuffle(
      builder, value, getZeros(builder, value.getType()), lanes * stride,
      [&](int64_t lane) { return lane % stride == 0 ? lane / stride : lanes; });
}

/// The dense access that covers the elements of `access`, with the gaps masked.
static VectorAccess cover(ImplicitLocOpBuilder &builder,
                          const VectorAccess &access, int64_t stride) {
  return {access.buffer, static_cast<unsigned>(access.lanes * stride), 1,
          access.address,
          spread(builder, getMaskOrAll(builder, access), access.lanes, stride)};
}

/// Reads the gaps between elements too, but nothing beyond what it may.
static Value loadAndShuffle(ImplicitLocOpBuilder &builder,
                            const VectorAccess &access, int64_t stride) {
  IndexBuilder index(builder);
  int64_t lanes = access.lanes;
  int64_t span = access.before + (lanes - 1) * stride + 1 + access.after;
  Value result;
  for (int64_t next = 0; next < span; next += lanes) {
    int64_t start = std::min(next, span - lanes);
    Value part = VectorAccess{access.buffer, access.lanes, 1,
                              index.add(access.address,
                                        index.constant(start - access.before))}
                     .load(builder);
    result = shuffle(builder, result ? result : part, part, lanes,
                     [&](int64_t lane) -> int64_t {
                       int64_t position = access.before + lane * stride;
                       if (position < next)
                         return lane;
                       return position < start + lanes
                                  ? lanes + position - start
                                  : -1;
                     });
  }
  return result;
}

/// A scalar base, and each lane's distance from it. Small distances are i32,
/// which lets one instruction gather twice the lanes.
static std::pair<Value, Value> getOffsets(ImplicitLocOpBuilder &builder,
                                          const VectorAccess &access) {
  if (!access.stride)
    return {arith::ConstantIndexOp::create(builder, 0), access.address};
  unsigned bits = llvm::isInt<20>(*access.stride) ? 32 : 64;
  auto offsets =
      llvm::map_to_vector(llvm::seq(access.lanes), [&](unsigned lane) {
        return APInt(bits, *access.stride, /*isSigned=*/true) * lane;
      });
  auto type = VectorType::get(access.lanes, builder.getIntegerType(bits));
  return {access.address, arith::ConstantOp::create(
                              builder, DenseElementsAttr::get(type, offsets))};
}

static bool isShuffled(std::optional<int64_t> stride) {
  return stride && *stride != 0 && std::abs(*stride) <= kMaxShuffledStride;
}

Value VectorAccess::load(ImplicitLocOpBuilder &builder) const {
  auto type = VectorType::get(lanes, getElementTypeOrSelf(buffer));
  if (!isShuffled(stride)) {
    auto [base, offsets] = getOffsets(builder, *this);
    return vector::GatherOp::create(builder, type, buffer, base, offsets,
                                    getMaskOrAll(builder, *this),
                                    getZeros(builder, type));
  }
  int64_t step = stride.value_or(1);
  if (step < 0)
    return reverse(builder, reverse(builder, *this, step).load(builder), lanes);
  if (step == 1 && !mask)
    return vector::LoadOp::create(builder, type, buffer, address);
  if (step == 1)
    return vector::MaskedLoadOp::create(builder, type, buffer, address, mask,
                                        getZeros(builder, type));
  if (!mask)
    return loadAndShuffle(builder, *this, step);
  Value whole = cover(builder, *this, step).load(builder);
  return shuffle(builder, whole, whole, lanes,
                 [&](int64_t lane) { return lane * step; });
}

void VectorAccess::store(ImplicitLocOpBuilder &builder, Value value) const {
  int64_t step = stride.value_or(1);
  if (!isShuffled(stride)) {
    auto [base, offsets] = getOffsets(builder, *this);
    vector::ScatterOp::create(builder, /*resultType=*/Type(), buffer, base,
                              offsets, getMaskOrAll(builder, *this), value);
  } else if (step < 0) {
    VectorAccess ascending = reverse(builder, *this, step);
    ascending.streams = {};
    ascending.store(builder, reverse(builder, value, lanes));
  } else if (step > 1) {
    cover(builder, *this, step)
        .store(builder, spread(builder, value, lanes, step));
  } else if (mask) {
    vector::MaskedStoreOp::create(builder, buffer, address, mask, value);
  } else if (!streams || lanes * getElementBytes(buffer) % kStreamBytes != 0) {
    vector::StoreOp::create(builder, value, buffer, address);
  } else {
    auto branch = scf::IfOp::create(builder, streams, /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    vector::StoreOp::create(builder, value, buffer, address,
                            /*nontemporal=*/true, llvm::Align(kStreamBytes));
    builder.setInsertionPointToStart(branch.elseBlock());
    vector::StoreOp::create(builder, value, buffer, address);
  }
}
