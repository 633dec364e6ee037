//===- Ops.h - All of mgb's ops ---------------------------------*- C++ -*-===//

#ifndef MGB_DIALECT_OPS_H
#define MGB_DIALECT_OPS_H

#include "Mgb/Dialect/Attributes.h"
#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Dialect/Modes.h"
#include "Mgb/Dialect/Operator.h"
#include "Mgb/Dialect/Types.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

#include <cmath>

#define GET_OP_CLASSES
#include "Mgb/Dialect/Ops.h.inc"

namespace mlir::mgb {

/// Creates an operator with the inferred shape: a tensor of `elementType`, or a
/// scalar if it works on scalars alone.
template <typename OpT, typename... Args>
OpT createInferred(OpBuilder &builder, Location loc, Type elementType,
                   Args &&...args) {
  auto op = OpT::create(builder, loc, RankedTensorType::get({}, elementType),
                        std::forward<Args>(args)...);
  bool isScalar =
      !OpT::template hasTrait<View>() && !std::is_same_v<OpT, IotaOp> &&
      llvm::none_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>);
  op->getResult(0).setType(
      isScalar ? elementType
               : RankedTensorType::get(Operator(op).inferShape(), elementType));
  return op;
}

} // namespace mlir::mgb

#endif // MGB_DIALECT_OPS_H
