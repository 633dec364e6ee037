//===- ItemKernel.cpp - A kernel whose tasks do whole rows ----------------===//

#include "Kernels.h"
#include "Mgb/Codegen/Storage.h"
#include "Panel.h"
#include "VectorEmitter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

class ItemEmitter : VectorEmitter {
public:
  ItemEmitter(const LoopPlan &plan, ImplicitLocOpBuilder &builder,
              ValueRange operands)
      : VectorEmitter(plan, builder, operands) {}

  void emit(Value firstItem, Value endItem);

private:
  /// A row kept between sweeps.
  struct Stage {
    Value buffer;
    std::optional<unsigned> filledIn;
  };

  std::pair<Value, Polynomial> getPlace(const KernelNode &node) final;
  Value recall(NodeId id) final;
  void onEmitted(NodeId id, Value value) final;

  /// A panel's rows are in the array's order.
  bool isReversed(const KernelNode &node) const {
    return graph.getStep(node, item.block.dim) == -1;
  }
  unsigned getPanelLanes(const KernelNode &node) const;
  Value allocate(NodeId id, int64_t size);
  VectorAccess locateStage(const Stage &stage);
  void copyPanels(KernelNode::Kind kind, Panel::Direction direction);
  void emitItem();
  void emitTile(const Loop &tile);

  llvm::SmallDenseMap<NodeId, Stage> stages;
  llvm::SmallDenseMap<const KernelNode *, Value> panels;
};

} // namespace

Value ItemEmitter::allocate(NodeId id, int64_t size) {
  Type type =
      getStorageType(MemRefType::get(size, graph.getNodes()[id].elementType));
  return memref::AllocaOp::create(builder, cast<MemRefType>(type),
                                  builder.getI64IntegerAttr(kCacheLineBytes));
}

//===----------------------------------------------------------------------===//
// Panels
//===----------------------------------------------------------------------===//

std::pair<Value, Polynomial> ItemEmitter::getPlace(const KernelNode &node) {
  Value panel = panels.lookup(&node);
  if (!panel)
    return VectorEmitter::getPlace(node);
  AffineExpr across = isReversed(node)
                          ? item.block.end - 1 - getDim(item.block.dim)
                          : getDim(item.block.dim) - item.block.begin;
  AffineExpr along = getDim(item.tile.dim) - item.tile.begin;
  return {panel, Polynomial(across * plan.getPanelPitch() + along)};
}

/// As many as fill the register that the kernel's widest type fills.
unsigned ItemEmitter::getPanelLanes(const KernelNode &node) const {
  int64_t widest = 1;
  for (const KernelNode &other : graph.getNodes())
    widest = std::max(widest, other.getBytes());
  int64_t lanes = plan.schedule.getLanes();
  int64_t most = std::min(
      {kCacheLineBytes / node.getBytes(), plan.schedule.getTile().value_or(1),
       getConstant(graph.getSize(plan.vectorLoop)).value_or(INT64_MAX)});
  return std::max<int64_t>(lanes, llvm::bit_floor<uint64_t>(std::min(
                                      lanes * widest / node.getBytes(), most)));
}

void ItemEmitter::copyPanels(KernelNode::Kind kind,
                             Panel::Direction direction) {
  for (NodeId id : plan.panels) {
    const KernelNode &node = graph.getNodes()[id];
    if (node.kind != kind)
      continue;
    dims[item.tile.dim] = emitScalar(item.tile.begin);
    dims[item.block.dim] =
        emitScalar(isReversed(node) ? item.block.end - 1 : item.block.begin);
    Polynomial address = graph.getAddress(node);
    int64_t block = plan.schedule.getBlock().value_or(1);
    std::optional<int64_t> extent = getConstant(graph.getSize(plan.crossLoop));
    Panel{.array = buffers[node.buffer],
          .origin = emitScalar(address),
          .stride = emitScalar(address.getStride(item.tile.dim).value_or(0)),
          .panel = panels[&node],
          .pitch = plan.getPanelPitch(),
          .length = emitScalar(item.tile.end - item.tile.begin),
          .width = emitScalar(item.block.end - item.block.begin),
          .maxWidth = std::min(block, extent.value_or(block)),
          .totalWidth = extent,
          .lanes = getPanelLanes(node),
          .wantsStreams = wantsStreams(node)}
        .copy(builder, direction);
  }
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

VectorAccess ItemEmitter::locateStage(const Stage &stage) {
  SmallVector<unsigned> order;
  for (const LoopDims &loop : plan.rowLoops)
    order.append(loop);
  AffineExpr position = graph.getPosition(order);
  if (plan.isAlongRow())
    return locate(stage.buffer, Polynomial(position), step.mask);
  return {stage.buffer, step.lanes, 1, emitScalar(position * plan.getWidth())};
}

Value ItemEmitter::recall(NodeId id) {
  Stage stage = stages.lookup(id);
  if (!stage.filledIn || stage.filledIn == currentSweep)
    return {};
  return fromMemory(builder, locateStage(stage).load(builder),
                    graph.getNodes()[id].elementType);
}

void ItemEmitter::onEmitted(NodeId id, Value value) {
  auto entry = stages.find(id);
  // A scalar is cheap to compute again, and must not come back as a vector.
  if (entry == stages.end() || !isVector(graph.getNodes()[id].dims))
    return;
  entry->second.filledIn = currentSweep;
  locateStage(entry->second)
      .store(builder, broadcast(toMemory(builder, value), step.lanes));
}

//===----------------------------------------------------------------------===//
// Items
//===----------------------------------------------------------------------===//

void ItemEmitter::emitTile(const Loop &tile) {
  emitVectorLoop(tile, plan.getWidth(), /*accumulators=*/nullptr, [&] {
    llvm::SaveAndRestore<int64_t> unrolled(
        maxCopies, step.mask ? 1 : plan.schedule.getCopies());
    auto emitPoint = [&] {
      if (plan.rowLoops.empty())
        prefetch();
      emitRow();
    };
    if (!plan.is(ScheduleKind::Channel))
      return emitPoint();
    hoist(~getDimMask(plan.crossLoop));
    emitNest(item.block, {}, emitPoint);
  });
}

void ItemEmitter::emitItem() {
  if (plan.isAlongRow() || plan.vectorLoop.empty())
    return emitRow();
  uint64_t outside =
      getDimMask(graph.getParallelDims()) & ~getDimMask(plan.vectorLoop);
  hoist(outside & ~getDimMask(plan.crossLoop));
  copyPanels(KernelNode::Load, Panel::Direction::FromArray);
  if (plan.is(ScheduleKind::Tile)) {
    emitNest(item.block, {}, [&] {
      hoist(outside);
      emitTile(item.tile);
    });
  } else {
    emitTile(item.tile);
  }
  copyPanels(KernelNode::Store, Panel::Direction::ToArray);
}

void ItemEmitter::emit(Value firstItem, Value endItem) {
  for (NodeId id : plan.staged)
    stages[id].buffer = allocate(id, plan.stageSize);
  for (NodeId id : plan.panels)
    panels[&graph.getNodes()[id]] = allocate(id, plan.getPanelSize());
  hoist(0);

  // Tiles that follow one another need no loop of their own, nor its registers.
  if (plan.itemLoops.empty() && plan.crossLoop.empty() && !plan.isAlongRow() &&
      !plan.vectorLoop.empty())
    return emitTile(getTiles(firstItem, endItem));
  unsigned number = addDim();
  emitLoop(number, {getExpr(firstItem), {getExpr(endItem)}}, {}, [&] {
    enterItem(dims[number]);
    emitItem();
  });
}

void mgb::emitItemKernel(const LoopPlan &plan, func::FuncOp kernel) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  ValueRange items = kernel.getArguments().take_back(2);
  ItemEmitter(plan, builder, kernel.getArguments().drop_back(2))
      .emit(items[0], items[1]);
}
