//===- VectorAccess.h - Loads and stores of vectors -------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTORACCESS_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTORACCESS_H

#include "mlir/IR/Builders.h"

namespace mlir::mgb {

/// Where the lanes of a vector lie in a memref of rank 1.
struct VectorAccess {
  /// A store can go past the caches if it has this size and alignment.
  static constexpr int64_t kStreamBytes = 16;

  Value buffer;
  unsigned lanes;
  /// If the lanes are evenly spaced by a constant, that constant, and `address`
  /// is that of lane 0. Otherwise `address` is a vector.
  std::optional<int64_t> stride;
  Value address;
  /// The lanes to touch; null for all. The others load as 0.
  Value mask;
  /// If not null, an i1 that sends a dense store past the caches.
  Value streams;
  /// How many elements before the first lane and after the last a strided load
  /// may read. Loads of neighbouring channels then read the same vectors.
  int64_t before = 0;
  int64_t after = 0;

  Value load(ImplicitLocOpBuilder &builder) const;
  void store(ImplicitLocOpBuilder &builder, Value value) const;
};

/// Whether to stream stores to `buffer` that lie whole vectors from `address`:
/// true if `isWanted` is, and they are aligned.
Value emitStreamTest(ImplicitLocOpBuilder &builder, Value isWanted,
                     Value buffer, Value address);

/// How many elements of `buffer` lie between `address` and the next cache line.
Value emitDistanceToLine(ImplicitLocOpBuilder &builder, Value buffer,
                         Value address);

/// A mask of `lanes`, of which the first `count` are set.
Value emitPrefixMask(ImplicitLocOpBuilder &builder, Value count,
                     unsigned lanes);

/// Lane i of the result is lane `source(i)` of `first` followed by `second`, or
/// anything if that is negative.
Value shuffle(ImplicitLocOpBuilder &builder, Value first, Value second,
              int64_t lanes, function_ref<int64_t(int64_t)> source);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTORACCESS_H
