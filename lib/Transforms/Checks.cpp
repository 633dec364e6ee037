//===- Checks.cpp - Requirements as run-time checks -----------------------===//

#include "Checks.h"

#include "Mgb/Dialect/Ops.h"
#include "Mgb/Dialect/Requirements.h"
#include "Mgb/Transforms/Places.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

Operation *mgb::emitCheck(OpBuilder &builder, Operation *op,
                          const Requirement &requirement,
                          SymbolicShapes &shapes) {
  Location loc = op->getLoc();
  auto materialize = [&](AffineExpr expr) {
    return getValueOrCreateConstantIndexOp(
        builder, loc, shapes.materialize(builder, loc, expr));
  };
  Value lhs = materialize(requirement.lhs);
  Value rhs = materialize(requirement.rhs);
  if (requirement.unlessZero && !getConstant(requirement.unlessZero)) {
    Value size = materialize(requirement.unlessZero);
    Value lapses =
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, size,
                              materialize(shapes.getConstant(0)));
    lhs = arith::SelectOp::create(builder, loc, lapses, rhs, lhs);
  }

  // The operands are in the order in which the message names them.
  Value holds = requirement.relation == Requirement::Equal
                    ? arith::CmpIOp::create(builder, loc,
                                            arith::CmpIPredicate::eq, lhs, rhs)
                : requirement.isLowerBound()
                    ? arith::CmpIOp::create(builder, loc,
                                            arith::CmpIPredicate::sge, rhs, lhs)
                    : arith::CmpIOp::create(
                          builder, loc, arith::CmpIPredicate::sle, lhs, rhs);
  std::string message =
      llvm::formatv("'{0}'{1} {2}", op->getName(), describePlace(loc),
                    requirement.describeFailure(shapes));
  return cf::AssertOp::create(builder, loc, holds, message);
}

static bool dividesByVariable(AffineExpr expr) {
  return hasDivisor(expr,
                    [](AffineExpr divisor) { return !getConstant(divisor); });
}

static void checkDivision(Operation *op, bool isSigned) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Type type = divisor.getType();
  APInt known;
  if (!type.isIntOrIndex() || (matchPattern(divisor, m_ConstantInt(&known)) &&
                               known.isStrictlyPositive()))
    return;
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  auto constant = [&](const APInt &number) -> Value {
    return arith::ConstantOp::create(builder,
                                     builder.getIntegerAttr(type, number));
  };
  auto isNot = [&](Value value, const APInt &number) -> Value {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, value,
                                 constant(number));
  };

  Value isSafe = isNot(divisor, APInt::getZero(width));
  cf::AssertOp::create(builder, isSafe,
                       "a division" + describePlace(op->getLoc()) +
                           " requires a divisor that is not 0")
      ->setAttr(kOptionalAttrName, builder.getUnitAttr());
  // MIN / -1 traps as well. It wraps to MIN / 1.
  if (isSigned) {
    Value isNotLeast = isNot(dividend, APInt::getSignedMinValue(width));
    Value fits = arith::OrIOp::create(builder, isNotLeast,
                                      isNot(divisor, APInt::getAllOnes(width)));
    isSafe = arith::AndIOp::create(builder, isSafe, fits);
  }
  op->setOperand(1, arith::SelectOp::create(builder, isSafe, divisor,
                                            constant(APInt(width, 1))));
}

void mgb::checkDivisions(Operation *function) {
  auto forEachOp = [&](function_ref<void(Operation *)> visit) {
    function->walk([&](Operation *op) {
      if (!op->use_empty() && !isa<FusionOp>(op->getParentOp()))
        visit(op);
    });
  };
  forEachOp([](Operation *op) {
    auto apply = dyn_cast<affine::AffineApplyOp>(op);
    if (!apply || !dividesByVariable(apply.getMap().getResult(0)))
      return;
    // Within an affine loop, an affine op takes no index that `arith` made.
    if (op->getParentOfType<affine::AffineForOp>() &&
        llvm::any_of(op->getUsers(), [&](Operation *user) {
          return user->getDialect() == op->getDialect();
        }))
      return;
    IRRewriter rewriter(op);
    if (auto values = affine::expandAffineMap(
            rewriter, op->getLoc(), apply.getMap(), apply.getOperands()))
      rewriter.replaceOp(op, *values);
  });
  forEachOp([](Operation *op) {
    if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op))
      checkDivision(op, /*isSigned=*/false);
    else if (isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
                 arith::FloorDivSIOp>(op))
      checkDivision(op, /*isSigned=*/true);
  });
}
