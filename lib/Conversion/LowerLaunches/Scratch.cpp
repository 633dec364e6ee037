//===- Scratch.cpp - Kernels' scratch memory in the workspace -------------===//

#include "Scratch.h"

#include "../Arguments.h"
#include "Mgb/Runtime/Runtime.h"
#include "Mgb/Transforms/Signature.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mgb;

int64_t mgb::getStaticBytes(MemRefType type) {
  return type.getNumElements() *
         static_cast<int64_t>(
             DataLayout().getTypeSize(type.getElementType()).getFixedValue());
}

/// Adds `bytes` to the index that `use` takes.
static void increase(OpOperand &use, int64_t bytes) {
  ImplicitLocOpBuilder builder(use.getOwner()->getLoc(), use.getOwner());
  use.set(builder.createOrFold<arith::AddIOp>(
      use.get(), arith::ConstantIndexOp::create(builder, bytes)));
}

LogicalResult mgb::moveScratchToWorkspace(func::FuncOp function,
                                          SymbolTable &symbols) {
  auto name = function->getAttrOfType<FlatSymbolRefAttr>(kShapesAttrName);
  auto shapes = name ? symbols.lookup<func::FuncOp>(name.getAttr()) : nullptr;
  if (!shapes || shapes.isExternal() || shapes.getNumResults() == 0)
    return success();

  // A stream runs launches in order, so what is freed can be used again.
  SmallVector<std::pair<gpu::AllocOp, int64_t>> offsets;
  SmallVector<gpu::DeallocOp> deallocs;
  int64_t used = 0;
  int64_t most = 0;
  WalkResult walk = function.walk([&](Operation *op) -> WalkResult {
    if (auto dealloc = dyn_cast<gpu::DeallocOp>(op)) {
      deallocs.push_back(dealloc);
      used = deallocs.size() == offsets.size() ? 0 : used;
    } else if (auto alloc = dyn_cast<gpu::AllocOp>(op)) {
      MemRefType type = alloc.getType();
      if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
          type.getMemorySpace() || alloc.getAsyncToken())
        return op->emitOpError("must give a dense buffer of a static shape");
      offsets.emplace_back(alloc, used);
      used += static_cast<int64_t>(
          llvm::alignTo(getStaticBytes(type), MGB_WORKSPACE_ALIGNMENT));
      most = std::max(most, used);
    }
    return WalkResult::advance();
  });
  if (walk.wasInterrupted() || offsets.empty())
    return failure(walk.wasInterrupted());

  Value workspace = getOrAppendArgument(
      function, kWorkspaceAttrName,
      MemRefType::get(ShapedType::kDynamic, Builder(function).getI8Type()));
  for (Operation *user : workspace.getUsers()) {
    if (auto view = dyn_cast<memref::ViewOp>(user))
      increase(view.getByteShiftMutable(), most);
  }
  increase(shapes.getBody().back().back().getOpOperand(0), most);
  for (gpu::DeallocOp dealloc : deallocs)
    dealloc.erase();
  for (auto [alloc, offset] : offsets) {
    IRRewriter rewriter(alloc);
    rewriter.replaceOpWithNewOp<memref::ViewOp>(
        alloc, alloc.getType(), workspace,
        arith::ConstantIndexOp::create(rewriter, alloc.getLoc(), offset),
        ValueRange());
  }
  return success();
}
