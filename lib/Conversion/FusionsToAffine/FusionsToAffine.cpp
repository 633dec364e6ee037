//===- FusionsToAffine.cpp - Fusions as scalar loop nests -----------------===//

#include "../AffineBinder.h"
#include "../Fusions.h"
#include "Mgb/Codegen/KernelEmitter.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IntegerSet.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_FUSIONSTOAFFINEPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// One loop for each dimension, in order, with the rows innermost.
class AffineEmitter : KernelEmitter {
public:
  AffineEmitter(const KernelGraph &graph, ImplicitLocOpBuilder &builder,
                ValueRange operands)
      : KernelEmitter(graph, builder, operands),
        binder(graph, builder, symbols) {}

  void emit() {
    auto getLoops = [&](ArrayRef<unsigned> dims) {
      return llvm::map_to_vector(dims, [&](unsigned dim) {
        return Loop{dim, graph.getExtents()[dim]};
      });
    };
    rowLoops = getLoops(graph.getRowDims());
    hoist(0);
    emitNest(getLoops(graph.getParallelDims()), {}, [&] { emitRow(); });
  }

private:
  BoundMap bind(ArrayRef<AffineExpr> exprs) { return binder.bind(exprs, dims); }

  Operation *createLoop(const Range &range, ValueRange carried) final {
    BoundMap lower = bind(range.lower);
    BoundMap upper = bind(range.upper);
    return affine::AffineForOp::create(builder, lower.operands, lower.map,
                                       upper.operands, upper.map, range.step,
                                       carried);
  }

  void createYield(ValueRange carried) final {
    affine::AffineYieldOp::create(builder, carried);
  }

  Value emitIndex(AffineExpr expr) final {
    return lookups.empty() ? binder.apply(expr, dims)
                           : binder.expand(expr, dims);
  }

  Value emitLoad(const KernelNode &node) final {
    Value buffer = operands[node.buffer];
    auto load = [&]() -> Value {
      if (node.isGathered())
        return memref::LoadOp::create(
            builder, buffer,
            llvm::map_to_vector(node.access.index, [&](AffineExpr coordinate) {
              return emitIndex(coordinate);
            }));
      auto [map, values] = bind(node.access.index);
      return affine::AffineLoadOp::create(builder, buffer, map, values);
    };
    if (node.access.guards.empty())
      return load();

    auto [map, values] = bind(node.access.guards);
    auto set =
        IntegerSet::get(map.getNumDims(), map.getNumSymbols(), map.getResults(),
                        SmallVector<bool>(map.getNumResults(), false));
    Type type = getElementTypeOrSelf(buffer);
    auto branch = affine::AffineIfOp::create(builder, type, set, values,
                                             /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(branch.getThenBlock());
    createYield(load());
    builder.setInsertionPointToEnd(branch.getElseBlock());
    createYield(
        {arith::ConstantOp::create(builder, builder.getZeroAttr(type))});
    return branch.getResult(0);
  }

  void emitStore(const KernelNode &node, Value value) final {
    auto [map, values] = bind(node.access.index);
    affine::AffineStoreOp::create(builder, value, operands[node.buffer], map,
                                  values);
  }

  AffineBinder binder;
};

struct FusionsToAffine : mgb::impl::FusionsToAffinePassBase<FusionsToAffine> {
  using Base::Base;

  void runOnOperation() final {
    SymbolTableCollection symbols;
    KernelMap<func::FuncOp> kernels;
    auto lower = [&](const KernelGraph &graph, ImplicitLocOpBuilder &builder) {
      FusionOp fusion = graph.getFusion();
      SmallVector<Value> operands =
          castToStorage(builder, fusion.getOperands());
      // Affine bounds must be defined at the top of a function.
      if (outline || !fusion->getParentOp()->hasTrait<OpTrait::AffineScope>()) {
        auto [entry, isNew] = kernels.try_emplace(fusion);
        func::FuncOp &kernel = entry->second;
        if (isNew)
          kernel = createKernelFunction(fusion, ValueRange(operands).getTypes(),
                                        symbols);
        func::CallOp::create(builder, kernel, operands);
        if (!isNew)
          return success();
        builder.setInsertionPointToStart(&kernel.front());
        llvm::copy(kernel.getArguments(), operands.begin());
      }
      AffineEmitter(graph, builder, operands).emit();
      return success();
    };
    if (failed(lowerFusions(getOperation(), lower)))
      signalPassFailure();
  }
};

} // namespace
