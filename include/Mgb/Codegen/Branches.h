//===- Branches.h - Code that runs only on a condition ----------*- C++ -*-===//

#ifndef MGB_CODEGEN_BRANCHES_H
#define MGB_CODEGEN_BRANCHES_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::mgb {

/// Emits `body` to run only if `condition`, which may be null for always.
inline void emitIf(ImplicitLocOpBuilder &builder, Value condition,
                   function_ref<void()> body) {
  if (!condition || matchPattern(condition, m_One()))
    return body();
  auto branch = scf::IfOp::create(builder, condition, /*withElseRegion=*/false);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  body();
}

/// The same for a `body` that gives a value of `type`, which is otherwise zero.
inline Value emitOrZero(ImplicitLocOpBuilder &builder, Value condition,
                        Type type, function_ref<Value()> body) {
  if (!condition)
    return body();
  auto branch =
      scf::IfOp::create(builder, type, condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, body());
  builder.setInsertionPointToEnd(branch.elseBlock());
  Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  scf::YieldOp::create(builder, zero);
  return branch.getResult(0);
}

} // namespace mlir::mgb

#endif // MGB_CODEGEN_BRANCHES_H
