//===- UnrollReductions.cpp - Short reductions as elementwise ops ---------===//

#include "Mgb/Analysis/Access.h"
#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/Rewrites.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_UNROLLREDUCTIONSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// Fusion reads a value at no more places than about this.
static constexpr int64_t kMaxTerms = 8;

static bool canUnroll(ReduceOp op) {
  // A half would round after each term, where a reduction rounds once.
  if (op.getAxes().size() != 1 || op.getLoopAxes().empty() ||
      !llvm::is_contained({ReduceMode::SUM, ReduceMode::MIN, ReduceMode::MAX},
                          op.getMode()) ||
      !isMemoryEffectFree(op) ||
      isHalfFloat(getElementTypeOrSelf(op.getType())))
    return false;
  // The terms would lose what the result's type states, or hides.
  if (getShape(op) != ArrayRef(Operator(op).inferShape()))
    return false;
  int64_t extent = getShape(op.getInput())[op.getLoopAxes().front()];
  return extent > 0 && extent <= kMaxTerms;
}

static void unroll(ReduceOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  unsigned axis = op.getLoopAxes().front();
  ArrayRef<int64_t> shape = getShape(op.getInput());
  SmallVector<int64_t> sizes(shape);
  sizes[axis] = 1;
  auto type = RankedTensorType::get(sizes, getElementTypeOrSelf(op.getType()));
  SmallVector<Value> dynamicSizes =
      tensor::createDynamicDimValues(builder, op.getLoc(), op.getInput());
  Mode combiner = getCombiner(op.getMode());

  // A sum starts from +0, which shows if every term is -0.
  Value result;
  if (combiner == Mode::ADD)
    result =
        SconstOp::create(builder, builder.getZeroAttr(type.getElementType()));
  SmallVector<int64_t> offsets(shape.size(), 0);
  for (int64_t position : llvm::seq(shape[axis])) {
    offsets[axis] = position;
    Value term = SubtensorOp::create(builder, type, op.getInput(), ValueRange(),
                                     dynamicSizes, ValueRange(), offsets, sizes,
                                     SmallVector<int64_t>(shape.size(), 1));
    result = result ? ElemwiseOp::create(builder, type, combiner,
                                         ValueRange{result, term})
                    : term;
  }
  if (!op.getKeepdim()) {
    auto kept =
        llvm::to_vector(llvm::seq<int32_t>(static_cast<int32_t>(shape.size())));
    kept.erase(kept.begin() + axis);
    result = DimshuffleOp::create(builder, op.getType(), result,
                                  builder.getI32ArrayAttr(kept));
  }
  op.replaceAllUsesWith(result);
  op.erase();
}

/// How many axes `array` has that are not known to have extent 1.
static auto countLongAxes(Value array) {
  return llvm::count_if(getShape(array),
                        [](int64_t extent) { return extent != 1; });
}

namespace {
struct UnrollReductions
    : mgb::impl::UnrollReductionsPassBase<UnrollReductions> {
  void runOnOperation() final {
    SmallVector<ReduceOp> chosen;
    walkOutsideFusions(getOperation(), [&](Block &block) {
      // The values that reach a reduction with no broadcast on the way.
      DenseSet<Value> reduced;
      for (Operation &operation : llvm::reverse(block)) {
        auto op = dyn_cast<Operator>(operation);
        if (!op)
          continue;
        bool feedsReduction = reduced.contains(op.getResult());
        if (ReduceOp reduce = getRowReduction(op)) {
          if (feedsReduction && canUnroll(reduce))
            chosen.push_back(reduce);
          reduced.insert(reduce.getInput());
          continue;
        }
        for (Value array : op.getArrays()) {
          if (feedsReduction &&
              countLongAxes(array) == countLongAxes(op.getResult()))
            reduced.insert(array);
        }
      }
    });
    llvm::for_each(chosen, unroll);
  }
};
} // namespace
