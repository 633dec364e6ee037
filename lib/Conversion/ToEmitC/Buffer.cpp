//===- Buffer.cpp - A memref as a pointer and integers --------------------===//

#include "Buffer.h"

#include "Mgb/Codegen/Storage.h"

using namespace mlir;
using namespace mlir::mgb;

/// The strides that the type states. Those of a dense one follow from extents.
static SmallVector<int64_t> getStatedStrides(MemRefType type) {
  if (type.getLayout().isIdentity())
    return {};
  return type.getStridesAndOffset().first;
}

static int64_t getStatedOffset(MemRefType type) {
  return type.getStridesAndOffset().second;
}

SmallVector<Type> mgb::getPartTypes(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  Type element =
      getCType(memref ? getElementTypeOrSelf(getStorageType(type)) : type);
  if (!element || (memref && !memref.isStrided()))
    return {};
  if (!memref)
    return {element};
  SmallVector<Type> types = {emitc::PointerType::get(element)};
  types.append(
      memref.getNumDynamicDims() +
          ShapedType::isDynamic(getStatedOffset(memref)) +
          llvm::count_if(getStatedStrides(memref), ShapedType::isDynamic),
      getCType(IndexType::get(type.getContext())));
  return types;
}

Buffer Buffer::fromParts(CBuilder &c, MemRefType type, ValueRange parts) {
  auto next = parts.begin();
  auto take = [&](int64_t size) {
    return ShapedType::isDynamic(size) ? *next++ : c.index(size);
  };
  Buffer buffer = {*next++};
  for (int64_t extent : type.getShape())
    buffer.extents.push_back(take(extent));
  for (int64_t stride : getStatedStrides(type))
    buffer.strides.push_back(take(stride));
  buffer.offset = take(getStatedOffset(type));
  if (type.getLayout().isIdentity()) {
    Value stride = c.index(1);
    for (Value extent : llvm::reverse(buffer.extents)) {
      buffer.strides.insert(buffer.strides.begin(), stride);
      stride = c.multiplyIndices(extent, stride);
    }
  }
  return buffer;
}

Parts Buffer::toParts(MemRefType type) const {
  Parts parts = {data};
  auto addDynamic = [&](ArrayRef<int64_t> stated, ValueRange values) {
    for (auto [size, value] : llvm::zip(stated, values))
      if (ShapedType::isDynamic(size))
        parts.push_back(value);
  };
  addDynamic(type.getShape(), extents);
  addDynamic(getStatedStrides(type), strides);
  addDynamic(getStatedOffset(type), offset);
  return parts;
}

Value Buffer::getDistance(CBuilder &c, ValueRange indices) const {
  Value distance = c.index(0);
  for (auto [index, stride] : llvm::zip_equal(indices, strides))
    distance = c.addIndices(distance, c.multiplyIndices(index, stride));
  return distance;
}

Value Buffer::getAddress(CBuilder &c, ValueRange indices) const {
  Value distance = getDistance(c, indices);
  std::optional<APInt> known = c.getInteger(distance);
  return known && known->isZero() ? data
                                  : c.binary<emitc::AddOp>(data, distance);
}
