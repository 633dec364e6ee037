//===- FusionsToAffine.cpp - Fusions as scalar loop nests -----------------===//

#include "../Fusions.h"
#include "Mgb/Codegen/KernelEmitter.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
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
      : KernelEmitter(graph, builder, operands) {}

  void emit() {
    auto getLoops = [&](ArrayRef<unsigned> dims) {
      return llvm::map_to_vector(dims, [&](unsigned dim) {
        return Loop{dim, graph.getExtents()[dim]};
      });
    };
    clampDivisors();
    rowLoops = getLoops(graph.getRowDims());
    hoist(0);
    emitNest(getLoops(graph.getParallelDims()), {}, [&] { emitRow(); });
  }

private:
  struct BoundMap {
    AffineMap map;
    SmallVector<Value> operands;
  };

  /// An index into an empty operand of a concat may divide by its extent of 0.
  /// Each such divisor gets a symbol that is at least 1.
  void clampDivisors() {
    auto clamp = [&](AffineExpr expr) {
      if (expr.getKind() != AffineExprKind::FloorDiv &&
          expr.getKind() != AffineExprKind::Mod)
        return;
      AffineExpr divisor = cast<AffineBinaryOpExpr>(expr).getRHS();
      if (getConstant(divisor) || clamped.contains(divisor))
        return;
      auto [map, values] = bind({divisor, getZero() + 1});
      clamped[divisor] = builder.getAffineSymbolExpr(symbols.size());
      symbols.push_back(affine::AffineMaxOp::create(builder, map, values));
    };
    for (const KernelNode &node : graph.getNodes()) {
      for (AffineExpr guard : node.access.guards)
        guard.walk(clamp);
    }
  }

  AffineExpr useClampedDivisors(AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || clamped.empty())
      return expr;
    AffineExpr rhs = binary.getRHS();
    bool divides = expr.getKind() == AffineExprKind::FloorDiv ||
                   expr.getKind() == AffineExprKind::Mod;
    return getAffineBinaryOpExpr(
        expr.getKind(), useClampedDivisors(binary.getLHS()),
        divides ? clamped.lookup_or(rhs, rhs) : useClampedDivisors(rhs));
  }

  /// A map that gives `exprs`, over just the values that they use.
  BoundMap bind(ArrayRef<AffineExpr> exprs) {
    AffineMap map = AffineMap::get(
        dims.size(), symbols.size(),
        llvm::map_to_vector(
            exprs, [&](AffineExpr expr) { return useClampedDivisors(expr); }),
        builder.getContext());
    SmallVector<Value> values;
    auto keepUsed = [&](ArrayRef<Value> all,
                        const llvm::SmallBitVector &unused) {
      for (auto [position, value] : llvm::enumerate(all)) {
        if (!unused[position])
          values.push_back(value);
      }
    };
    llvm::SmallBitVector unusedDims = getUnusedDimsBitVector(map);
    llvm::SmallBitVector unusedSymbols = getUnusedSymbolsBitVector(map);
    keepUsed(dims, unusedDims);
    keepUsed(symbols, unusedSymbols);
    return {compressSymbols(compressDims(map, unusedDims), unusedSymbols),
            values};
  }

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
    if (std::optional<int64_t> constant = getConstant(expr))
      return arith::ConstantIndexOp::create(builder, *constant);
    auto [map, values] = bind(expr);
    if (!isa<AffineBinaryOpExpr>(expr))
      return values.front();
    return affine::AffineApplyOp::create(builder, map, values);
  }

  Value emitLoad(const KernelNode &node) final {
    Value buffer = operands[node.buffer];
    auto load = [&]() -> Value {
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

  DenseMap<AffineExpr, AffineExpr> clamped;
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
