//===- CallViews.cpp - Views that reach a call uncopied -------------------===//

#include "CallViews.h"

#include "../Buffers.h"
#include "Mgb/Analysis/KernelGraph.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mgb;

/// Keeps the search linear: the most writes between a copy and its last reader.
static constexpr unsigned kMaxWritesPassed = 64;

/// The last reader of a new buffer that `fusion` fills, if all are strided
/// calls.
static Operation *findLastCall(FusionOp fusion, Value output) {
  if (!output.getDefiningOp<memref::AllocOp>())
    return nullptr;
  Operation *last = nullptr;
  for (OpOperand &use : output.getUses()) {
    if (use.getOwner() == fusion)
      continue;
    auto call = dyn_cast<mgb::CallOp>(use.getOwner());
    if (!call || call->getBlock() != fusion->getBlock() ||
        use.getOperandNumber() >= call.getInputs().size() ||
        !call.getPrototype().getStrided())
      return nullptr;
    if (!last || last->isBeforeInBlock(call))
      last = call;
  }
  return last && fusion->isBeforeInBlock(last) ? last : nullptr;
}

/// Whether `source` keeps its elements from `first` until `last` has run.
static bool staysUnchanged(Value source, Operation *first, Operation *last) {
  Value root = stripViews(source);
  if (!isFunctionArgument(root) && !root.getDefiningOp<memref::AllocOp>())
    return false;
  auto isElsewhere = [&](Value output) {
    Value other = stripViews(output);
    return other != root && other.getDefiningOp<memref::AllocOp>();
  };
  unsigned numWrites = 0;
  for (Operation *op = first; op != last->getNextNode();
       op = op->getNextNode()) {
    bool isHarmless =
        TypeSwitch<Operation *, bool>(op)
            .Case<FusionOp, mgb::CallOp>([&](auto kernel) {
              return ++numWrites <= kMaxWritesPassed &&
                     llvm::all_of(kernel.getOutputs(), isElsewhere);
            })
            .Default([](Operation *other) {
              return !mayAffectBuffers<MemoryEffects::Write,
                                       MemoryEffects::Free>(other);
            });
    if (!isHarmless)
      return false;
  }
  return true;
}

static OpFoldResult getValue(ImplicitLocOpBuilder &builder, FusionOp fusion,
                             KernelSymbol symbol) {
  Value operand = fusion->getOperand(symbol.operand);
  if (symbol.kind == KernelSymbol::Index)
    return getAsOpFoldResult(operand);
  if (symbol.kind == KernelSymbol::Extent) {
    // The output is about to become the view.
    auto alloc = operand.getDefiningOp<memref::AllocOp>();
    return alloc ? alloc.getMixedSizes()[symbol.axis]
                 : memref::getMixedSize(builder, builder.getLoc(), operand,
                                        symbol.axis);
  }
  auto layout = memref::ExtractStridedMetadataOp::create(builder, operand);
  if (symbol.kind == KernelSymbol::Offset)
    return layout.getOffset();
  return layout.getStrides()[symbol.axis];
}

namespace {
/// What stands for an output.
struct StridedView {
  Value source;
  /// The offset, and then the stride of each axis.
  SmallVector<Polynomial> layout;
};
} // namespace

/// Nothing unless the output copies elements that strides can reach.
static std::optional<StridedView> findView(const KernelGraph &graph,
                                           unsigned output) {
  const KernelNode &store = graph.getStore(output);
  const KernelNode &load = graph.getNodes()[store.operands.front()];
  if (load.kind != KernelNode::Load || load.isGathered() ||
      !load.access.guards.empty())
    return std::nullopt;
  StridedView view{graph.getFusion()->getOperand(load.buffer),
                   {graph.getAddress(load)}};
  for (AffineExpr coordinate : store.access.index) {
    auto dim = dyn_cast<AffineDimExpr>(coordinate);
    std::optional<Polynomial> stride =
        dim ? graph.getStride(load, dim.getPosition()) : Polynomial(1);
    if (!stride || (!dim && coordinate != 0))
      return std::nullopt;
    view.layout[0] = view.layout[0] - *stride * Polynomial(coordinate);
    view.layout.push_back(*stride);
  }
  return view;
}

static void replaceByViews(const KernelGraph &graph,
                           ArrayRef<StridedView> views) {
  FusionOp fusion = graph.getFusion();
  ImplicitLocOpBuilder builder(fusion.getLoc(), fusion);
  auto symbols =
      llvm::map_to_vector(graph.getSymbols(), [&](KernelSymbol symbol) {
        return getValue(builder, fusion, symbol);
      });
  auto evaluate = [&](const Polynomial &number) {
    auto map =
        AffineMap::get(0, symbols.size(), number.toExpr(builder.getContext()));
    return affine::makeComposedFoldedAffineApply(builder, builder.getLoc(), map,
                                                 symbols);
  };
  for (auto [output, view] : llvm::zip_equal(fusion.getOutputs(), views)) {
    auto copy = output.getDefiningOp<memref::AllocOp>();
    auto numbers = llvm::map_to_vector(view.layout, evaluate);
    copy->replaceAllUsesWith(memref::ReinterpretCastOp::create(
        builder, view.source, numbers.front(), copy.getMixedSizes(),
        ArrayRef(numbers).drop_front()));
    copy.erase();
  }
  fusion.erase();
}

static void passViews(FusionOp fusion) {
  auto lastCalls = llvm::map_to_vector(fusion.getOutputs(), [&](Value output) {
    return findLastCall(fusion, output);
  });
  if (llvm::is_contained(lastCalls, nullptr))
    return;
  // The lowering reports a fusion that has no graph.
  ScopedDiagnosticHandler silence(fusion.getContext(), [](Diagnostic &) {});
  FailureOr<KernelGraph> graph =
      KernelGraph::build(fusion, /*splitsDims=*/false);
  if (failed(graph))
    return;
  SmallVector<StridedView> views;
  for (auto [output, last] : llvm::enumerate(lastCalls)) {
    std::optional<StridedView> view = findView(*graph, output);
    if (!view || !staysUnchanged(view->source, fusion, last))
      return;
    views.push_back(std::move(*view));
  }
  replaceByViews(*graph, views);
}

void mgb::passViewsToCalls(func::FuncOp function) { function.walk(passViews); }
