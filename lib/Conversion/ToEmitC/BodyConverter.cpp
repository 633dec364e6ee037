//===- BodyConverter.cpp - Values, calls and control flow in C ------------===//

#include "BodyConverter.h"

#include "Expressions.h"
#include "ScalarOps.h"

#include "Mgb/Codegen/SourceFunctions.h"

using namespace mlir;
using namespace mlir::mgb;

static StringRef getName(const CBuilder &c) {
  return c.isCuda() ? "CUDA source" : "C source";
}

SmallVector<Type> mgb::getAllPartTypes(TypeRange types) {
  SmallVector<Type> all;
  for (Type type : types)
    all.append(getPartTypes(type));
  return all;
}

LogicalResult mgb::checkTypes(const CBuilder &c, Operation *op,
                              TypeRange types) {
  for (Type type : types) {
    auto memref = dyn_cast<MemRefType>(type);
    if (getPartTypes(type).empty() ||
        (isa<VectorType>(memref ? memref.getElementType() : type) &&
         !c.isCuda()))
      return op->emitOpError("uses ")
             << type << ", which " << getName(c) << " cannot hold";
  }
  return success();
}

void BodyConverter::bind(ValueRange values, ValueRange parts) {
  for (Value value : values) {
    size_t count = getPartTypes(value.getType()).size();
    mapping[value] = Parts(parts.take_front(count));
    parts = parts.drop_front(count);
  }
}

Parts BodyConverter::lookup(ValueRange values) const {
  Parts parts;
  for (Value value : values)
    parts.append(mapping.at(value));
  return parts;
}

Buffer BodyConverter::lookupBuffer(Value memref) {
  return Buffer::fromParts(c, cast<MemRefType>(memref.getType()),
                           lookup(memref));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Parts BodyConverter::declareVariables(TypeRange types) {
  return llvm::map_to_vector<1>(getAllPartTypes(types),
                                [&](Type type) { return c.variable(type); });
}

void BodyConverter::assign(ValueRange variables, ValueRange values) {
  for (auto [variable, part] : llvm::zip_equal(variables, lookup(values)))
    c.assign(variable, part);
}

void BodyConverter::bindToVariables(ValueRange values, ValueRange variables) {
  bind(values, llvm::map_to_vector(variables, [&](Value variable) {
         return c.load(variable);
       }));
}

/// Emits a block that leaves what it yields in `variables`.
LogicalResult BodyConverter::convertInto(Block &block, ValueRange variables) {
  if (failed(convert(block)))
    return failure();
  assign(variables, block.getTerminator()->getOperands());
  return success();
}

LogicalResult BodyConverter::convertFor(scf::ForOp loop) {
  Parts carried = declareVariables(loop.getResultTypes());
  assign(carried, loop.getInitArgs());
  auto getBound = [&](Value bound) {
    return loop.getUnsignedCmp() ? c.asUnsigned(lookupScalar(bound))
                                 : c.asSigned(lookupScalar(bound));
  };
  Value lower = getBound(loop.getLowerBound());
  Value upper = getBound(loop.getUpperBound());
  Value step = getBound(loop.getStep());
  // To unroll the loop, CUDA would divide by its step.
  if (c.isCuda() && !c.getInteger(step))
    c.statement("#pragma unroll 1");
  auto copy = emitc::ForOp::create(c, lower, upper, step);

  c.setInsertionPointToStart(copy.getBody());
  Value counter = loop.getInductionVar();
  bind(counter, c.resize(copy.getInductionVar(), getCType(counter.getType())));
  bindToVariables(loop.getRegionIterArgs(), carried);
  if (failed(convertInto(*loop.getBody(), carried)))
    return failure();
  c.setInsertionPointAfter(copy);
  bindToVariables(loop.getResults(), carried);
  return success();
}

LogicalResult BodyConverter::convertIf(scf::IfOp branch) {
  Parts results = declareVariables(branch.getResultTypes());
  auto copy = c.branch(lookupScalar(branch.getCondition()),
                       /*withElse=*/branch.elseBlock() != nullptr);
  for (auto [from, to] : llvm::zip(branch.getRegions(), copy.getRegions())) {
    if (from->empty())
      continue;
    c.setInsertionPointToStart(&to->front());
    if (failed(convertInto(from->front(), results)))
      return failure();
  }
  c.setInsertionPointAfter(copy);
  bindToVariables(branch.getResults(), results);
  return success();
}

/// do { before; if (condition) after; } while (condition);
LogicalResult BodyConverter::convertWhile(scf::WhileOp loop) {
  Parts carried = declareVariables(loop.getInits().getTypes());
  Parts results = declareVariables(loop.getResultTypes());
  Value continues = c.variable(c.getI1Type());
  assign(carried, loop.getInits());
  auto copy = emitc::DoOp::create(c);

  c.createBlock(&copy.getBodyRegion());
  bindToVariables(loop.getBeforeArguments(), carried);
  if (failed(convert(*loop.getBeforeBody())))
    return failure();
  scf::ConditionOp exit = loop.getConditionOp();
  Value condition = lookupScalar(exit.getCondition());
  c.assign(continues, condition);
  assign(results, exit.getArgs());
  if (!carried.empty() || !loop.getAfterBody()->without_terminator().empty()) {
    auto after = c.branch(condition);
    c.setInsertionPointToStart(&after.getThenRegion().front());
    bind(loop.getAfterArguments(), lookup(exit.getArgs()));
    if (failed(convertInto(*loop.getAfterBody(), carried)))
      return failure();
  }

  c.createBlock(&copy.getConditionRegion());
  Value test = wrapInExpression(c.load(continues).getDefiningOp());
  emitc::YieldOp::create(c, test);
  c.setInsertionPointAfter(copy);
  bindToVariables(loop.getResults(), results);
  return success();
}

//===----------------------------------------------------------------------===//
// Other ops
//===----------------------------------------------------------------------===//

BodyConverter::Results BodyConverter::emitCall(func::CallOp call) {
  Parts results = c.call(getAllPartTypes(call.getResultTypes()),
                         call.getCallee(), lookup(call.getOperands()));
  if (results.size() == 1 &&
      symbols.lookup(call.getCalleeAttr().getAttr())->hasAttr(kPureAttrName))
    markPure(results.front());
  return results;
}

BodyConverter::Results BodyConverter::emitOp(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return emitCall(call);
  // These only add or drop signedness, or take bools as bytes.
  if (isa<UnrealizedConversionCastOp>(op) &&
      getAllPartTypes(op->getOperandTypes()) ==
          getAllPartTypes(op->getResultTypes()))
    return lookup(op->getOperands());
  if (Results results = emitMemoryOp(op))
    return results;
  if (Results results = c.isCuda() ? emitGpuOp(op) : std::nullopt)
    return results;
  if (Value result = emitScalarOp(c, op, lookup(op->getOperands())))
    return Parts{result};
  return std::nullopt;
}

LogicalResult BodyConverter::convert(Operation *op) {
  c.setLoc(op->getLoc());
  if (failed(checkTypes(c, op, op->getResultTypes())))
    return failure();
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return convertFor(loop);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return convertIf(branch);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return convertWhile(loop);
  Results results = emitOp(op);
  if (!results)
    return op->emitOpError("has no counterpart in ") << getName(c);
  bind(op->getResults(), *results);
  return success();
}

LogicalResult BodyConverter::convert(Block &block) {
  return success(llvm::all_of(block.without_terminator(), [&](Operation &op) {
    return succeeded(convert(&op));
  }));
}
