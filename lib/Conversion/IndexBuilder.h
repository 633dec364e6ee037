//===- IndexBuilder.h - Index arithmetic that folds as it goes --*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_INDEXBUILDER_H
#define MGB_LIB_CONVERSION_INDEXBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AffineExpr.h"

namespace mlir::mgb {

/// Builds arithmetic on `index` values, or on vectors of them.
class IndexBuilder {
public:
  explicit IndexBuilder(ImplicitLocOpBuilder &builder) : builder(builder) {}

  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(builder, value);
  }
  Value add(Value x, Value y) { return apply<arith::AddIOp>(x, y); }
  Value sub(Value x, Value y) { return apply<arith::SubIOp>(x, y); }
  Value mul(Value x, Value y) { return apply<arith::MulIOp>(x, y); }
  Value min(Value x, Value y) { return apply<arith::MinSIOp>(x, y); }
  Value max(Value x, Value y) { return apply<arith::MaxSIOp>(x, y); }

  /// For an `x` that is not negative. Like all divisions here, it takes a
  /// divisor of 0, which only an empty array gives, as 1.
  Value div(Value x, Value y) {
    return apply<arith::DivUIOp>(x, max(y, constant(1)));
  }
  Value ceilDiv(Value x, Value y) {
    return div(add(x, max(sub(y, constant(1)), constant(0))), y);
  }
  Value roundUp(Value x, Value y) { return mul(ceilDiv(x, y), y); }

  Value select(Value condition, Value x, Value y) {
    return builder.createOrFold<arith::SelectOp>(condition, x, y);
  }

  /// These give an i1. The factor is a power of 2.
  Value isAtMost(Value x, Value y) {
    return builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sle, x, y);
  }
  Value isMultiple(Value x, int64_t factor) {
    return isAtMost(apply<arith::AndIOp>(x, constant(factor - 1)), constant(0));
  }

  /// The value of `expr`: a vector if any of the values that it uses is one.
  Value expand(AffineExpr expr, ValueRange dims, ValueRange symbols);

private:
  template <typename OpT>
  Value apply(Value x, Value y) {
    x = splatLike(x, y);
    return builder.createOrFold<OpT>(x, splatLike(y, x));
  }

  Value splatLike(Value value, Value other);
  Value floorDiv(Value x, Value y);

  ImplicitLocOpBuilder &builder;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_INDEXBUILDER_H
