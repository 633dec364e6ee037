//===- VectorAccess.h - Loads and stores of vectors -------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTORACCESS_H
#define MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTORACCESS_H

#include "mlir/IR/Builders.h"

namespace mlir::mgb {

/// Where the lanes of a vector lie in a memref of rank 1.
struct VectorAccess {
  Value buffer;
  unsigned lanes;
  /// If the lanes are evenly spaced by a constant, that constant, and `address`
  /// is that of lane 0. Otherwise `address` is a vector.
  std::optional<int64_t> stride;
  Value address;
  /// The lanes to touch; null for all. The others load as 0.
  Value mask;

  Value load(ImplicitLocOpBuilder &builder) const;
  void store(ImplicitLocOpBuilder &builder, Value value) const;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOVECTOR_VECTORACCESS_H
