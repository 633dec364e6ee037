//===- FusionsToVector.cpp - Fusions as calls of vector kernels -----------===//

#include "../Fusions.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Conversion/Passes.h"
#include "VectorEmitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_FUSIONSTOVECTORPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// Calls `kernel` on all the items of `plan`, task by task.
void emitLaunch(ImplicitLocOpBuilder &builder, const LoopPlan &plan,
                func::FuncOp kernel, ValueRange operands, ValueRange symbols) {
  IndexBuilder index(builder);
  LoopPlan::Partition work = plan.partition(index, symbols);
  auto call = [&](Value begin, Value end) {
    SmallVector<Value> arguments(operands);
    arguments.append({begin, end});
    func::CallOp::create(builder, kernel, arguments);
  };
  if (!plan.schedule.getTaskSize())
    return call(index.constant(0), work.numItems);

  auto tasks = scf::ParallelOp::create(builder, index.constant(0),
                                       work.numItems, work.itemsPerTask);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(tasks.getBody());
  Value begin = tasks.getInductionVars().front();
  call(begin, index.min(index.add(begin, work.itemsPerTask), work.numItems));
}

struct FusionsToVector : mgb::impl::FusionsToVectorPassBase<FusionsToVector> {
  void runOnOperation() final {
    SymbolTableCollection symbolTables;
    /// One kernel for each of a fusion's schedules.
    KernelMap<SmallVector<func::FuncOp, 1>> emitted;

    auto lower = [&](const KernelGraph &graph,
                     ImplicitLocOpBuilder &builder) -> LogicalResult {
      FusionOp fusion = graph.getFusion();
      if (!fusion.getSchedules())
        return fusion.emitOpError("has no schedules: run --mgb-schedule first");
      SmallVector<Value> operands =
          castToStorage(builder, fusion.getOperands());
      SmallVector<Value> symbols = materializeSymbols(builder, graph, operands);
      SmallVector<Type> types(ValueRange(operands).getTypes());
      types.append(2, builder.getIndexType());

      auto &kernels = emitted[fusion];
      for (auto [number, schedule] : llvm::enumerate(
               fusion.getSchedulesAttr().getAsRange<ScheduleAttr>())) {
        FailureOr<LoopPlan> plan = LoopPlan::create(graph, schedule);
        if (failed(plan))
          return failure();
        if (number == kernels.size()) {
          kernels.push_back(createKernelFunction(fusion, types, symbolTables));
          emitVectorKernel(*plan, kernels.back());
        }
        if (!schedule.getMaxRow()) {
          emitLaunch(builder, *plan, kernels[number], operands, symbols);
          break;
        }

        IndexBuilder index(builder);
        Value row =
            index.expand(graph.getSize(graph.getRowDims()), {}, symbols);
        Value applies =
            arith::CmpIOp::create(builder, arith::CmpIPredicate::sle, row,
                                  index.constant(*schedule.getMaxRow()));
        auto branch =
            scf::IfOp::create(builder, applies, /*withElseRegion=*/true);
        builder.setInsertionPointToStart(branch.thenBlock());
        emitLaunch(builder, *plan, kernels[number], operands, symbols);
        builder.setInsertionPointToStart(branch.elseBlock());
      }
      return success();
    };
    if (failed(lowerFusions(getOperation(), lower)))
      signalPassFailure();
  }
};

} // namespace
