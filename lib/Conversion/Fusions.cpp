//===- Fusions.cpp - What the lowerings of fusions share ------------------===//

#include "Fusions.h"

using namespace mlir;
using namespace mlir::mgb;

LogicalResult mgb::checkDecomposed(FusionOp fusion) {
  for (ElemwiseOp op : fusion.getBody()->getOps<ElemwiseOp>()) {
    if (op.getModeInfo().isComposite)
      return op.emitOpError("has a composite mode: run --mgb-decompose first");
  }
  return success();
}

static LogicalResult checkUpdates(const KernelGraph &graph) {
  FusionOp fusion = graph.getFusion();
  for (auto [input, source] : llvm::enumerate(fusion.getInputs())) {
    for (auto [output, buffer] : llvm::enumerate(fusion.getOutputs())) {
      if (source == buffer && !graph.mayUpdateInPlace(input, output))
        return fusion.emitOpError("overwrites input ")
               << input << ", but does not read it element for element";
    }
  }
  return success();
}

LogicalResult mgb::lowerFusions(
    ModuleOp module,
    function_ref<LogicalResult(const KernelGraph &, ImplicitLocOpBuilder &)>
        lower) {
  SmallVector<FusionOp> fusions;
  module.walk([&](FusionOp fusion) { fusions.push_back(fusion); });
  for (FusionOp fusion : fusions) {
    if (fusion.getNumResults() != 0)
      return fusion.emitOpError("is on tensors: run --mgb-bufferize first");
    if (failed(checkDecomposed(fusion)))
      return failure();
    FailureOr<KernelGraph> graph = KernelGraph::build(fusion);
    ImplicitLocOpBuilder builder(fusion.getLoc(), fusion);
    if (failed(graph) || failed(checkUpdates(*graph)) ||
        failed(lower(*graph, builder)))
      return failure();
  }
  for (FusionOp fusion : fusions)
    fusion.erase();
  return success();
}

func::FuncOp mgb::createKernelFunction(FusionOp fusion, TypeRange argumentTypes,
                                       SymbolTableCollection &symbols) {
  Operation *table = SymbolTable::getNearestSymbolTable(fusion);
  Operation *owner = table->getRegion(0).findAncestorOpInRegion(*fusion);
  auto symbol = dyn_cast<SymbolOpInterface>(owner);
  std::string name = ((symbol ? symbol.getName() : "mgb") + "_kernel").str();

  OpBuilder builder(fusion.getContext());
  auto kernel = func::FuncOp::create(
      fusion.getLoc(), name, builder.getFunctionType(argumentTypes, {}));
  kernel.setPrivate();
  builder.setInsertionPointToEnd(kernel.addEntryBlock());
  func::ReturnOp::create(builder, fusion.getLoc());
  symbols.getSymbolTable(table).insert(kernel, owner->getIterator());
  return kernel;
}
