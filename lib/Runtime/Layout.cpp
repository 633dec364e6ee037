//===- Layout.cpp - Where a tensor's elements lie -------------------------===//

#include "Layout.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace mlir::mgb::runtime {

/// Beyond any address space, and small enough that a few spans can be summed.
constexpr int64_t kMaxSpanBytes = int64_t{1} << 58;

std::optional<Span> getSpan(const MgbParameter &parameter,
                            const MgbView &view) {
  int64_t elementBytes = getElementBytes(parameter);
  Span span{0, elementBytes};
  bool tooLarge = false;
  for (int axis = 0; axis < parameter.rank; ++axis) {
    if (view.shape[axis] == 0)
      return Span{0, 0};
    int64_t reach;
    if (__builtin_mul_overflow(view.shape[axis] - 1, view.strides[axis],
                               &reach) ||
        __builtin_mul_overflow(reach, elementBytes, &reach) ||
        reach > kMaxSpanBytes || reach < -kMaxSpanBytes)
      tooLarge = true;
    else
      (reach < 0 ? span.begin : span.end) += reach;
  }
  if (tooLarge || span.size() > kMaxSpanBytes)
    return std::nullopt;
  return span;
}

bool hasCompiledStrides(const MgbParameter &parameter, const MgbView &view) {
  int64_t packed = 1;
  for (int axis = parameter.rank - 1; axis >= 0; --axis) {
    int64_t required = parameter.strides ? parameter.strides[axis] : packed;
    if (required != MGB_DYNAMIC && required != view.strides[axis] &&
        view.shape[axis] != 1)
      return false;
    packed *= view.shape[axis];
  }
  return true;
}

void setCompiledStrides(const MgbParameter &parameter, MgbView &view) {
  auto isStatic = [&](int axis) {
    return parameter.strides && parameter.strides[axis] != MGB_DYNAMIC;
  };
  // Unsigned, so that a layout too large to exist wraps; getSpan rejects it.
  uint64_t next = 1;
  for (int axis = 0; axis < parameter.rank; ++axis) {
    if (!isStatic(axis))
      continue;
    view.strides[axis] = parameter.strides[axis];
    next += uint64_t(view.shape[axis] - 1) * std::abs(view.strides[axis]);
  }
  for (int axis = parameter.rank - 1; axis >= 0; --axis) {
    if (isStatic(axis))
      continue;
    view.strides[axis] = int64_t(next);
    next *= view.shape[axis];
  }
}

template <typename Element>
static void copyFromAxis(int axis, int rank, const MgbView &from,
                         const MgbView &to, const Element *source,
                         Element *target) {
  int64_t extent = from.shape[axis];
  int64_t sourceStride = from.strides[axis];
  int64_t targetStride = to.strides[axis];
  if (axis + 1 < rank) {
    for (int64_t i = 0; i < extent; ++i)
      copyFromAxis(axis + 1, rank, from, to, source + i * sourceStride,
                   target + i * targetStride);
  } else if (sourceStride == 1 && targetStride == 1) {
    std::copy_n(source, extent, target);
  } else {
    for (int64_t i = 0; i < extent; ++i)
      target[i * targetStride] = source[i * sourceStride];
  }
}

template <typename Element>
static void copyAs(int rank, const MgbView &from, const MgbView &to) {
  copyFromAxis(0, rank, from, to, static_cast<const Element *>(from.data),
               static_cast<Element *>(to.data));
}

void copyElements(const MgbParameter &parameter, const MgbView &from,
                  const MgbView &to) {
  int64_t elementBytes = getElementBytes(parameter);
  if (parameter.rank == 0)
    std::memcpy(to.data, from.data, elementBytes);
  else if (elementBytes == 1)
    copyAs<uint8_t>(parameter.rank, from, to);
  else if (elementBytes == 2)
    copyAs<uint16_t>(parameter.rank, from, to);
  else if (elementBytes == 4)
    copyAs<uint32_t>(parameter.rank, from, to);
  else
    copyAs<uint64_t>(parameter.rank, from, to);
}

} // namespace mlir::mgb::runtime
