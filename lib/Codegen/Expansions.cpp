//===- Expansions.cpp - Ops that C and SPIR-V lack ------------------------===//

#include "Expansions.h"

#include "Bodies.h"

#include "Mgb/Dialect/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::mgb {

/// The high half of a product, from products of halves.
static Expr multiplyHigh(Expr x, Expr y) {
  unsigned width = x.getBitWidth();
  unsigned half = width / 2;
  Expr mask = x.constant(APInt::getLowBitsSet(width, half));
  Expr inner = (x >> half) * (y & mask) + (((x & mask) * (y & mask)) >> half);
  Expr carry = ((x & mask) * (y >> half) + (inner & mask)) >> half;
  return (x >> half) * (y >> half) + (inner >> half) + carry;
}

/// C's `fmax` and `fmin` drop a NaN. Between zeros, either may come.
static Expr keepNan(Expr x, Expr y, Expr takesX) {
  return select(takesX | isNan(x), x, y);
}

void expandToBasicOps(Operation *op, const NarrowFloats &narrowFloats) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto operand = [&](unsigned number) {
    return Expr(b, op->getOperand(number), /*isUnsigned=*/true);
  };
  using Results = SmallVector<Value, 2>;
  Results results =
      TypeSwitch<Operation *, Results>(op)
          .Case([&](arith::MaximumFOp) -> Results {
            return {keepNan(operand(0), operand(1), operand(0) > operand(1))};
          })
          .Case([&](arith::MinimumFOp) -> Results {
            return {keepNan(operand(0), operand(1), operand(0) < operand(1))};
          })
          .Case([&](arith::ExtFOp extension) -> Results {
            if (!isHalfFloat(extension.getIn().getType()))
              return {};
            return {convertFloat(narrowFloats.extend(operand(0)),
                                 extension.getType())};
          })
          .Case([&](arith::TruncFOp truncation) -> Results {
            if (!isHalfFloat(truncation.getType()))
              return {};
            return {narrowFloats.truncate(operand(0), truncation.getType())};
          })
          .Case([&](math::AbsIOp) -> Results {
            Expr x(b, op->getOperand(0));
            return {select(x < 0, -x, x)};
          })
          .Case([&](arith::MulUIExtendedOp) -> Results {
            return {operand(0) * operand(1),
                    multiplyHigh(operand(0), operand(1))};
          })
          .Case([&](arith::MulSIExtendedOp) -> Results {
            Expr x = operand(0), y = operand(1);
            unsigned sign = x.getBitWidth() - 1;
            Expr high = multiplyHigh(x, y) - (x >> sign) * y;
            return {x * y, high - (y >> sign) * x};
          })
          .Default(Results());
  if (!results.empty())
    IRRewriter(op).replaceOp(op, results);
}

bool isExpandable(Operation *op) {
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return isHalfFloat(op->getOperand(0).getType()) ||
           isHalfFloat(op->getResult(0).getType());
  return isa<arith::MaximumFOp, arith::MinimumFOp, arith::MulSIExtendedOp,
             arith::MulUIExtendedOp, math::AbsIOp>(op);
}

} // namespace mlir::mgb
