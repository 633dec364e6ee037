//===- MergeDuplicates.cpp - Compute equal operators once -----------------===//

#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/Rewrites.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_MERGEDUPLICATESPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

struct MergeDuplicates : mgb::impl::MergeDuplicatesPassBase<MergeDuplicates> {
  void runOnOperation() final {
    walkOutsideFusions(getOperation(), [](Block &block) {
      mergeEqualOps(block, llvm::IsaPred<Operator, SconstOp>);
    });
  }
};

} // namespace
