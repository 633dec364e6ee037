//===- FusionsToGpu.cpp - Fusions as launches of GPU kernels --------------===//

#include "../Fusions.h"
#include "GpuEmitter.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Target.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_FUSIONSTOGPUPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// Launches the first of the fusion's schedules that applies. Those that the
/// types rule out cost no kernel.
static LogicalResult lower(const KernelGraph &graph, TargetAttr device,
                           ImplicitLocOpBuilder &builder,
                           KernelModule &kernels) {
  FusionOp fusion = graph.getFusion();
  ArrayAttr schedules = fusion.getSchedulesAttr();
  if (!schedules || !isa<GpuScheduleAttr>(schedules[0]))
    return fusion.emitOpError(
        "has no GPU schedules: run --mgb-choose-gpu-schedules first");
  SmallVector<Value> operands = castToStorage(builder, fusion.getOperands());
  SmallVector<Value> symbols = materializeSymbols(builder, graph, operands);

  for (auto schedule : schedules.getAsRange<GpuScheduleAttr>()) {
    if (failed(LaunchPlan::check(graph, schedule, device)))
      return failure();
    HostIndex host(builder, symbols);
    LaunchPlan plan(graph, schedule, device, host, operands);
    if (matchPattern(plan.applies, m_Zero()))
      continue;
    if (matchPattern(plan.applies, m_One()))
      return emitLaunches(plan, operands, kernels);
    auto branch =
        scf::IfOp::create(builder, plan.applies, /*withElseRegion=*/true);
    builder.setInsertionPointToStart(branch.thenBlock());
    if (failed(emitLaunches(plan, operands, kernels)))
      return failure();
    builder.setInsertionPointToStart(branch.elseBlock());
  }
  llvm_unreachable("the last schedule has no conditions");
}

namespace {
struct FusionsToGpu : mgb::impl::FusionsToGpuPassBase<FusionsToGpu> {
  void runOnOperation() final {
    ModuleOp module = getOperation();
    TargetAttr device = getOrSetDevice(module);
    KernelModule kernels(module);
    if (failed(lowerFusions(module, [&](const KernelGraph &graph,
                                        ImplicitLocOpBuilder &builder) {
          return lower(graph, device, builder, kernels);
        })))
      signalPassFailure();
  }
};
} // namespace
