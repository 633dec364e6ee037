//===- Expressions.cpp - From single ops to readable lines ----------------===//

#include "Expressions.h"

#include "Mgb/Codegen/SourceFunctions.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::mgb;

/// About a line's worth.
static constexpr size_t kMaxOpsPerExpression = 6;

Value mgb::markPure(Value value) {
  value.getDefiningOp()->setAttr(kPureAttrName,
                                 UnitAttr::get(value.getContext()));
  return value;
}

static bool isPureOperator(Operation *op) {
  if (isa<emitc::CallOpaqueOp, emitc::LoadOp>(op))
    return op->hasAttr(kPureAttrName);
  return isa<emitc::CExpressionInterface>(op);
}

static bool isUnused(Operation *op) {
  return op->use_empty() &&
         (isPureOperator(op) || isa<emitc::LiteralOp, emitc::LoadOp,
                                    emitc::MemberOp, emitc::SubscriptOp>(op));
}

/// Whether `operand` reads well within `user`. Few know where the bitwise and
/// logical operators rank, and compilers warn of them.
static bool readsWellIn(Operation *operand, Operation *user) {
  if (isa<emitc::CallOpaqueOp, emitc::CastOp, emitc::LoadOp>(operand) ||
      isa<emitc::CallOpaqueOp, emitc::CastOp>(user))
    return true;
  if (isa<emitc::ConditionalOp>(operand))
    return false;
  if (isa<emitc::ConditionalOp>(user))
    return true;
  if (isa<emitc::LogicalAndOp, emitc::LogicalOrOp>(user))
    return isa<emitc::CmpOp, emitc::LogicalNotOp>(operand);
  auto isArithmetic = llvm::IsaPred<emitc::AddOp, emitc::SubOp, emitc::MulOp,
                                    emitc::DivOp, emitc::RemOp>;
  return isArithmetic(operand) &&
         (isArithmetic(user) || isa<emitc::CmpOp>(user));
}

emitc::ExpressionOp mgb::wrapInExpression(ArrayRef<Operation *> ops) {
  SetVector<Value> inputs;
  for (Operation *op : ops)
    for (Value operand : op->getOperands())
      if (!llvm::is_contained(ops, operand.getDefiningOp()))
        inputs.insert(operand);

  Value result = ops.back()->getResult(0);
  ImplicitLocOpBuilder builder(result.getLoc(), ops.back());
  auto expression = emitc::ExpressionOp::create(builder, result.getType(),
                                                inputs.getArrayRef());
  result.replaceAllUsesWith(expression);
  Block &body = expression.createBody();
  for (Operation *op : ops) {
    op->moveBefore(&body, body.end());
    for (auto [input, argument] : llvm::zip_equal(inputs, body.getArguments()))
      op->replaceUsesOfWith(input, argument);
  }
  builder.setInsertionPointToEnd(&body);
  emitc::YieldOp::create(builder, result);
  return expression;
}

void mgb::formExpressions(emitc::FuncOp function) {
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isUnused(op))
      op->erase();
  });

  // Each op starts a tree, and takes over the trees of its operands.
  llvm::MapVector<Operation *, SmallVector<Operation *>> trees;
  function.walk([&](Operation *op) {
    if (!isPureOperator(op) || isa<emitc::ExpressionOp>(op->getParentOp()))
      return;
    SmallVector<Operation *> tree;
    for (Value operand : op->getOperands()) {
      auto *below = trees.find(operand.getDefiningOp());
      if (below != trees.end() && operand.hasOneUse() &&
          below->first->getBlock() == op->getBlock() &&
          tree.size() + below->second.size() < kMaxOpsPerExpression &&
          readsWellIn(below->first, op))
        tree.append(std::exchange(below->second, {}));
    }
    tree.push_back(op);
    trees[op] = std::move(tree);
  });
  for (ArrayRef<Operation *> tree : llvm::make_second_range(trees))
    if (!tree.empty())
      wrapInExpression(tree);
  function.walk([](Operation *op) { op->removeAttr(kPureAttrName); });
}
