//===- LowerToMgb.cpp - From nn to mgb's operators ------------------------===//

#include "Nn.h"

#include "Mgb/Dialect/Ops.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using mgb::Mode;

/// Applies `mode`, broadcasting as NumPy does.
static Value apply(OpBuilder &builder, Location loc, Mode mode,
                   ValueRange operands) {
  return mgb::createInferred<mgb::ElemwiseOp>(
      builder, loc, builder.getF32Type(), mode, operands);
}

static LogicalResult lowerRmsNorm(nn::RmsNormOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  Value squares = apply(rewriter, loc, Mode::SQUARE, op.getInput());
  Value mean = mgb::createInferred<mgb::ReduceOp>(
      rewriter, loc, rewriter.getF32Type(), mgb::ReduceMode::MEAN, squares,
      ArrayRef<int64_t>{1});
  Value epsilon = mgb::SconstOp::create(rewriter, loc, op.getEpsilonAttr());
  Value padded = apply(rewriter, loc, Mode::ADD, {mean, epsilon});
  Value scale = apply(rewriter, loc, Mode::RSQRT, padded);
  rewriter.replaceOp(op,
                     apply(rewriter, loc, Mode::MUL, {op.getInput(), scale}));
  return success();
}

static LogicalResult lowerSwiGlu(nn::SwiGluOp op, PatternRewriter &rewriter) {
  Value gate = apply(rewriter, op.getLoc(), Mode::SILU, op.getGate());
  rewriter.replaceOp(
      op, apply(rewriter, op.getLoc(), Mode::MUL, {gate, op.getValue()}));
  return success();
}

namespace {
struct LowerToMgb : PassWrapper<LowerToMgb, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerToMgb)

  StringRef getArgument() const final { return "nn-to-mgb"; }
  StringRef getDescription() const final { return "Lower nn to mgb"; }
  void getDependentDialects(DialectRegistry &registry) const final {
    registry.insert<mgb::MgbDialect>();
  }

  void runOnOperation() final {
    RewritePatternSet patterns(&getContext());
    patterns.add(lowerRmsNorm).add(lowerSwiGlu);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

std::unique_ptr<Pass> nn::createLowerToMgbPass() {
  return std::make_unique<LowerToMgb>();
}
