//===- FusionsToVector.cpp - Fusions as calls of vector kernels -----------===//

#include "../Fusions.h"
#include "Kernels.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Conversion/Passes.h"
#include "Partition.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_FUSIONSTOVECTORPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// Equal fusions share the code that starts their kernel from this many on.
static constexpr size_t kMinSharedLaunches = 8;

/// Calls `kernel` with `arguments` and a range of `count` pieces, task by task.
static void emitTasks(ImplicitLocOpBuilder &builder, const LoopPlan &plan,
                      const Partition &work, func::FuncOp kernel,
                      ValueRange arguments, Value count) {
  IndexBuilder index(builder);
  auto call = [&](Value begin, Value end) {
    SmallVector<Value> operands(arguments);
    operands.append({begin, end});
    func::CallOp::create(builder, kernel, operands);
  };
  if (!plan.schedule.getTaskSize())
    return call(index.constant(0), count);

  auto tasks = scf::ParallelOp::create(builder, index.constant(0), count,
                                       work.piecesPerTask);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(tasks.getBody());
  Value begin = tasks.getInductionVars().front();
  call(begin, index.min(index.add(begin, work.piecesPerTask), count));
}

namespace {

class FusionLowering {
public:
  explicit FusionLowering(ModuleOp module) {
    for (ArrayRef<FusionOp> equal : findEqualFusions(module)) {
      if (equal.size() >= kMinSharedLaunches)
        frequent.insert_range(equal);
    }
  }

  LogicalResult lower(const KernelGraph &graph, ImplicitLocOpBuilder &builder);

private:
  LogicalResult emitLaunch(const KernelGraph &graph,
                           ImplicitLocOpBuilder &builder, ValueRange operands);
  /// A function that takes `arguments`, and then a range if `takesRange`.
  func::FuncOp createFunction(const LoopPlan &plan, ValueRange arguments,
                              bool takesRange);
  func::FuncOp emitKernel(const LoopPlan &plan, ValueRange operands);
  void emitBatches(const LoopPlan &plan, func::FuncOp function);

  SymbolTableCollection symbolTables;
  /// One function for each of a fusion's schedules.
  KernelMap<SmallVector<func::FuncOp, 1>> emitted;
  DenseSet<FusionOp> frequent;
  /// For each of those, a function that picks a schedule and hands out tasks.
  KernelMap<func::FuncOp> launchers;
};

} // namespace

func::FuncOp FusionLowering::createFunction(const LoopPlan &plan,
                                            ValueRange arguments,
                                            bool takesRange) {
  FusionOp fusion = plan.graph.getFusion();
  SmallVector<Type> types(arguments.getTypes());
  types.append(takesRange ? 2 : 0, IndexType::get(fusion.getContext()));
  return createKernelFunction(fusion, types, symbolTables);
}

/// Fills in a function that takes split rows through their sweeps.
void FusionLowering::emitBatches(const LoopPlan &plan, func::FuncOp function) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  IndexBuilder index(builder);
  SmallVector<Value> arguments(function.getArguments());
  Partition work(plan, index,
                 materializeSymbols(builder, plan.graph, arguments));
  Value scratch = memref::AllocaOp::create(
      builder,
      MemRefType::get(plan.numSlots * plan.graph.getSplitBytes(),
                      builder.getI8Type()),
      builder.getI64IntegerAttr(kCacheLineBytes));

  auto batches = scf::ForOp::create(builder, index.constant(0), work.numItems,
                                    work.itemsPerBatch);
  builder.setInsertionPointToStart(batches.getBody());
  Value first = batches.getInductionVar();
  Value count = index.min(work.itemsPerBatch, index.sub(work.numItems, first));
  arguments.append({scratch, first, count});
  for (unsigned sweep : llvm::seq<unsigned>(plan.graph.getSweeps().size())) {
    func::FuncOp kernel = createFunction(plan, arguments, /*takesRange=*/true);
    emitSweepKernel(plan, sweep, kernel);
    emitTasks(builder, plan, work, kernel, arguments,
              index.mul(count, work.numChunks));
    if (!needsMerge(plan.graph, sweep))
      continue;
    func::FuncOp merge = createFunction(plan, arguments, /*takesRange=*/false);
    emitMergeKernel(plan, sweep, merge);
    func::CallOp::create(builder, merge, arguments);
  }
}

func::FuncOp FusionLowering::emitKernel(const LoopPlan &plan,
                                        ValueRange operands) {
  func::FuncOp kernel = createFunction(plan, operands, !plan.isSplit());
  if (plan.isSplit())
    emitBatches(plan, kernel);
  else
    emitItemKernel(plan, kernel);
  return kernel;
}

LogicalResult FusionLowering::lower(const KernelGraph &graph,
                                    ImplicitLocOpBuilder &builder) {
  FusionOp fusion = graph.getFusion();
  if (!fusion.getSchedules() ||
      !isa<ScheduleAttr>(fusion.getSchedulesAttr()[0]))
    return fusion.emitOpError("has no schedules: run --mgb-schedule first");
  SmallVector<Value> operands = castToStorage(builder, fusion.getOperands());
  if (!frequent.contains(fusion))
    return emitLaunch(graph, builder, operands);

  func::FuncOp &launcher = launchers[fusion];
  if (!launcher) {
    launcher = createKernelFunction(fusion, ValueRange(operands).getTypes(),
                                    symbolTables);
    auto inside =
        ImplicitLocOpBuilder::atBlockBegin(fusion.getLoc(), &launcher.front());
    if (failed(emitLaunch(graph, inside, launcher.getArguments())))
      return failure();
  }
  func::CallOp::create(builder, launcher, operands);
  return success();
}

LogicalResult FusionLowering::emitLaunch(const KernelGraph &graph,
                                         ImplicitLocOpBuilder &builder,
                                         ValueRange operands) {
  FusionOp fusion = graph.getFusion();
  SmallVector<Value> symbols = materializeSymbols(builder, graph, operands);
  IndexBuilder index(builder);

  auto &kernels = emitted[fusion];
  for (auto [number, schedule] :
       llvm::enumerate(fusion.getSchedulesAttr().getAsRange<ScheduleAttr>())) {
    FailureOr<LoopPlan> plan = LoopPlan::create(graph, schedule);
    if (failed(plan))
      return failure();
    if (number == kernels.size())
      kernels.push_back(emitKernel(*plan, operands));

    scf::IfOp branch;
    if (std::optional<int64_t> maxRow = schedule.getMaxRow()) {
      Value row = index.expand(graph.getSize(graph.getRowDims()), {}, symbols);
      branch = scf::IfOp::create(builder,
                                 index.isAtMost(row, index.constant(*maxRow)),
                                 /*withElseRegion=*/true);
      builder.setInsertionPointToStart(branch.thenBlock());
    }
    if (plan->isSplit()) {
      func::CallOp::create(builder, kernels[number], operands);
    } else {
      Partition work(*plan, index, symbols);
      emitTasks(builder, *plan, work, kernels[number], operands, work.numItems);
    }
    if (!branch)
      break;
    builder.setInsertionPointToStart(branch.elseBlock());
  }
  return success();
}

namespace {

struct FusionsToVector : mgb::impl::FusionsToVectorPassBase<FusionsToVector> {
  void runOnOperation() final {
    FusionLowering lowering(getOperation());
    auto lower = [&](const KernelGraph &graph, ImplicitLocOpBuilder &builder) {
      return lowering.lower(graph, builder);
    };
    if (failed(lowerFusions(getOperation(), lower)))
      signalPassFailure();
  }
};

} // namespace
