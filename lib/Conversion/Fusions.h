//===- Fusions.h - What the lowerings of fusions share ----------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONS_H
#define MGB_LIB_CONVERSION_FUSIONS_H

#include "Mgb/Analysis/Equivalence.h"
#include "Mgb/Analysis/KernelGraph.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// Reports any composite mode in `fusion`.
LogicalResult checkDecomposed(FusionOp fusion);

/// Calls `lower` on each fusion in `module`, with a builder just before it, and
/// erases the fusion. Reports any that is not ready to be lowered.
LogicalResult lowerFusions(
    ModuleOp module,
    function_ref<LogicalResult(const KernelGraph &, ImplicitLocOpBuilder &)>
        lower);

/// Adds a private function, named after the one that holds `fusion`, that takes
/// `argumentTypes` and only returns.
func::FuncOp createKernelFunction(FusionOp fusion, TypeRange argumentTypes,
                                  SymbolTableCollection &symbols);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONS_H
