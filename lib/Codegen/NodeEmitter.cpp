//===- NodeEmitter.cpp - The element emitter ------------------------------===//

#include "Mgb/Codegen/NodeEmitter.h"

#include "Mgb/Codegen/Accumulators.h"
#include "Mgb/Codegen/ElementBody.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Transforms/Places.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::mgb;

static bool allowsFastMath(ElemwiseOp op) {
  auto module = op->getParentOfType<ModuleOp>();
  return llvm::is_contained({Mode::ADD, Mode::SUB, Mode::MUL, Mode::TRUE_DIV},
                            op.getMode()) &&
         module && module->hasAttr(kFastMathAttrName);
}

/// Lets LLVM contract, reassociate and use reciprocals in the op that gives
/// `value`. Infinities and NaNs keep their meaning.
static void relax(Value value) {
  using arith::FastMathFlags;
  TypeSwitch<Operation *>(value.getDefiningOp())
      .Case<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp>(
          [](auto op) {
            op.setFastmath(FastMathFlags::contract | FastMathFlags::reassoc |
                           FastMathFlags::arcp);
          });
}

NodeEmitter::NodeEmitter(const KernelGraph &graph,
                         ImplicitLocOpBuilder &builder, ValueRange operands)
    : graph(graph), builder(builder), operands(operands),
      dims(graph.getExtents().size()),
      symbols(materializeSymbols(builder, graph, operands)),
      values(graph.getNodes().size()) {}

unsigned NodeEmitter::getLanes(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getNumElements() : 0;
}

Value NodeEmitter::broadcast(Value value, unsigned lanes) {
  if (lanes == 0 || getLanes(value) != 0)
    return value;
  Value &vector = broadcasts[{value, lanes}];
  if (!vector) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(value);
    vector = builder.createOrFold<vector::BroadcastOp>(
        VectorType::get(lanes, value.getType()), value);
  }
  return vector;
}

void NodeEmitter::unifyLanes(MutableArrayRef<Value> values) {
  unsigned lanes = 0;
  for (Value value : values)
    lanes = std::max(lanes, getLanes(value));
  for (Value &value : values)
    value = broadcast(value, lanes);
}

Value NodeEmitter::emitGuards(ArrayRef<AffineExpr> guards) {
  Value all;
  for (AffineExpr guard : guards) {
    if (llvm::is_contained(knownGuards, guard))
      continue;
    std::array sides{emitGuardIndex(guard), emitIndex(getZero())};
    unifyLanes(sides);
    Value holds = builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sge,
                                                      sides[0], sides[1]);
    if (matchPattern(holds, m_One()))
      continue;
    if (all) {
      sides = {all, holds};
      unifyLanes(sides);
      holds = builder.createOrFold<arith::AndIOp>(sides[0], sides[1]);
    }
    all = holds;
  }
  return all;
}

Value NodeEmitter::emitCount(AffineExpr expr) {
  Value index = emitIndex(expr);
  return builder.createOrFold<arith::IndexCastOp>(
      withElementType(index.getType(), builder.getI64Type()), index);
}

Value NodeEmitter::emitCompute(const KernelNode &node, ValueRange inputs) {
  if (auto constant = dyn_cast<SconstOp>(node.op))
    return emitConstant(builder, constant.getValue(), node.elementType);
  if (auto convert = dyn_cast<TypeCvtOp>(node.op))
    return emitCast(builder, inputs.front(), convert.getSourceElementType(),
                    convert.getResultElementType());
  if (auto reduce = dyn_cast<ReduceOp>(node.op)) {
    // All of its axes have extent 1.
    unsigned lanes = getLanes(inputs.front());
    Accumulators one(builder, reduce, {lanes});
    one.add(inputs, broadcast(emitCount(getZero()), lanes), /*mask=*/{});
    return one.finish(emitCount(getZero() + 1)).front();
  }
  auto elemwise = cast<ElemwiseOp>(node.op);
  Value result = emitElemwise(builder, elemwise.getMode(),
                              elemwise.getOperandElementType(), inputs);
  if (allowsFastMath(elemwise))
    relax(result);
  if (!elemwise.getModeInfo().isPredicate)
    return result;
  return emitCast(builder, result, builder.getI1Type(), node.elementType);
}

/// `mask` in all of `lanes`, but for those that are no elements. Null is true.
Value NodeEmitter::restrictToElements(Value mask, unsigned lanes) {
  if (mask)
    mask = broadcast(mask, lanes);
  Value inRange = lanes == 0 ? Value() : getLaneMask();
  if (!mask || !inRange)
    return mask ? mask : inRange;
  return arith::AndIOp::create(builder, mask, inRange);
}

Value NodeEmitter::emitApply(const KernelNode &node,
                             SmallVector<Value> inputs) {
  Value mask = emitGuards(node.access.guards);
  inputs.front() = broadcast(inputs.front(), mask ? getLanes(mask) : 0);
  unifyLanes(inputs);
  unsigned lanes = getLanes(inputs.front());
  mask = restrictToElements(mask, lanes);
  Type type = getRegisterType(node.elementType);
  return EvaluateOp::create(
      builder, lanes == 0 ? type : VectorType::get(lanes, type),
      cast<ApplyOp>(node.op).getCalleeAttr(), inputs, mask);
}

Value NodeEmitter::emitChoice(const KernelNode &node) {
  auto untested =
      llvm::filter_to_vector<4>(node.access.guards, [&](AffineExpr guard) {
        return !llvm::is_contained(knownGuards, guard);
      });
  Value condition = emitGuards(untested);
  if (condition && (!branchesOnGuards || getLanes(condition) != 0)) {
    emitNodes(node.operands);
    std::array inputs{condition, values[node.operands[1]],
                      values[node.operands[0]]};
    unifyLanes(inputs);
    return arith::SelectOp::create(builder, inputs[0], inputs[1], inputs[2]);
  }

  unsigned lanes = getNodeLanes(node);
  auto emitSide = [&](bool holds) {
    llvm::SaveAndRestore outside(knownGuards);
    if (holds)
      knownGuards.append(untested);
    else if (untested.size() == 1)
      knownGuards.push_back(normalize(-untested.front() - 1));
    NodeId id = node.operands[holds ? 1 : 0];
    Value value;
    emitScope([&] {
      emitNodes(id);
      value = broadcast(values[id], lanes);
    });
    return value;
  };
  if (!condition || matchPattern(condition, m_Zero()))
    return emitSide(!condition);

  Type type = getRegisterType(node.elementType);
  auto branch = scf::IfOp::create(
      builder, lanes == 0 ? type : VectorType::get(lanes, type), condition,
      /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  for (bool holds : {true, false}) {
    builder.setInsertionPointToEnd(holds ? branch.thenBlock()
                                         : branch.elseBlock());
    scf::YieldOp::create(builder, emitSide(holds));
  }
  return branch.getResult(0);
}

bool NodeEmitter::isInMemory(const KernelNode &node) const {
  return isa<MemRefType>(operands[node.buffer].getType());
}

Value NodeEmitter::emitCoordinate(Value lookup) {
  return builder.createOrFold<arith::IndexCastOp>(
      withElementType(lookup.getType(), builder.getIndexType()), lookup);
}

void NodeEmitter::emitFault(const KernelNode &node, Value index,
                            Value isOutside) {
  Value matters = emitGuards(node.access.guards);
  unsigned lanes = std::max(getLanes(index), matters ? getLanes(matters) : 0);
  Value fails = broadcast(isOutside, lanes);
  if (Value mask = restrictToElements(matters, lanes))
    fails = arith::AndIOp::create(builder, fails, mask);
  Value anyFails = lanes == 0 ? fails
                              : vector::ReductionOp::create(
                                    builder, vector::CombiningKind::OR, fails);

  FusionOp fusion = graph.getFusion();
  if (!fusion.getFaults()) {
    Value yes = arith::ConstantOp::create(builder, builder.getBoolAttr(true));
    cf::AssertOp::create(
        builder, arith::XOrIOp::create(builder, anyFails, yes),
        describeIndexCheck(*fusion.getGatherIndices()[node.buffer],
                           describePlace(node.loc)));
    return;
  }
  auto branch = scf::IfOp::create(builder, anyFails, /*withElseRegion=*/false);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  if (getLanes(index) != 0) {
    Value zeros = arith::ConstantOp::create(
        builder, builder.getZeroAttr(index.getType()));
    index = vector::ReductionOp::create(
        builder, vector::CombiningKind::MAXUI,
        arith::SelectOp::create(builder, fails, index, zeros));
  }
  Value slot = arith::ConstantIndexOp::create(builder, node.buffer);
  memref::StoreOp::create(builder, index, operands.back(), slot);
}

Value NodeEmitter::emitLookup(const KernelNode &node, Value index) {
  Type type = graph.getNodes()[node.operands.front()].elementType;
  index = emitCast(builder, index, type, node.elementType);
  Value extent =
      broadcast(emitCount(node.access.index.front()), getLanes(index));
  Value zero = broadcast(emitCount(getZero()), getLanes(index));
  Value position = index;
  if (!type.isUnsignedInteger()) {
    Value isNegative =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, index, zero);
    position = arith::SelectOp::create(
        builder, isNegative, arith::AddIOp::create(builder, index, extent),
        index);
  }
  Value isOutside = arith::CmpIOp::create(builder, arith::CmpIPredicate::uge,
                                          position, extent);
  emitFault(node, index, isOutside);
  return arith::SelectOp::create(builder, isOutside, zero, position);
}

/// Emits a load or a position, whose `inputs` are its lookups.
Value NodeEmitter::emitElement(const KernelNode &node, ValueRange inputs) {
  auto emit = [&] {
    if (node.kind == KernelNode::Position)
      return emitCast(builder, emitCount(node.access.index.front()),
                      builder.getI64Type(), node.elementType);
    return isInMemory(node)
               ? fromMemory(builder, emitLoad(node), node.elementType)
               : emitLoad(node);
  };
  if (inputs.empty())
    return emit();

  auto coordinates = llvm::map_to_vector(
      inputs, [&](Value lookup) { return emitCoordinate(lookup); });
  llvm::SaveAndRestore<ArrayRef<Value>> inGather(lookups, coordinates);
  llvm::SaveAndRestore outside(dims);
  dims.truncate(graph.getExtents().size());
  dims.append(coordinates);
  return emit();
}

Value NodeEmitter::emitNode(const KernelNode &node) {
  builder.setLoc(node.loc);
  auto inputs =
      llvm::map_to_vector(node.operands, [&](NodeId id) { return values[id]; });
  switch (node.kind) {
  case KernelNode::Load:
  case KernelNode::Position:
    return emitElement(node, inputs);
  case KernelNode::Lookup:
    return emitLookup(node, inputs.front());
  case KernelNode::Store:
    emitStore(node, isInMemory(node) ? toMemory(builder, inputs.front())
                                     : inputs.front());
    return inputs.front();
  case KernelNode::Argument:
    return operands[node.buffer];
  case KernelNode::Absent:
    return arith::ConstantOp::create(
        builder, builder.getZeroAttr(getRegisterType(node.elementType)));
  case KernelNode::Compute:
    if (isa<ApplyOp>(node.op))
      return emitApply(node, inputs);
    unifyLanes(inputs);
    return emitCompute(node, inputs);
  case KernelNode::Choose:
    return emitChoice(node);
  case KernelNode::Reduce:
    break;
  }
  llvm_unreachable("a reduction is defined by its sweep");
}

void NodeEmitter::define(NodeId id, Value value) {
  values[id] = value;
  defined.push_back(id);
}

/// Stores are the last nodes, so every load here precedes every store.
void NodeEmitter::emitNodes(ArrayRef<NodeId> roots) {
  llvm::SetVector<NodeId> missing;
  auto require = [&](NodeId id) {
    if (values[id] || missing.contains(id))
      return;
    if (Value kept = recall(id))
      define(id, kept);
    else
      missing.insert(id);
  };
  llvm::for_each(roots, require);
  for (size_t next = 0; next < missing.size(); ++next)
    llvm::for_each(graph.getNodes()[missing[next]].operands, require);

  auto isLeftToChoice = [&](NodeId id) {
    for (std::optional<NodeId> choice = graph.getNodes()[id].sideOf; choice;
         choice = graph.getNodes()[*choice].sideOf) {
      if (missing.contains(*choice))
        return true;
    }
    return false;
  };
  SmallVector<NodeId> order(missing.getArrayRef());
  if (branchesOnGuards)
    llvm::erase_if(order, isLeftToChoice);
  llvm::sort(order);
  for (NodeId id : order) {
    define(id, emitNode(graph.getNodes()[id]));
    onEmitted(id, values[id]);
  }
  builder.setLoc(graph.getFusion().getLoc());
}

void NodeEmitter::emitScope(function_ref<void()> body) {
  size_t numOutside = defined.size();
  body();
  while (defined.size() > numOutside)
    values[defined.pop_back_val()] = {};
}
