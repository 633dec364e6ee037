//===- GpuEmitter.cpp - The kernels of a GPU schedule ---------------------===//
//
// A kernel whose rows are split over blocks runs in phases: one for each sweep,
// and one for the results of whole rows. Each block leaves its partial results
// in scratch memory, and the next phase merges them in a fixed order. Between
// phases lies a grid barrier, or the end of a kernel.
//
//===----------------------------------------------------------------------===//

#include "GpuEmitter.h"

#include "Mgb/Codegen/Branches.h"
#include "Mgb/Codegen/Storage.h"
#include "TileEmitter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::mgb;

/// Times the largest block, this stays below the 2^32 threads that HIP allows.
static constexpr int64_t kMaxGridBlocks = 1 << 21;

namespace {

/// Device memory that lasts for the launches of one plan.
class Scratch {
public:
  explicit Scratch(ImplicitLocOpBuilder &host) : host(host) {}

  Value take(Type element, int64_t length) {
    auto type =
        cast<MemRefType>(getStorageType(MemRefType::get(length, element)));
    arrays.push_back(gpu::AllocOp::create(host, type, /*asyncToken=*/Type(),
                                          ValueRange(), ValueRange(),
                                          ValueRange())
                         .getMemref());
    return arrays.back();
  }

  void release() {
    for (Value array : arrays)
      gpu::DeallocOp::create(host, /*asyncToken=*/Type(), ValueRange(), array);
  }

  /// For each sweep, an array for each of its accumulators' values.
  SmallVector<SmallVector<Value>> partials;

private:
  ImplicitLocOpBuilder &host;
  SmallVector<Value> arrays;
};

class GpuEmitter : TileEmitter {
public:
  GpuEmitter(const LaunchPlan &plan, ImplicitLocOpBuilder &builder,
             ValueRange operands, ValueRange buffers, Scratch &scratch);

  /// If `mayLoop`, the grid may have fewer blocks than the phase.
  void emitPhase(unsigned phase, bool mayLoop);
  ThreadBlock &getBlock() { return block; }

private:
  using Rows = std::vector<Accumulators>;

  void emitBlock(unsigned phase, Value number);
  void emitElementwise(Value tile);
  void emitWholeRows();
  void emitPartOfRows(unsigned phase, Value split, Value tile);

  Rows beginSweep(unsigned sweep, bool isLong);
  void emitStepAt(Value step, Rows &rows);
  void emitSteps(Value begin, Value end, Rows &rows);
  void endSweep(Rows &rows);
  void mergeTeam(Rows &rows);
  void emitCarryingLoop(Value begin, Value end, int64_t step, Rows &rows,
                        function_ref<void(Value)> body);
  Value getScratchSlot(Value split, Value tile, unsigned row);
  void storePartials(Rows &rows, Value split, Value tile);
  void mergePartials(Rows &rows, Value tile);

  Scratch &scratch;
  SmallVector<uint64_t> sweepsOfNodes = findSweepsOfNodes(graph);
  /// Dimensions for a loop's ends and its variable.
  unsigned beginDim = addDim(), endDim = addDim(), loopDim = addDim();
};

} // namespace

static bool hasRowResults(const KernelGraph &graph) {
  return llvm::any_of(graph.getNodes(), [&](const KernelNode &node) {
    return node.kind == KernelNode::Store && !graph.variesWithinRow(node);
  });
}

static unsigned countPhases(const LaunchPlan &plan) {
  if (!plan.schedule.getBlocks())
    return 1;
  return plan.graph.getSweeps().size() + (hasRowResults(plan.graph) ? 1 : 0);
}

static Value countBlocks(const LaunchPlan &plan, unsigned phase) {
  bool isForResults =
      plan.schedule.getBlocks() && phase == plan.graph.getSweeps().size();
  return isForResults ? plan.across().numTiles : plan.numBlocks;
}

GpuEmitter::GpuEmitter(const LaunchPlan &plan, ImplicitLocOpBuilder &builder,
                       ValueRange operands, ValueRange buffers,
                       Scratch &scratch)
    : TileEmitter(plan, builder, operands, buffers), scratch(scratch) {
  if (!plan.hasRows())
    return;
  for (const LoopDims &loop : plan.along().loops)
    rowLoops.push_back({loop.back(), graph.getSize(loop)});
}

//===----------------------------------------------------------------------===//
// Sweeps
//===----------------------------------------------------------------------===//

GpuEmitter::Rows GpuEmitter::beginSweep(unsigned sweep, bool isLong) {
  Rows rows;
  forEachRow([&](unsigned) {
    startSweep(sweep);
    rows.push_back(createAccumulators(/*lanes=*/0, isLong));
  });
  return rows;
}

void GpuEmitter::emitStepAt(Value step, Rows &rows) {
  placeTile(plan.along(), step);
  SmallVector<NodeId> loads;
  for (auto [id, node] : llvm::enumerate(graph.getNodes())) {
    if (node.kind == KernelNode::Load && isStreamed(graph, node) &&
        (sweepsOfNodes[id] >> currentSweep & 1))
      loads.push_back(id);
  }
  preload(loads);
  forEachElement(
      [&](unsigned row) { emitStep(rows[row], getMask(plan.along())); });
}

void GpuEmitter::emitCarryingLoop(Value begin, Value end, int64_t step,
                                  Rows &rows, function_ref<void(Value)> body) {
  SmallVector<Value> carried;
  for (Accumulators &row : rows)
    llvm::append_range(carried, row.getState());
  size_t count = rows.front().getState().size();
  auto spread = [&] {
    for (auto [number, row] : llvm::enumerate(rows))
      llvm::copy(ArrayRef(carried).slice(number * count, count),
                 row.getState().begin());
  };
  dims[beginDim] = index.get(begin);
  dims[endDim] = index.get(end);
  emitLoop(loopDim, {getDim(beginDim), {getDim(endDim)}, step}, carried, [&] {
    spread();
    emitRegion([&] { body(dims[loopDim]); });
    for (auto [number, row] : llvm::enumerate(rows))
      llvm::copy(row.getState(), carried.begin() + number * count);
  });
  spread();
}

void GpuEmitter::emitSteps(Value begin, Value end, Rows &rows) {
  emitCarryingLoop(begin, end, 1, rows, [&](Value step) {
    emitStepAt(step, rows);
    for (Accumulators &row : rows)
      row.endBlock();
  });
}

void GpuEmitter::mergeTeam(Rows &rows) {
  if (rows.front().getState().empty())
    return;
  // Between -0 and +0, a float's min and max keep the one that they had.
  bool isLopsided =
      llvm::any_of(graph.getSweeps()[currentSweep], [&](NodeId id) {
        const KernelNode &node = graph.getNodes()[id];
        auto op = dyn_cast_if_present<ReduceOp>(node.op);
        return op && isa<FloatType>(node.elementType) &&
               llvm::is_contained({ReduceMode::MIN, ReduceMode::MAX},
                                  op.getMode());
      });
  block.mergeTeam(rows, isLopsided);
}

void GpuEmitter::endSweep(Rows &rows) {
  mergeTeam(rows);
  forEachRow([&](unsigned row) {
    finishSweep(rows[row]);
    for (NodeId id : graph.getSweeps()[currentSweep]) {
      if (graph.getNodes()[id].kind == KernelNode::Reduce)
        onEmitted(id, getValue(id));
    }
  });
}

void GpuEmitter::emitWholeRows() {
  bool hasMerged = false;
  for (unsigned sweep : llvm::seq<unsigned>(graph.getSweeps().size())) {
    Rows rows = beginSweep(sweep, /*isLong=*/!plan.isResident);
    if (plan.isResident)
      emitStepAt(index.get(0), rows);
    else
      emitSteps(index.get(0), plan.along().numTiles, rows);
    hasMerged |= !rows.front().getState().empty();
    endSweep(rows);
  }
  // A row's result may overwrite an input that all of its team read.
  if (!hasMerged && hasRowResults(graph))
    block.synchronize();
  forEachRow([&](unsigned) { emitRowResults(); });
}

//===----------------------------------------------------------------------===//
// Split rows
//===----------------------------------------------------------------------===//

Value GpuEmitter::getScratchSlot(Value split, Value tile, unsigned row) {
  const BlockAxis &across = plan.across();
  Value number = index.mulAdd(split, across.numTiles, tile);
  Value team = index.mulAdd(number, across.threads, getThreadAlong(across));
  return index.toIndex(index.mulAdd(team, getNumRows(), row));
}

void GpuEmitter::storePartials(Rows &rows, Value split, Value tile) {
  int64_t length = plan.schedule.getBlocks().value_or(0) * getNumRows() *
                   (plan.getMaxThreads() / plan.schedule.getTeam());
  SmallVector<Value> &arrays = scratch.partials.emplace_back();
  for (Value partial : rows.front().getPartials())
    arrays.push_back(scratch.take(partial.getType(), length));
  if (arrays.empty())
    return;
  emitIf(builder, index.isZero(getThreadAlong(plan.along())), [&] {
    for (auto [number, row] : llvm::enumerate(rows)) {
      for (auto [partial, array] : llvm::zip_equal(row.getPartials(), arrays))
        memref::StoreOp::create(builder, toMemory(builder, partial), array,
                                getScratchSlot(split, tile, number));
    }
  });
}

void GpuEmitter::mergePartials(Rows &rows, Value tile) {
  ArrayRef<Value> arrays = scratch.partials[currentSweep];
  if (arrays.empty())
    return;
  auto mergeSplit = [&](Value split) {
    for (auto [number, row] : llvm::enumerate(rows)) {
      Value slot = getScratchSlot(split, tile, number);
      SmallVector<Value> theirs;
      for (auto [ours, array] : llvm::zip_equal(row.getPartials(), arrays))
        theirs.push_back(
            fromMemory(builder, memref::LoadOp::create(builder, array, slot),
                       ours.getType()));
      row.merge(theirs);
    }
  };
  emitCarryingLoop(getThreadAlong(plan.along()), plan.numSplits,
                   plan.schedule.getTeam(), rows, mergeSplit);
}

void GpuEmitter::emitPartOfRows(unsigned phase, Value split, Value tile) {
  for (unsigned sweep : llvm::seq(phase)) {
    Rows rows = beginSweep(sweep, /*isLong=*/false);
    mergePartials(rows, tile);
    endSweep(rows);
  }
  if (phase == graph.getSweeps().size())
    return forEachRow([&](unsigned) { emitRowResults(); });

  Rows rows = beginSweep(phase, /*isLong=*/true);
  Value begin = index.mul(split, plan.stepsPerSplit);
  Value end = index.add(begin, plan.stepsPerSplit);
  emitSteps(begin, index.min(end, plan.along().numTiles), rows);
  mergeTeam(rows);
  storePartials(rows, split, tile);
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

void GpuEmitter::emitElementwise(Value tile) {
  placeTile(plan.along(), tile);
  SmallVector<NodeId> loads;
  for (auto [id, node] : llvm::enumerate(graph.getNodes())) {
    if (node.kind == KernelNode::Load)
      loads.push_back(id);
  }
  preload(loads);
  forEachElement([&](unsigned) { emitRowResults(); });
}

void GpuEmitter::emitBlock(unsigned phase, Value number) {
  DeviceIndex::Division place{index.get(0), number};
  if (!isOneInteger(plan.numSplits))
    place = index.divide(number, plan.across().numTiles);
  auto [split, tile] = place;
  placeTile(plan.across(), tile);
  if (plan.schedule.getBlocks())
    return emitPartOfRows(phase, split, tile);
  if (plan.hasRows())
    return emitWholeRows();
  if (plan.isPadded && plan.schedule.getAligned())
    return branchOnWholeTile(split, [&] { emitElementwise(split); });
  emitElementwise(split);
}

void GpuEmitter::emitPhase(unsigned phase, bool mayLoop) {
  Value number =
      index.fromIndex(gpu::BlockIdOp::create(builder, gpu::Dimension::x));
  OpBuilder::InsertionGuard guard(builder);
  if (mayLoop) {
    Value step =
        index.fromIndex(gpu::GridDimOp::create(builder, gpu::Dimension::x));
    auto loop = scf::ForOp::create(builder, number,
                                   index.get(countBlocks(plan, phase)), step);
    builder.setInsertionPointToStart(loop.getBody());
    number = loop.getInductionVar();
    block.enterLoop();
  }
  emitRegion([&] { emitBlock(phase, number); });
}

/// `operands` with each memref as one of rank 1, indexed by address.
static SmallVector<Value> flatten(const LaunchPlan &plan, ValueRange operands) {
  ImplicitLocOpBuilder &host = plan.host.builder;
  SmallVector<Value> flat(operands);
  for (auto [operand, span] : llvm::zip_equal(flat, plan.spans)) {
    if (auto type = dyn_cast<MemRefType>(operand.getType()))
      operand = memref::ReinterpretCastOp::create(
          host,
          MemRefType::get(ShapedType::kDynamic, type.getElementType(),
                          AffineMap(), type.getMemorySpace()),
          operand, host.getIndexAttr(0), {OpFoldResult(span)},
          {host.getIndexAttr(1)});
  }
  return flat;
}

LogicalResult mgb::emitLaunches(const LaunchPlan &plan, ValueRange operands,
                                KernelModule &kernels) {
  ImplicitLocOpBuilder &host = plan.host.builder;
  SmallVector<Value> flat = flatten(plan, operands);
  Scratch scratch(host);
  unsigned numPhases = countPhases(plan);
  bool isCooperative = numPhases > 1 && plan.device.getGridBarrier();
  bool isCapped = !plan.isNarrow && !plan.schedule.getBlocks();
  Value counter;
  if (isCooperative) {
    counter = scratch.take(host.getI32Type(), 1);
    gpu::MemsetOp::create(host, /*asyncToken=*/Type(), ValueRange(), counter,
                          arith::ConstantIntOp::create(host, 0, 32));
  }

  for (unsigned phase = 0; phase < numPhases;) {
    Value blocks = countBlocks(plan, phase);
    OwningOpRef<gpu::GPUFuncOp> kernel =
        KernelModule::createKernel(host.getLoc(), plan.getMaxThreads());
    auto builder = ImplicitLocOpBuilder::atBlockTerminator(
        host.getLoc(), &kernel->getBody().front());
    GpuEmitter emitter(plan, builder, operands, flat, scratch);
    emitter.emitPhase(phase++, isCapped || isCooperative);
    for (; isCooperative && phase < numPhases; ++phase) {
      emitter.getBlock().synchronizeGrid(counter, phase);
      emitter.emitPhase(phase, /*mayLoop=*/true);
    }

    int64_t sharedBytes = emitter.getBlock().getSharedBytes();
    if (sharedBytes > plan.device.getCacheBytes())
      return emitScheduleError(plan.graph)
             << "needs " << sharedBytes << " bytes of shared memory, but the "
             << "device has " << plan.device.getCacheBytes();
    if (isCapped)
      blocks = plan.host.min(blocks, plan.host.constant(kMaxGridBlocks));
    kernels.launch(host, std::move(kernel), plan.graph.getFusion(),
                   {blocks, plan.threads, sharedBytes, isCooperative});
  }
  scratch.release();
  return success();
}
