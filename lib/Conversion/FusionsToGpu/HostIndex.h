//===- HostIndex.h - What the host works out for a kernel -------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOGPU_HOSTINDEX_H
#define MGB_LIB_CONVERSION_FUSIONSTOGPU_HOSTINDEX_H

#include "../IndexBuilder.h"

namespace mlir::mgb {

/// Builds `index` arithmetic before a launch. A kernel uses these values
/// freely, and those that are not constants become its arguments.
class HostIndex : public IndexBuilder {
public:
  HostIndex(ImplicitLocOpBuilder &builder, ValueRange symbols)
      : IndexBuilder(builder), builder(builder), symbols(symbols) {}

  /// The value of an expression that has no dimensions.
  Value get(AffineExpr expr);

  /// The least n with 2^n >= `value`.
  Value ceilLog2(Value value);

  /// With h the high half of `x * multiplier`, `(h + x) >> shift` is the
  /// quotient, for every x below 2^(bits - 1).
  struct Reciprocal {
    Value multiplier;
    Value shift;
  };
  Reciprocal getReciprocal(Value divisor, unsigned bits);

  ImplicitLocOpBuilder &builder;

private:
  Value divideShifted(Value x, unsigned bits, Value divisor);

  SmallVector<Value> symbols;
  DenseMap<AffineExpr, Value> values;
  DenseMap<Value, Value> logarithms;
  DenseMap<Value, Reciprocal> reciprocals;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOGPU_HOSTINDEX_H
