//===- Checks.cpp - Requirements as run-time checks -----------------------===//

#include "Checks.h"

#include "Mgb/Transforms/Places.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

void mgb::emitCheck(OpBuilder &builder, Operation *op,
                    const Requirement &requirement, SymbolicShapes &shapes) {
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
  cf::AssertOp::create(builder, loc, holds, message);
}
