//===- Operator.h - What every operator states ------------------*- C++ -*-===//

#ifndef MGB_DIALECT_OPERATOR_H
#define MGB_DIALECT_OPERATOR_H

#include "Mgb/Dialect/SymbolicShapes.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::mgb {

/// Marks an operator that only renumbers the elements of its one array.
template <typename ConcreteOp>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): Op<> derives from
// it.
class View : public OpTrait::TraitBase<ConcreteOp, View> {};

namespace detail {
LogicalResult verifyOperator(Operation *op);
void getOperatorEffects(
    Operation *op, SmallVectorImpl<MemoryEffects::EffectInstance> &effects);
LogicalResult reifyOperatorShape(Operation *op, OpBuilder &builder,
                                 ReifiedRankedShapedTypeDims &shapes);
} // namespace detail

} // namespace mlir::mgb

#include "Mgb/Dialect/Operator.h.inc"

#endif // MGB_DIALECT_OPERATOR_H
