//===- FusionOp.cpp - The rules and interfaces of mgb.fusion --------------===//

#include "Mgb/Dialect/Ops.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::mgb;

/// Whether `operand` is `inner`, or states extents that `inner` leaves open, as
/// it does once upstream has folded a `tensor.cast` into it.
static bool refines(Value operand, Value inner) {
  return getElementTypeOrSelf(operand) == getElementTypeOrSelf(inner) &&
         llvm::equal(getShape(operand), getShape(inner),
                     [](int64_t outer, int64_t stated) {
                       return outer == stated || ShapedType::isDynamic(stated);
                     });
}

/// Safe to ask before the body has been verified.
static bool isDynamicInBody(FusionOp op, unsigned output, unsigned axis) {
  if (op.getBody()->empty() || output >= op.getYieldedValues().size())
    return false;
  auto type =
      dyn_cast<RankedTensorType>(op.getYieldedValues()[output].getType());
  return type && axis < type.getRank() && type.isDynamicDim(axis);
}

/// Checks that the map gives each axis of the output a dimension of its own.
static LogicalResult verifyMap(FusionOp op, unsigned output,
                               const llvm::SmallBitVector &rowDims) {
  AffineMap map = op.getMap(output);
  ArrayRef<int64_t> shape = getShape(op.getOutputs()[output]);
  auto emitError = [&] {
    return op.emitOpError("requires the map of output ") << output << " to ";
  };
  if (map.getNumDims() != op.getNumDims() || map.getNumSymbols() != 0 ||
      map.getNumResults() != shape.size())
    return emitError() << "take " << op.getNumDims() << " dimensions to "
                       << shape.size() << " axes, but it is "
                       << AffineMapAttr::get(map);

  llvm::SmallBitVector missing(op.getNumDims(), true);
  for (auto [axis, result] : llvm::enumerate(map.getResults())) {
    if (shape[axis] == 1 && result == 0 && !isDynamicInBody(op, output, axis))
      continue;
    auto dim = dyn_cast<AffineDimExpr>(result);
    // A `?` in the body keeps its dimension when the output's type is refined.
    bool needsZero = shape[axis] == 1 && !isDynamicInBody(op, output, axis);
    if (needsZero || !dim || !missing[dim.getPosition()])
      return emitError() << "give axis " << axis
                         << (needsZero ? " the index 0"
                                       : " a dimension of its own");
    missing.reset(dim.getPosition());
  }
  if (missing.any() && missing != rowDims)
    return emitError() << "use all dimensions, or all but those of a row";
  return success();
}

static LogicalResult verifySchedules(FusionOp op, ArrayAttr schedules) {
  if (!schedules.empty() &&
      llvm::all_of(schedules, llvm::IsaPred<GpuScheduleAttr>)) {
    if (cast<GpuScheduleAttr>(schedules.getValue().back()).hasConditions())
      return op.emitOpError("requires a last schedule that always applies, but "
                            "that one has conditions");
    return success();
  }
  if (schedules.empty() ||
      !llvm::all_of(schedules, llvm::IsaPred<ScheduleAttr>))
    return op.emitOpError("requires a list of #mgb.schedule, but has ")
           << schedules;
  if (cast<ScheduleAttr>(schedules.getValue().back()).getMaxRow())
    return op.emitOpError("requires a last schedule that always applies, but "
                          "that one has a max_row");
  return success();
}

LogicalResult FusionOp::verify() {
  if (getOutputs().empty())
    return emitOpError("requires at least one output");
  if (getMaps().size() != getOutputs().size())
    return emitOpError("requires a map for each of its ")
           << getOutputs().size() << " outputs, but has " << getMaps().size();
  if (!hasPureTensorSemantics() && !hasPureBufferSemantics())
    return emitOpError("requires tensors or memrefs, but has both");
  if (getNumDims() > 2 * kMaxRank)
    return emitOpError("has ")
           << getNumDims() << " dimensions, but the limit is " << 2 * kMaxRank;

  llvm::SmallBitVector rowDims(getNumDims());
  for (int64_t dim : getRowDims()) {
    if (dim < 0 || dim >= getNumDims() || rowDims[dim])
      return emitOpError("requires distinct row_dims below ")
             << getNumDims() << ", but has " << dim;
    rowDims.set(dim);
  }
  for (unsigned output : llvm::seq<unsigned>(getOutputs().size())) {
    if (failed(verifyMap(*this, output, rowDims)))
      return failure();
  }
  return getSchedules() ? verifySchedules(*this, *getSchedules()) : success();
}

SmallVector<OpOperand *> FusionOp::getGatherIndices() {
  SmallVector<OpOperand *> indices;
  for (GatherOp gather : getBody()->getOps<GatherOp>())
    llvm::append_range(indices,
                       llvm::make_pointer_range(gather.getIndicesMutable()));
  return indices;
}

static LogicalResult verifyGathers(FusionOp op) {
  for (GatherOp gather : op.getBody()->getOps<GatherOp>()) {
    Operation *source = gather.getInput().getDefiningOp();
    while (source && GatherOp::canReadThrough(source))
      source =
          isa<IotaOp>(source) ? nullptr : source->getOperand(0).getDefiningOp();
    if (source)
      return gather.emitOpError("must read one of its fusion's inputs, but "
                                "reads the result of '")
             << source->getName() << "'";
  }
  if (!op.getFaults())
    return success();
  auto type = MemRefType::get(std::ssize(op.getGatherIndices()),
                              IntegerType::get(op.getContext(), 64));
  if (op.getFaults().getType() != type)
    return op.emitOpError("requires faults of type ")
           << type << ", but has " << op.getFaults().getType();
  return success();
}

LogicalResult FusionOp::verifyRegions() {
  auto argumentTypes =
      llvm::map_to_vector(getInputs().getTypes(), getValueType);
  auto standsFor = [](BlockArgument argument, Value input) {
    if (!isa<RankedTensorType>(argument.getType()))
      return argument.getType() == getValueType(input.getType());
    return isa<ShapedType>(input.getType()) && refines(input, argument);
  };
  if (!llvm::equal(getBody()->getArguments(), getInputs(), standsFor))
    return emitOpError("requires block arguments of types (")
           << argumentTypes << "), but has (" << getBody()->getArgumentTypes()
           << ")";

  for (Operation &op : *getBody()) {
    if (!isa<Operator, SconstOp, YieldOp>(op) ||
        llvm::any_of(op.getResultTypes(), llvm::IsaPred<MemRefType>))
      return op.emitOpError("cannot be in a fusion, which holds only mgb "
                            "operators on tensors, and mgb.sconst");
    auto reduce = dyn_cast<ReduceOp>(op);
    size_t axes = reduce ? reduce.getLoopAxes().size() : 0;
    if (axes != 0 && axes != getRowDims().size())
      return op.emitOpError("reduces ") << axes << " axes, but its fusion has "
                                        << getRowDims().size() << " row_dims";
  }

  if (getYieldedValues().size() != getOutputs().size())
    return emitOpError("has ") << getOutputs().size() << " outputs, but yields "
                               << getYieldedValues().size() << " values";
  for (auto [number, value, output] :
       llvm::enumerate(getYieldedValues(), getOutputs())) {
    if (!refines(output, value))
      return emitOpError("yields ")
             << value.getType() << " for output " << number << " of type "
             << output.getType();
  }
  return verifyGathers(*this);
}

void FusionOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : (*this)->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    if (isDpsInit(&operand))
      effects.emplace_back(MemoryEffects::Write::get(), &operand, /*stage=*/1,
                           /*effectOnFullRegion=*/true);
    else if (operand.getOperandNumber() >= getInputs().size())
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
    else
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  }
}

LogicalResult FusionOp::reifyResultShapes(OpBuilder &builder,
                                          ReifiedRankedShapedTypeDims &shapes) {
  for (OpResult result : getResults())
    shapes.push_back(tensor::getMixedSizes(builder, getLoc(),
                                           getTiedOpOperand(result)->get()));
  return success();
}
