//===- ResolveShapes.cpp - Make checks and extents explicit ---------------===//

#include "Checks.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/Rewrites.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_RESOLVESHAPESPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

class BlockResolver {
public:
  explicit BlockResolver(Block &block)
      : block(block), builder(block.getParentOp()->getContext()),
        shapes(builder.getContext()) {}

  void resolve() {
    SmallVector<Operation *> ops(llvm::make_pointer_range(block));
    SmallVector<tensor::DimOp> dims;
    for (auto [position, op] : llvm::enumerate(ops)) {
      positions[op] = position + 1;
      shapes.visit(op);
      if (auto dim = dyn_cast<tensor::DimOp>(op))
        dims.push_back(dim);
      if (auto shaped = dyn_cast<Operator>(op)) {
        for (const Requirement &requirement : shaped.getRequirements(shapes))
          if (isOpen(requirement))
            check(op, requirement, ops);
      }
    }
    for (tensor::DimOp dim : dims)
      resolveDim(dim);
  }

private:
  /// Whether `requirement` follows neither from the types nor from earlier
  /// ones.
  bool isOpen(Requirement requirement) {
    requirement.lhs = shapes.canonicalize(requirement.lhs);
    requirement.rhs = shapes.canonicalize(requirement.rhs);
    if (requirement.evaluate() == true)
      return false;
    auto symbol = dyn_cast<AffineSymbolExpr>(requirement.rhs);
    if (requirement.relation == Requirement::AtMost && requirement.lhs == 0 &&
        symbol && shapes.getSymbols()[symbol.getPosition()].axis)
      return false;
    shapes.assume(requirement);
    return checked
        .insert({requirement.lhs, requirement.relation, requirement.rhs,
                 requirement.unlessZero})
        .second;
  }

  /// The position of the first op before which `expr` can be computed.
  size_t getEarliestPosition(AffineExpr expr) const {
    size_t earliest = 0;
    if (!expr)
      return earliest;
    expr.walk([&](AffineExpr part) {
      if (auto symbol = dyn_cast<AffineSymbolExpr>(part)) {
        Value value = shapes.getSymbols()[symbol.getPosition()].value;
        earliest = std::max(earliest, positions.lookup(value.getDefiningOp()));
      }
    });
    return earliest;
  }

  /// Fusion relies on all of a block's equalities, so each check comes as early
  /// as it can.
  void check(Operation *op, const Requirement &requirement,
             ArrayRef<Operation *> ops) {
    builder.setInsertionPoint(
        ops[std::max({getEarliestPosition(requirement.lhs),
                      getEarliestPosition(requirement.rhs),
                      getEarliestPosition(requirement.unlessZero)})]);
    emitCheck(builder, op, requirement, shapes);
  }

  void resolveDim(tensor::DimOp dim) {
    auto source = dim.getSource().getDefiningOp<Operator>();
    std::optional<int64_t> axis = dim.getConstantIndex();
    if (!source || source->getBlock() != &block || !axis || *axis < 0 ||
        *axis >= dim.getSource().getType().getRank())
      return;
    builder.setInsertionPoint(dim);
    OpFoldResult extent = shapes.materialize(
        builder, dim.getLoc(), shapes.getExtent(dim.getSource(), *axis));
    dim.replaceAllUsesWith(
        getValueOrCreateConstantIndexOp(builder, dim.getLoc(), extent));
    dim.erase();
  }

  Block &block;
  OpBuilder builder;
  SymbolicShapes shapes;
  /// Counted from 1, so that a value from outside the block has position 0.
  DenseMap<Operation *, size_t> positions;
  DenseSet<std::tuple<AffineExpr, unsigned, AffineExpr, AffineExpr>> checked;
};

struct ResolveShapes : mgb::impl::ResolveShapesPassBase<ResolveShapes> {
  void runOnOperation() final {
    walkOutsideFusions(getOperation(),
                       [](Block &block) { BlockResolver(block).resolve(); });
  }
};

} // namespace
