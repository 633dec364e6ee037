//===- Loops.h - From a kernel's dimensions to its loops --------*- C++ -*-===//

#ifndef MGB_ANALYSIS_LOOPS_H
#define MGB_ANALYSIS_LOOPS_H

#include "Mgb/Analysis/KernelGraph.h"

namespace mlir::mgb {

/// Dimensions that one loop runs over together, outermost first.
using LoopDims = SmallVector<unsigned>;

/// Merges as many of `dims` as the layouts allow. The loop whose iterations are
/// farthest apart in memory comes first.
SmallVector<LoopDims> formLoops(const KernelGraph &graph,
                                ArrayRef<unsigned> dims);

/// A guess at the number of points in `dims`, which is at least 1.
double estimateSize(const KernelGraph &graph, ArrayRef<unsigned> dims);

/// Starts an error about a schedule of the graph's fusion.
InFlightDiagnostic emitScheduleError(const KernelGraph &graph);

/// Checks that a schedule's `loops` list the parallel dimensions and then those
/// of a row, and merge only what can merge.
LogicalResult verifyLoops(const KernelGraph &graph, ArrayRef<LoopDims> loops);

} // namespace mlir::mgb

#endif // MGB_ANALYSIS_LOOPS_H
