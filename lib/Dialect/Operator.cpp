//===- Operator.cpp - What follows from an operator's statements ----------===//

#include "Mgb/Dialect/Operator.h"

#include "Mgb/Dialect/Types.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::mgb;

#include "Mgb/Dialect/Operator.cpp.inc"

OperandRange Operator::getArrays() {
  OperandRange operands = getOperation()->getOperands();
  return operands.take_front(llvm::count_if(
      operands.getTypes(), [](Type type) { return !type.isIndex(); }));
}

bool Operator::isView() { return getOperation()->hasTrait<View>(); }

SmallVector<int64_t> Operator::inferShape() {
  SymbolicShapes shapes(getContext());
  return llvm::map_to_vector(getResultExtents(shapes), [](AffineExpr extent) {
    return getConstant(extent).value_or(ShapedType::kDynamic);
  });
}

SmallVector<Requirement> Operator::getRequirements(SymbolicShapes &shapes) {
  SmallVector<Requirement> requirements;
  addRequirements(shapes, requirements);
  AffineExprs extents = getResultExtents(shapes);
  for (auto [axis, stated] : llvm::enumerate(getShape(getResult()))) {
    if (ShapedType::isStatic(stated) && extents[axis] != stated)
      requirements.push_back({"the result's stated extent", axis, extents[axis],
                              Requirement::Equal, shapes.getConstant(stated)});
  }
  return requirements;
}

static LogicalResult verifyLimits(Operation *op, ArrayRef<int64_t> shape) {
  if (shape.size() > kMaxRank)
    return op->emitOpError("has rank ")
           << shape.size() << ", but the limit is " << kMaxRank;
  int64_t bytes = sizeof(double);
  for (int64_t extent : shape) {
    if (extent > 0 && llvm::MulOverflow(bytes, extent, bytes))
      return op->emitOpError("has shape ")
             << formatShape(shape) << ", but the limit is 2^60 elements";
  }
  return success();
}

LogicalResult mgb::detail::verifyOperator(Operation *operation) {
  auto op = cast<Operator>(operation);
  for (Value array : op.getArrays()) {
    if (failed(verifyLimits(op, getShape(array))))
      return failure();
  }
  SmallVector<int64_t> inferred = op.inferShape();
  ArrayRef<int64_t> stated = getShape(op.getResult());
  if (failed(verifyLimits(op, stated)) || failed(verifyLimits(op, inferred)))
    return failure();

  SymbolicShapes shapes(op.getContext());
  SmallVector<Requirement> requirements;
  op.addRequirements(shapes, requirements);
  for (const Requirement &requirement : requirements) {
    if (requirement.evaluate() == false)
      return op.emitOpError(requirement.describeFailure(shapes));
  }

  if (failed(verifyCompatibleShape(inferred, stated)))
    return op.emitOpError("gives shape ")
           << formatShape(inferred) << ", but its result type has "
           << formatShape(stated);
  return success();
}

void mgb::detail::getOperatorEffects(
    Operation *op, SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : op->getOpOperands()) {
    if (isa<MemRefType>(operand.get().getType()))
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  }
  if (OpResult result = op->getResult(0); isa<MemRefType>(result.getType()))
    effects.emplace_back(MemoryEffects::Allocate::get(), result);
}

LogicalResult
mgb::detail::reifyOperatorShape(Operation *op, OpBuilder &builder,
                                ReifiedRankedShapedTypeDims &reified) {
  auto type = dyn_cast<ShapedType>(op->getResult(0).getType());
  if (!type)
    return failure();
  SymbolicShapes shapes(op->getContext());
  shapes.visit(op);
  SmallVector<OpFoldResult> &extents = reified.emplace_back();
  for (auto [axis, expr] :
       llvm::enumerate(shapes.getExtents(op->getResult(0)))) {
    OpFoldResult extent = shapes.materialize(builder, op->getLoc(), expr);
    // The interface wants a value wherever the type says `?`.
    if (type.isDynamicDim(axis))
      extent = getValueOrCreateConstantIndexOp(builder, op->getLoc(), extent);
    extents.push_back(extent);
  }
  return success();
}
