//===- Panel.h - A transposed tile of an array ------------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_PANEL_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_PANEL_H

#include "mlir/IR/Builders.h"

namespace mlir::mgb {

/// Pairs `array[origin + i * stride + j]` with `panel[j * pitch + i]`, for i
/// below `length` and j below `width`. Both memrefs have rank 1.
struct Panel {
  enum class Direction : bool { FromArray, ToArray };

  Value array;
  Value origin;
  Value stride;
  Value panel;
  int64_t pitch;
  Value length;
  Value width;
  /// A bound on `width`, and the sum of the widths along the array, if known.
  int64_t maxWidth;
  std::optional<int64_t> totalWidth;
  /// The most elements in a vector.
  unsigned lanes;
  /// If not null, an i1 that asks for dense stores to go past the caches.
  Value wantsStreams;

  void copy(ImplicitLocOpBuilder &builder, Direction direction) const;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_PANEL_H
