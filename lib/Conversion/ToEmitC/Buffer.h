//===- Buffer.h - A memref as a pointer and integers ------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TOEMITC_BUFFER_H
#define MGB_LIB_CONVERSION_TOEMITC_BUFFER_H

#include "CBuilder.h"

namespace mlir::mgb {

/// The C values that one value becomes. Those of a memref are a pointer to the
/// element at index zero, then the extents, strides and offset that its type
/// leaves open.
using Parts = SmallVector<Value, 1>;

/// The types of those parts, or none if C cannot hold a `type`.
SmallVector<Type> getPartTypes(Type type);

struct Buffer {
  static Buffer fromParts(CBuilder &c, MemRefType type, ValueRange parts);
  Parts toParts(MemRefType type) const;

  /// How many elements lie from `data` to the one at `indices`.
  Value getDistance(CBuilder &c, ValueRange indices) const;
  Value getAddress(CBuilder &c, ValueRange indices) const;
  Value getElement(CBuilder &c, ValueRange indices) const {
    return c.element(data, getDistance(c, indices));
  }

  Value data;
  SmallVector<Value> extents;
  SmallVector<Value> strides;
  /// How many elements lie from the start of the allocation to `data`.
  Value offset;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TOEMITC_BUFFER_H
