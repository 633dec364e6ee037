//===- Decompose.cpp - Replace composite modes by their definitions -------===//

#include "Mgb/Transforms/Passes.h"
#include "Term.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// Builds only primitives.
class Decomposer : public terms::TermBuilder {
public:
  using TermBuilder::TermBuilder;

private:
  Value create(Mode mode, ArrayRef<Value> operands, Type resultType) final {
    const ModeInfo &info = ElemwiseOp::getModeInfo(mode);
    if (!info.isComposite)
      return TermBuilder::create(mode, operands, resultType);
    Type type = getElementTypeOrSelf(operands.back());
    if (isHalfFloat(type) && !info.isStepwise)
      type = builder.getF32Type();
    return convert(expand(mode, operands, type), resultType);
  }
};

struct Decompose : mgb::impl::DecomposePassBase<Decompose> {
  void runOnOperation() final {
    getOperation().walk([](ElemwiseOp op) {
      if (!op.getModeInfo().isComposite)
        return;
      OpBuilder builder(op);
      Decomposer decomposer(builder, op.getLoc());
      Value result = decomposer.convert(
          decomposer.apply(op.getMode(), llvm::to_vector(op.getInputs())),
          getElementTypeOrSelf(op.getType()));
      // The last op built has the full shape, and takes over the stated type.
      result.setType(op.getType());
      result.getDefiningOp()->setDiscardableAttrs(
          op->getDiscardableAttrDictionary());
      op.replaceAllUsesWith(result);
      op.erase();
    });
  }
};

} // namespace
