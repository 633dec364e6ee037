//===- Outline.cpp - From groups to mgb.fusion ops ------------------------===//

#include "Group.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::mgb;

static Value createDestination(ImplicitLocOpBuilder &builder, Value value,
                               SymbolicShapes &shapes) {
  Location loc = builder.getLoc();
  SmallVector<Value> sizes;
  for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(value))) {
    if (ShapedType::isDynamic(getShape(value)[axis]))
      sizes.push_back(getValueOrCreateConstantIndexOp(
          builder, loc, shapes.materialize(builder, loc, extent)));
  }
  return tensor::EmptyOp::create(builder, getShape(value),
                                 getElementTypeOrSelf(value), sizes);
}

void mgb::outlineGroup(ImplicitLocOpBuilder &builder, const Group &group,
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
    destinations.push_back(createDestination(builder, value, shapes));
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
