//===- MergeDuplicates.cpp - Compute equal operators once -----------------===//

#include "Mgb/Analysis/Equivalence.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Passes.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_MERGEDUPLICATESPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

struct MergeDuplicates : mgb::impl::MergeDuplicatesPassBase<MergeDuplicates> {
  void runOnOperation() final {
    getOperation().walk([](Block *block) {
      // A fusion's schedule refers to its ops by position.
      if (isa<FusionOp>(block->getParentOp()))
        return;
      DenseSet<Operation *, SameValue> seen;
      for (Operation &op : llvm::make_early_inc_range(*block)) {
        if (!isa<Operator, SconstOp>(op) || !isMemoryEffectFree(&op))
          continue;
        if (auto [first, isNew] = seen.insert(&op); !isNew) {
          op.replaceAllUsesWith(*first);
          op.erase();
        }
      }
    });
  }
};

} // namespace
