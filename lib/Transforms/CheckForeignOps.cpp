//===- CheckForeignOps.cpp - What upstream's ops take on trust ------------===//
//
// Upstream's own run-time verification branches, so the entry could not make
// its checks ahead of the work, and it prints the whole op in each message.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Dialect/Requirements.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_CHECKFOREIGNOPSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

class RequirementFinder {
public:
  explicit RequirementFinder(SymbolicShapes &shapes) : shapes(shapes) {}

  SmallVector<Requirement> find(Operation *op) && {
    TypeSwitch<Operation *>(op)
        .Case<tensor::CastOp, memref::CastOp>(
            [&](auto cast) { addCast(cast.getSource(), cast.getResult()); })
        .Case<tensor::ExtractSliceOp, memref::SubViewOp>([&](auto slice) {
          requireWithin(slice, slice.getSource(), shapes, found);
        })
        .Case([&](tensor::InsertSliceOp insert) { addInsertion(insert); })
        .Case([&](tensor::ExtractOp read) {
          addIndices(read.getTensor(), read.getIndices());
        })
        .Case([&](tensor::InsertOp write) {
          addIndices(write.getDest(), write.getIndices());
        })
        .Case<memref::LoadOp, memref::StoreOp>([&](auto access) {
          addIndices(access.getMemRef(), access.getIndices());
        })
        .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>(
            [&](auto expand) { addExpansion(expand); })
        .Case([&](linalg::LinalgOp structured) { addLoops(structured); });
    return std::move(found);
  }

private:
  void addEqual(StringLiteral description, unsigned axis, AffineExpr lhs,
                AffineExpr rhs) {
    found.push_back({description, axis, lhs, Requirement::Equal, rhs});
  }

  void addCast(Value source, Value result) {
    if (!cast<ShapedType>(source.getType()).hasRank() ||
        !cast<ShapedType>(result.getType()).hasRank())
      return;
    for (auto [axis, extent] : llvm::enumerate(getShape(result))) {
      if (ShapedType::isStatic(extent))
        addEqual("the extent that its type states", axis,
                 shapes.getExtent(source, axis), shapes.getConstant(extent));
    }
  }

  void addIndices(Value array, ValueRange indices) {
    for (auto [axis, value] : llvm::enumerate(indices)) {
      AffineExpr index = shapes.getIndex(value);
      found.append({{"an index that is not negative", axis,
                     shapes.getConstant(0), Requirement::AtMost, index},
                    {"an index up to the operand's last", axis, index,
                     Requirement::AtMost,
                     normalize(shapes.getExtent(array, axis) - 1)}});
    }
  }

  void addInsertion(tensor::InsertSliceOp insert) {
    requireWithin(insert, insert.getDest(), shapes, found);
    llvm::SmallBitVector dropped = insert.getDroppedDims();
    unsigned sourceAxis = 0;
    for (auto [axis, size] : llvm::enumerate(
             shapes.getIndices(insert.getStaticSizes(), insert.getSizes()))) {
      if (!dropped[axis])
        addEqual("a source that fills the slice", axis,
                 shapes.getExtent(insert.getSource(), sourceAxis++), size);
    }
  }

  template <typename OpT>
  void addExpansion(OpT expand) {
    AffineExprs sizes = shapes.getIndices(expand.getStaticOutputShape(),
                                          expand.getOutputShape());
    for (auto [axis, group] :
         llvm::enumerate(expand.getReassociationIndices())) {
      AffineExpr product = shapes.getConstant(1);
      for (int64_t part : group)
        product = product * sizes[part];
      addEqual("sizes that multiply to the extent", axis, normalize(product),
               shapes.getExtent(expand.getSrc(), axis));
    }
  }

  void addLoops(linalg::LinalgOp op) {
    AffineExprs ranges(op.getNumLoops());
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isa<RankedTensorType, MemRefType>(operand.get().getType()))
        continue;
      AffineMap map = op.getMatchingIndexingMap(&operand);
      for (auto [axis, index] : llvm::enumerate(map.getResults())) {
        auto loop = dyn_cast<AffineDimExpr>(index);
        if (!loop)
          continue;
        AffineExpr extent = shapes.getExtent(operand.get(), axis);
        if (AffineExpr &range = ranges[loop.getPosition()]; range)
          found.push_back({"equal extents along each loop", std::nullopt, range,
                           Requirement::Equal, extent});
        else
          range = extent;
      }
    }
  }

  SymbolicShapes &shapes;
  SmallVector<Requirement> found;
};

struct CheckForeignOps : mgb::impl::CheckForeignOpsPassBase<CheckForeignOps> {
  void runOnOperation() final {
    if (!getOperation().isPublic())
      return markAllAnalysesPreserved();
    // Values stay opaque, so each check needs only the op's own operands.
    SymbolicShapes shapes(&getContext());
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op->hasTrait<OpTrait::ConstantLike>())
        shapes.visit(op);
      OpBuilder builder(op);
      for (const Requirement &requirement :
           RequirementFinder(shapes).find(op)) {
        if (requirement.evaluate() != true)
          emitCheck(builder, op, requirement, shapes)
              ->setAttr(kOptionalAttrName, builder.getUnitAttr());
      }
      return isa<func::FuncOp, scf::ForOp, scf::IfOp>(op)
                 ? WalkResult::advance()
                 : WalkResult::skip();
    });
  }
};

} // namespace
