//===- HostIndex.cpp - What the host works out for a kernel ---------------===//

#include "HostIndex.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::mgb;

Value HostIndex::get(AffineExpr expr) {
  Value &value = values[expr];
  if (!value)
    value = expand(expr, {}, symbols);
  return value;
}

Value HostIndex::ceilLog2(Value value) {
  Value &logarithm = logarithms[value];
  if (!logarithm) {
    Value below = sub(max(value, constant(1)), constant(1));
    logarithm = sub(constant(64),
                    builder.createOrFold<math::CountLeadingZerosOp>(below));
  }
  return logarithm;
}

/// `(x << bits) / divisor`, for an `x` below the divisor.
Value HostIndex::divideShifted(Value x, unsigned bits, Value divisor) {
  if (bits <= 32)
    return div(arith::ShLIOp::create(builder, x, constant(bits)), divisor);

  // Long division, since one of 128 bits would need a library.
  Value zero = constant(0);
  Value one = constant(1);
  auto loop = scf::ForOp::create(builder, zero, constant(bits), one,
                                 ValueRange{zero, x});
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  Value quotient = add(loop.getRegionIterArg(0), loop.getRegionIterArg(0));
  Value rest = add(loop.getRegionIterArg(1), loop.getRegionIterArg(1));
  Value fits =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::uge, rest, divisor);
  quotient =
      arith::SelectOp::create(builder, fits, add(quotient, one), quotient);
  rest = arith::SelectOp::create(builder, fits, sub(rest, divisor), rest);
  scf::YieldOp::create(builder, ValueRange{quotient, rest});
  return loop.getResult(0);
}

// Granlund and Montgomery, "Division by invariant integers using
// multiplication", section 4.
HostIndex::Reciprocal HostIndex::getReciprocal(Value divisor, unsigned bits) {
  Reciprocal &reciprocal = reciprocals[divisor];
  if (!reciprocal.shift) {
    Value one = constant(1);
    Value positive = max(divisor, one);
    reciprocal.shift = ceilLog2(divisor);
    Value excess =
        sub(arith::ShLIOp::create(builder, one, reciprocal.shift), positive);
    reciprocal.multiplier = add(divideShifted(excess, bits, positive), one);
  }
  return reciprocal;
}
