//===- Layout.h - Where a tensor's elements lie -----------------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_LAYOUT_H
#define MGB_LIB_RUNTIME_LAYOUT_H

#include "Mgb/Runtime/Function.h"

#include <algorithm>
#include <optional>

namespace mlir::mgb::runtime {

/// Byte offsets from a tensor's element at index zero: [begin, end).
struct Span {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool intersects(Span other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

inline int64_t getElementBytes(const MgbParameter &parameter) {
  return parameter.dtype.bits / 8;
}

/// Copies a view's extents and strides.
inline void copyLayout(const MgbParameter &parameter, const MgbView &from,
                       MgbView &to) {
  // A copy of constant length is a few moves, and any other is a call.
  constexpr int kUsualRank = 4;
  if (parameter.rank > kUsualRank) {
    to = from;
    return;
  }
  std::copy_n(from.shape, kUsualRank, to.shape);
  std::copy_n(from.strides, kUsualRank, to.strides);
}

/// The bytes from the lowest element to the highest, if that many can exist.
std::optional<Span> getSpan(const MgbParameter &parameter, const MgbView &view);

/// Whether code compiled for `parameter` can use `view` as it lies.
bool hasCompiledStrides(const MgbParameter &parameter, const MgbView &view);

/// Gives `view` the strides of `parameter`, packing the dynamic ones closely.
void setCompiledStrides(const MgbParameter &parameter, MgbView &view);

/// Copies between two views of one shape that do not overlap.
void copyElements(const MgbParameter &parameter, const MgbView &from,
                  const MgbView &to);

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_LAYOUT_H
