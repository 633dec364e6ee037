//===- IndexBuilder.cpp - Index arithmetic that folds as it goes ----------===//

#include "IndexBuilder.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mgb;

Value IndexBuilder::splatLike(Value value, Value other) {
  if (isa<VectorType>(value.getType()) || !isa<VectorType>(other.getType()))
    return value;
  return builder.createOrFold<vector::BroadcastOp>(other.getType(), value);
}

/// For a negative x, floor(x / y) is ~(~x / y).
Value IndexBuilder::floorDiv(Value x, Value y) {
  Value sign = apply<arith::ShRSIOp>(x, constant(63));
  return apply<arith::XOrIOp>(div(apply<arith::XOrIOp>(x, sign), y), sign);
}

Value IndexBuilder::expand(AffineExpr expr, ValueRange dims,
                           ValueRange symbols) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return constant(number.getValue());

  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value x = expand(binary.getLHS(), dims, symbols);
  Value y = expand(binary.getRHS(), dims, symbols);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return add(x, y);
  case AffineExprKind::Mul:
    return mul(x, y);
  case AffineExprKind::Mod:
    return sub(x, mul(floorDiv(x, y), y));
  case AffineExprKind::CeilDiv:
    return floorDiv(add(x, sub(y, constant(1))), y);
  default:
    return floorDiv(x, y);
  }
}
