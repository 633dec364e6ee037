//===- GpuAccess.h - How a GPU kernel meets memory --------------*- C++ -*-===//
//
// What both the choice of a GPU schedule and its emitter need to know.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_ANALYSIS_GPUACCESS_H
#define MGB_ANALYSIS_GPUACCESS_H

#include "Mgb/Analysis/Loops.h"

namespace mlir::mgb {

/// Whether `node` is an access that meets other elements all over the space,
/// unlike that of a broadcast operand, which the caches serve.
bool isStreamed(const KernelGraph &graph, const KernelNode &node);

/// Whether the access steps by one element, either way, along `loop`.
bool isDenseAlong(const KernelGraph &graph, const KernelNode &node,
                  const LoopDims &loop);

/// Whether a transpose gains by reading `node` through a shared tile.
bool needsTile(const KernelGraph &graph, const KernelNode &node,
               const LoopDims &x, const LoopDims &y);

/// Whether `loops`, which are all of the kernel's, are one elementwise loop.
/// Only its last tile can end within an access, so it takes wide ones at any
/// extent.
bool isFlat(const KernelGraph &graph, ArrayRef<LoopDims> loops);

/// What it takes to move `width` elements along `loop` in one access, given
/// that the loop is flat or its extent a multiple of that.
struct WideAccess {
  /// Where the access starts, which added to the pointer must be aligned.
  AffineExpr offset;
  /// Dynamic strides, which must be multiples of the width.
  AffineExprs strides;
};

/// Nothing if the types already rule it out. `loops` are all of the kernel's.
std::optional<WideAccess> findWideAccess(const KernelGraph &graph,
                                         const KernelNode &node,
                                         ArrayRef<LoopDims> loops,
                                         const LoopDims &loop, unsigned width);

/// For each node, a bit mask of the sweeps that need it for each element.
SmallVector<uint64_t> findSweepsOfNodes(const KernelGraph &graph);

} // namespace mlir::mgb

#endif // MGB_ANALYSIS_GPUACCESS_H
