//===- Stages.cpp - A kernel as a series of linalg ops --------------------===//
//
// A linalg op cannot use a reduction that it performs. So each sweep is an op,
// and is followed by one for what is then known of each row. A last op writes
// the outputs that span rows. Only values of whole rows pass between them: the
// rest is computed anew, as in a kernel.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

#include "GenericEmitter.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Transforms/Rewrites.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// What follows from one more sweep. The first stage has no sweep.
struct Stage {
  SmallVector<NodeId> reductions;
  SmallVector<NodeId> rowValues;
};

struct Plan {
  SmallVector<Stage> stages;
  /// The reductions that can accumulate in an output, and their stores.
  DenseMap<NodeId, NodeId> directStores;
  SmallVector<NodeId> spanningStores;
};

} // namespace

static bool isFinishedReduction(const KernelNode &node) {
  return node.kind == KernelNode::Reduce && !needsFinishing(node);
}

static Plan planStages(const KernelGraph &graph) {
  ArrayRef<KernelNode> nodes = graph.getNodes();
  llvm::BitVector isUsedLater(nodes.size());
  for (const KernelNode &user : nodes) {
    for (NodeId id : user.operands) {
      if (graph.variesWithinRow(user) ||
          user.sweepsBefore > nodes[id].sweepsBefore)
        isUsedLater.set(id);
    }
  }

  Plan plan;
  plan.stages.resize(graph.getSweeps().size() + 1);
  for (auto [id, node] : llvm::enumerate(nodes)) {
    Stage &stage = plan.stages[node.sweepsBefore];
    if (node.kind == KernelNode::Reduce)
      stage.reductions.push_back(id);
    if (node.kind != KernelNode::Store) {
      if (isUsedLater[id] && node.sweepsBefore > 0 &&
          !graph.variesWithinRow(node) && !isFinishedReduction(node))
        stage.rowValues.push_back(id);
    } else if (graph.variesWithinRow(node)) {
      plan.spanningStores.push_back(id);
    } else {
      NodeId value = node.operands.front();
      bool isDirect = isFinishedReduction(nodes[value]) &&
                      !node.elementType.isUnsignedInteger() &&
                      plan.directStores.try_emplace(value, id).second;
      if (!isDirect)
        stage.rowValues.push_back(id);
    }
  }
  return plan;
}

SmallVector<Value> mgb::emitStages(const KernelGraph &graph,
                                   ImplicitLocOpBuilder &builder) {
  SmallVector<Value> operands(graph.getFusion().getOperands());
  for (Value &operand : operands)
    if (!isa<TensorType>(operand.getType()))
      operand = castTo(builder, getRegisterType(operand.getType()), operand);

  Plan plan = planStages(graph);
  GenericEmitter emitter(graph, builder, operands);
  for (const Stage &stage : plan.stages) {
    if (!stage.reductions.empty())
      emitter.emitSweep(stage.reductions, plan.directStores);
    if (!stage.rowValues.empty())
      emitter.emitParallel(stage.rowValues);
  }
  if (!plan.spanningStores.empty())
    emitter.emitParallel(plan.spanningStores);
  return emitter.getResults();
}
