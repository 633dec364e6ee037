//===- Importer.cpp - What the conversions into mgb share -----------------===//

#include "Importer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

TypedAttr mgb::getSplatValue(Value tensor) {
  SplatElementsAttr splat;
  if (!matchPattern(tensor, m_Constant(&splat)))
    return {};
  return dyn_cast<TypedAttr>(splat.getSplatValue<Attribute>());
}

Value mgb::translateSplat(Translation &translation, Value tensor) {
  return translation.broadcast(translation.constant(getSplatValue(tensor)),
                               translation.getExtents(tensor));
}

static bool hasArrayTypes(Translation &translation, Operation *op) {
  // A reshape's second operand holds extents, not elements.
  ValueRange operands =
      op->getOperands().drop_back(isa<tensor::ReshapeOp>(op) ? 1 : 0);
  for (Type type :
       llvm::concat<Type>(TypeRange(operands), TypeRange(op->getResults()))) {
    if (isa<ShapedType>(type) &&
        !(isa<TensorType>(type) && isArrayType(type))) {
      translation.decline(llvm::formatv(
          "works on {0}, which is not a ranked tensor of mgb's elements",
          type));
      return false;
    }
  }
  return true;
}

/// Erases those of `ops` that are dead, and whatever only they used.
static void eraseWithOrphans(llvm::SetVector<Operation *> ops) {
  while (!ops.empty()) {
    Operation *op = ops.pop_back_val();
    if (!isOpTriviallyDead(op))
      continue;
    op->walk([&](Operation *user) {
      for (Value operand : user->getOperands()) {
        Operation *source = operand.getDefiningOp();
        if (source && !op->isAncestor(source))
          ops.insert(source);
      }
    });
    op->walk([&](Operation *nested) { ops.remove(nested); });
    op->erase();
  }
}

void mgb::importOps(
    Operation *root, function_ref<ImportRole(Operation *)> getRole,
    function_ref<SmallVector<Value>(Translation &, Operation *)> translate) {
  SmallVector<Operation *> works, feeds;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    ImportRole role = op == root ? ImportRole::Foreign : getRole(op);
    if (role == ImportRole::Foreign)
      return WalkResult::advance();
    (role == ImportRole::Work ? works : feeds).push_back(op);
    return WalkResult::skip();
  });

  // Nothing is erased before the end, as `shapes` refers to values.
  SymbolicShapes shapes(root->getContext());
  llvm::SetVector<Operation *> replaced;
  auto convert = [&](Operation *op, function_ref<bool(OpOperand &)> isWanted) {
    Translation translation(op, shapes);
    if (!hasArrayTypes(translation, op))
      return;
    SmallVector<Value> drafted = translate(translation, op);
    if (drafted.empty() || llvm::is_contained(drafted, Value()))
      return;
    FailureOr<SmallVector<Value>> results = translation.commit(drafted);
    if (failed(results))
      return;
    op->replaceUsesWithIf(*results, isWanted);
    replaced.insert(op);
  };

  for (Operation *op : works)
    convert(op, [](OpOperand &) { return true; });

  auto needsElements = llvm::IsaPred<Operator, func::ReturnOp>;
  for (Operation *op : llvm::reverse(feeds)) {
    if (llvm::any_of(op->getUsers(), needsElements))
      convert(op, [&](OpOperand &use) {
        return needsElements(use.getOwner()) ||
               isa<tensor::DimOp>(use.getOwner());
      });
  }
  eraseWithOrphans(std::move(replaced));
}
