//===- DeviceIndex.h - Index arithmetic in a GPU kernel ---------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOGPU_DEVICEINDEX_H
#define MGB_LIB_CONVERSION_FUSIONSTOGPU_DEVICEINDEX_H

#include "HostIndex.h"
#include "Mgb/Dialect/Polynomial.h"

namespace mlir::mgb {

/// Builds arithmetic on i32 or i64 that folds as it goes. An operand of type
/// `index` is one of the host's values. Whatever is the same for all threads is
/// left to the host, and so is the costly part of each division.
class DeviceIndex {
public:
  DeviceIndex(ImplicitLocOpBuilder &builder, HostIndex &host, unsigned bits)
      : builder(builder), host(host), type(builder.getIntegerType(bits)) {}

  /// A device's value, a host's value or a number.
  struct Operand {
    Operand(Value value) : value(value) {}
    Operand(int64_t number) : number(number) {}
    Value value;
    int64_t number = 0;
  };
  Value get(Operand operand);

  Value add(Operand x, Operand y) { return apply<arith::AddIOp>(x, y); }
  Value sub(Operand x, Operand y) { return apply<arith::SubIOp>(x, y); }
  Value mul(Operand x, Operand y) { return apply<arith::MulIOp>(x, y); }
  Value min(Operand x, Operand y) { return apply<arith::MinSIOp>(x, y); }
  Value bitAnd(Operand x, Operand y) { return apply<arith::AndIOp>(x, y); }
  Value bitXor(Operand x, Operand y) { return apply<arith::XOrIOp>(x, y); }
  Value mulAdd(Operand x, Operand y, Operand z) { return add(mul(x, y), z); }
  Value less(Operand x, Operand y) {
    return compare(arith::CmpIPredicate::slt, x, y);
  }
  Value isZero(Operand x) { return compare(arith::CmpIPredicate::eq, x, 0); }

  struct Division {
    Value quotient;
    Value remainder;
  };
  /// Divides an `x` that is not negative by one of the host's values.
  Division divide(Value x, Value divisor);
  /// The same for a divisor that is a power of 2.
  Division split(Value x, Value powerOf2);

  Value expand(const Polynomial &expr, ArrayRef<Value> dims);

  Value toIndex(Value value) {
    return builder.createOrFold<arith::IndexCastOp>(builder.getIndexType(),
                                                    value);
  }
  /// For an `index` that the device gives.
  Value fromIndex(Value value) {
    return arith::IndexCastOp::create(builder, type, value);
  }

private:
  template <typename OpT>
  Value apply(Operand x, Operand y) {
    Value lhs = get(x);
    return builder.createOrFold<OpT>(lhs, get(y));
  }
  Value compare(arith::CmpIPredicate predicate, Operand x, Operand y);
  Value getQuotient(Value x, Value divisor);

  ImplicitLocOpBuilder &builder;
  HostIndex &host;
  IntegerType type;
  DenseMap<Value, Value> imported;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOGPU_DEVICEINDEX_H
