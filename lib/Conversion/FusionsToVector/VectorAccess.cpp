//===- VectorAccess.cpp - Loads and stores of vectors ---------------------===//

#include "VectorAccess.h"

#include "IndexBuilder.h"
#include "Mgb/Analysis/KernelGraph.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mgb;

static Value getZeros(ImplicitLocOpBuilder &builder, VectorType type) {
  return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
}

static Value getMaskOrAll(ImplicitLocOpBuilder &builder,
                          const VectorAccess &access) {
  auto type = VectorType::get(access.lanes, builder.getI1Type());
  return access.mask ? access.mask
                     : arith::ConstantOp::create(
                           builder, DenseElementsAttr::get(type, true));
}

/// Lane i of the result is lane `source(i)` of `first` followed by `second`.
static Value shuffle(ImplicitLocOpBuilder &builder, Value first, Value second,
                     int64_t lanes, function_ref<int64_t(int64_t)> source) {
  return builder.createOrFold<vector::ShuffleOp>(
      first, second, llvm::map_to_vector(llvm::seq(lanes), source));
}

static Value reverse(ImplicitLocOpBuilder &builder, Value value,
                     int64_t lanes) {
  return shuffle(builder, value, value, lanes,
                 [&](int64_t lane) { return lanes - 1 - lane; });
}

/// The same elements as `access`, whose stride is -1, in ascending order.
static VectorAccess reverse(ImplicitLocOpBuilder &builder,
                            VectorAccess access) {
  IndexBuilder index(builder);
  access.stride = 1;
  access.address = index.sub(access.address, index.constant(access.lanes - 1));
  if (access.mask)
    access.mask = reverse(builder, access.mask, access.lanes);
  return access;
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

Value VectorAccess::load(ImplicitLocOpBuilder &builder) const {
  auto type = VectorType::get(lanes, getElementTypeOrSelf(buffer));
  if (stride == 1 && !mask)
    return vector::LoadOp::create(builder, type, buffer, address);
  if (stride == 1)
    return vector::MaskedLoadOp::create(builder, type, buffer, address, mask,
                                        getZeros(builder, type));
  if (stride == -1)
    return reverse(builder, reverse(builder, *this).load(builder), lanes);

  Value active = getMaskOrAll(builder, *this);
  if (stride > 1 && stride <= kMaxShuffledStride) {
    // The gaps stay masked: they may be another thread's, or past the end.
    int64_t step = *stride;
    VectorAccess whole = *this;
    whole.lanes = lanes * step;
    whole.stride = 1;
    whole.mask = shuffle(
        builder, active, getZeros(builder, cast<VectorType>(active.getType())),
        whole.lanes,
        [&](int64_t lane) { return lane % step == 0 ? lane / step : lanes; });
    Value spread = whole.load(builder);
    return shuffle(builder, spread, spread, lanes,
                   [&](int64_t lane) { return lane * step; });
  }

  auto [base, offsets] = getOffsets(builder, *this);
  return vector::GatherOp::create(builder, type, buffer, base, offsets, active,
                                  getZeros(builder, type));
}

void VectorAccess::store(ImplicitLocOpBuilder &builder, Value value) const {
  if (stride == 1 && !mask) {
    vector::StoreOp::create(builder, value, buffer, address);
  } else if (stride == 1) {
    vector::MaskedStoreOp::create(builder, buffer, address, mask, value);
  } else if (stride == -1) {
    VectorAccess ascending = reverse(builder, *this);
    ascending.store(builder, reverse(builder, value, lanes));
  } else {
    auto [base, offsets] = getOffsets(builder, *this);
    vector::ScatterOp::create(builder, /*resultType=*/Type(), buffer, base,
                              offsets, getMaskOrAll(builder, *this), value);
  }
}
