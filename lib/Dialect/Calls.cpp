//===- Calls.cpp - Calls of external functions, and their shapes ----------===//

#include "Broadcasting.h"
#include "Mgb/Dialect/Ops.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::mgb;

static FailureOr<ExternOp> findPrototype(Operation *op,
                                         FlatSymbolRefAttr name) {
  if (ExternOp prototype = ExternOp::lookup(op, name))
    return prototype;
  return op->emitOpError("calls ") << name << ", which is no mgb.extern";
}

static InFlightDiagnostic emitMismatch(Operation *op, ExternOp prototype) {
  InFlightDiagnostic error = op->emitOpError("does not match @");
  error << prototype.getSymName()
        << llvm::to_string(prototype.getFunctionType()) << ": ";
  error.attachNote(prototype.getLoc()) << "declared here";
  return error;
}

/// `role` is "argument" or "result". A scalar function takes any shape.
static LogicalResult verifyTypes(Operation *op, ExternOp prototype,
                                 StringRef role, TypeRange found,
                                 TypeRange declared) {
  if (found.size() != declared.size())
    return emitMismatch(op, prototype)
           << "it has " << found.size() << " " << role << "s";
  for (auto [position, type, wanted] : llvm::enumerate(found, declared)) {
    if (getElementTypeOrSelf(type) != getElementTypeOrSelf(wanted) ||
        (!prototype.isScalar() && failed(verifyCompatibleShape(type, wanted))))
      return emitMismatch(op, prototype)
             << role << " " << position << " is " << type;
  }
  return success();
}

//===----------------------------------------------------------------------===//
// mgb.call
//===----------------------------------------------------------------------===//

ExternOp mgb::CallOp::getPrototype() {
  return ExternOp::lookup(*this, getCalleeAttr());
}

/// What the shape rule speaks of: an array's extents, or an index's value.
static AffineExprs getSizes(Value input, SymbolicShapes &shapes) {
  return input.getType().isIndex() ? AffineExprs{shapes.getIndex(input)}
                                   : shapes.getExtents(input);
}

/// The sizes that a tensor function's prototype states for each parameter, and
/// then each result. Those that it leaves open are null.
static SmallVector<AffineExprs>
applyShapeRule(ExternOp prototype, ValueRange inputs, SymbolicShapes &shapes) {
  SmallVector<AffineExprs> stated;
  if (!prototype.getShapes()) {
    FunctionType type = prototype.getFunctionType();
    for (Type value :
         llvm::concat<const Type>(type.getInputs(), type.getResults())) {
      AffineExprs &extents = stated.emplace_back();
      auto tensor = dyn_cast<RankedTensorType>(value);
      for (int64_t extent : tensor ? tensor.getShape() : ArrayRef<int64_t>())
        extents.push_back(ShapedType::isStatic(extent)
                              ? shapes.getConstant(extent)
                              : AffineExpr());
    }
    return stated;
  }

  auto maps =
      llvm::to_vector(prototype.getShapes()->getAsValueRange<AffineMapAttr>());
  AffineExprs values(maps.front().getNumSymbols());
  for (auto [input, map] : llvm::zip_first(inputs, maps)) {
    for (auto [size, expr] :
         llvm::zip_equal(getSizes(input, shapes), map.getResults())) {
      if (auto name = dyn_cast<AffineSymbolExpr>(expr)) {
        AffineExpr &value = values[name.getPosition()];
        value = value ? preferConstant(value, size) : size;
      }
    }
  }
  for (AffineMap map : maps)
    stated.push_back(
        llvm::map_to_vector<4>(map.getResults(), [&](AffineExpr expr) {
          return expr.replaceSymbols(values);
        }));
  return stated;
}

SmallVector<AffineExprs> mgb::CallOp::getResultExtents(SymbolicShapes &shapes) {
  ExternOp prototype = getPrototype();
  if (prototype.isScalar())
    return {getBroadcastExtents(getInputs(), shapes)};
  return llvm::to_vector(llvm::drop_begin(
      applyShapeRule(prototype, getInputs(), shapes), getInputs().size()));
}

SmallVector<Requirement> mgb::CallOp::getRequirements(SymbolicShapes &shapes) {
  SmallVector<Requirement> requirements;
  ExternOp prototype = getPrototype();
  if (prototype.isScalar()) {
    requireCommonShape(getInputs(), shapes, requirements);
  } else {
    SmallVector<AffineExprs> stated =
        applyShapeRule(prototype, getInputs(), shapes);
    for (auto [input, wanted] : llvm::zip_first(getInputs(), stated)) {
      for (auto [size, extent] : llvm::zip(getSizes(input, shapes), wanted)) {
        if (extent && size != extent)
          requirements.push_back({"the extents that its prototype states",
                                  std::nullopt, size, Requirement::Equal,
                                  extent});
      }
    }
  }

  ValueRange results = getOutputs().empty() ? ValueRange(getResults())
                                            : ValueRange(getOutputs());
  SmallVector<AffineExprs> allExtents = getResultExtents(shapes);
  for (auto [result, extents] : llvm::zip(results, allExtents)) {
    for (auto [axis, stated] : llvm::enumerate(getShape(result))) {
      auto symbol = dyn_cast<AffineSymbolExpr>(extents[axis]);
      if (ShapedType::isStatic(stated))
        requirements.push_back({"the result's stated extent", axis,
                                extents[axis], Requirement::Equal,
                                shapes.getConstant(stated)});
      else if (!symbol || !shapes.getSymbols()[symbol.getPosition()].axis)
        requirements.push_back({"a result extent that is not negative", axis,
                                shapes.getConstant(0), Requirement::AtMost,
                                extents[axis]});
    }
  }
  return requirements;
}

LogicalResult mgb::CallOp::verify() {
  auto isMemRef = llvm::IsaPred<MemRefType>;
  if (getOutputs().empty())
    return success();
  bool isOnBuffers =
      getNumResults() == 0 && llvm::all_of(getOutputs().getTypes(), isMemRef) &&
      llvm::none_of(getInputs().getTypes(), llvm::IsaPred<TensorType>);
  bool isOnTensors = llvm::none_of(getOperandTypes(), isMemRef) &&
                     llvm::equal(getResultTypes(), getOutputs().getTypes());
  if (!isOnBuffers && !isOnTensors)
    return emitOpError("requires tensors and a result for each of its outs, or "
                       "memrefs and no results");
  return success();
}

LogicalResult mgb::CallOp::verifyInputs(ExternOp prototype) {
  return verifyTypes(*this, prototype, "argument", getInputs().getTypes(),
                     prototype.getFunctionType().getInputs());
}

LogicalResult mgb::CallOp::verifySymbolUses(SymbolTableCollection &) {
  FailureOr<ExternOp> prototype = findPrototype(*this, getCalleeAttr());
  if (failed(prototype) || failed(verifyInputs(*prototype)))
    return failure();
  bool hasOuts = !getOutputs().empty();
  if (failed(verifyTypes(*this, *prototype, "result",
                         hasOuts ? TypeRange(getOutputs())
                                 : TypeRange(getResults()),
                         prototype->getFunctionType().getResults())))
    return failure();

  SymbolicShapes shapes(getContext());
  auto isMemRef = llvm::IsaPred<MemRefType>;
  if (prototype->isScalar()) {
    if (hasOuts)
      return emitMismatch(*this, *prototype) << "a scalar function has no outs";
    size_t rank = getResultExtents(shapes).front().size();
    if (getShape(getResult(0)).size() != rank)
      return emitMismatch(*this, *prototype)
             << "its arguments broadcast to rank " << rank
             << ", but its result is " << getResult(0).getType();
  } else if (!hasOuts && (llvm::any_of(getOperandTypes(), isMemRef) ||
                          llvm::any_of(getResultTypes(), isMemRef))) {
    return emitMismatch(*this, *prototype) << "memrefs need outs";
  }
  for (const Requirement &requirement : getRequirements(shapes)) {
    if (requirement.evaluate() == false)
      return emitMismatch(*this, *prototype)
             << "it " << requirement.describeFailure(shapes);
  }
  return success();
}

void mgb::CallOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &input : getInputsMutable()) {
    if (isa<MemRefType>(input.get().getType()))
      effects.emplace_back(MemoryEffects::Read::get(), &input);
  }
  for (OpOperand &output : getOutputsMutable()) {
    if (isa<MemRefType>(output.get().getType()))
      effects.emplace_back(MemoryEffects::Write::get(), &output);
  }
  for (OpResult result : getResults()) {
    if (isa<MemRefType>(result.getType()))
      effects.emplace_back(MemoryEffects::Allocate::get(), result);
  }
}

//===----------------------------------------------------------------------===//
// mgb.Apply and mgb.evaluate
//===----------------------------------------------------------------------===//

static FailureOr<ExternOp> findScalarPrototype(Operation *op,
                                               FlatSymbolRefAttr name) {
  FailureOr<ExternOp> prototype = findPrototype(op, name);
  if (succeeded(prototype) && !prototype->isScalar())
    return emitMismatch(op, *prototype) << "that is a tensor function";
  return prototype;
}

ExternOp ApplyOp::getPrototype() {
  return ExternOp::lookup(*this, getCalleeAttr());
}

LogicalResult ApplyOp::verify() {
  if (getInputs().empty())
    return emitOpError("requires at least one operand");
  return success();
}

LogicalResult ApplyOp::verifySymbolUses(SymbolTableCollection &) {
  FailureOr<ExternOp> prototype = findScalarPrototype(*this, getCalleeAttr());
  if (failed(prototype))
    return failure();
  FunctionType type = prototype->getFunctionType();
  return success(succeeded(verifyTypes(*this, *prototype, "argument",
                                       getOperandTypes(), type.getInputs())) &&
                 succeeded(verifyTypes(*this, *prototype, "result", getType(),
                                       type.getResults())));
}

LogicalResult EvaluateOp::verifySymbolUses(SymbolTableCollection &) {
  FailureOr<ExternOp> prototype = findScalarPrototype(*this, getCalleeAttr());
  if (failed(prototype))
    return failure();
  FunctionType type = prototype->getLoweredType(getLanes());
  if (type !=
      FunctionType::get(getContext(), getInputs().getTypes(), getType()))
    return emitMismatch(*this, *prototype) << "it must have type " << type;
  if (getMask() &&
      failed(verifyCompatibleShape(getMask().getType(), getType())))
    return emitOpError("requires a mask of its result's shape");
  return success();
}
