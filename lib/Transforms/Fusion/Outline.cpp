//===- Outline.cpp - From groups to mgb.fusion ops ------------------------===//

#include "Group.h"
#include "Mgb/Transforms/Rewrites.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::mgb;

/// Builds the group's fusion. `computed` maps the outputs of earlier groups to
/// their replacements, and gains those of this one.
static void outlineGroup(ImplicitLocOpBuilder &builder, const Group &group,
                         SymbolicShapes &shapes, IRMapping &computed) {
  auto body = std::make_unique<Block>();
  OpBuilder inner(builder.getContext());
  inner.setInsertionPointToEnd(body.get());

  IRMapping inside;
  SmallVector<Value> inputs;
  for (Operation *member : group.members) {
    for (Value operand : member->getOperands()) {
      if (inside.contains(operand))
        continue;
      if (auto constant = operand.getDefiningOp<SconstOp>()) {
        inner.clone(*constant, inside);
        continue;
      }
      inputs.push_back(computed.lookupOrDefault(operand));
      inside.map(operand,
                 body->addArgument(operand.getType(), operand.getLoc()));
    }
    inner.clone(*member, inside);
  }

  SmallVector<Value> yielded;
  SmallVector<Value> destinations;
  SmallVector<AffineMap> maps;
  for (const auto &[value, index] : group.outputs) {
    yielded.push_back(inside.lookup(value));
    destinations.push_back(createEmptyLike(builder, builder.getLoc(), value,
                                           shapes.getExtents(value), shapes));
    maps.push_back(
        AffineMap::get(group.extents.size(), 0, index, builder.getContext()));
  }
  YieldOp::create(inner, builder.getLoc(), yielded);

  auto fusion =
      FusionOp::create(builder, ValueRange(destinations).getTypes(), inputs,
                       destinations, builder.getAffineMapArrayAttr(maps),
                       llvm::to_vector_of<int64_t>(group.rowDims));
  fusion.getRegion().push_back(body.release());

  for (auto [output, result] :
       llvm::zip_equal(group.outputs, fusion.getResults())) {
    bool isScalar = !isa<ShapedType>(output.value.getType());
    computed.map(output.value, isScalar ? tensor::ExtractOp::create(
                                              builder, result, ValueRange())
                                        : Value(result));
  }
}

void mgb::outlineGroups(ArrayRef<Group *> groups, ArrayRef<Operation *> ops,
                        SymbolicShapes &shapes) {
  DenseMap<Operation *, size_t> positions;
  for (auto [position, op] : llvm::enumerate(ops))
    positions[op] = position;

  IRMapping computed;
  for (Group *group : groups) {
    auto precedes = [&](Operation *lhs, Operation *rhs) {
      return positions[lhs] < positions[rhs];
    };
    llvm::sort(group->members, precedes);
    group->members.erase(llvm::unique(group->members), group->members.end());
    llvm::sort(group->outputs, [&](const auto &lhs, const auto &rhs) {
      return precedes(lhs.value.getDefiningOp(), rhs.value.getDefiningOp());
    });
    Operation *anchor = ops[group->position];
    ImplicitLocOpBuilder builder(anchor->getLoc(), anchor);
    outlineGroup(builder, *group, shapes, computed);
  }

  for (Operation *op : llvm::reverse(ops)) {
    if (!isa<Operator>(op) && !(isa<SconstOp>(op) && op->use_empty()))
      continue;
    if (Value replacement = computed.lookupOrNull(op->getResult(0)))
      op->getResult(0).replaceAllUsesWith(replacement);
    op->erase();
  }
}

Value mgb::outlineAlone(ImplicitLocOpBuilder &builder, Operator op,
                        SymbolicShapes &shapes) {
  Group group(op, /*position=*/0, /*firstUse=*/0, FusionLimits(), shapes);
  IRMapping computed;
  outlineGroup(builder, group, shapes, computed);
  return computed.lookup(op.getResult());
}

FusionOp mgb::createCopyFusion(ImplicitLocOpBuilder &builder, Value source,
                               Value destination) {
  unsigned numDims = 0;
  auto index = llvm::map_to_vector(getShape(destination), [&](int64_t extent) {
    return extent == 1 ? builder.getAffineConstantExpr(0)
                       : builder.getAffineDimExpr(numDims++);
  });
  auto map = AffineMap::get(numDims, 0, index, builder.getContext());
  SmallVector<Type, 1> results;
  if (isa<TensorType>(destination.getType()))
    results.push_back(destination.getType());
  auto fusion =
      FusionOp::create(builder, results, source, destination,
                       builder.getAffineMapArrayAttr(map), ArrayRef<int64_t>());

  OpBuilder::InsertionGuard guard(builder);
  Block *body =
      builder.createBlock(&fusion.getRegion(), {},
                          getValueType(source.getType()), builder.getLoc());
  YieldOp::create(builder, body->getArguments());
  return fusion;
}
