//===- CostModel.h - Rough costs of a kernel on a CPU -----------*- C++ -*-===//
//
// The unit is one simple instruction, about a fifth of a nanosecond.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_TRANSFORMS_SCHEDULE_COSTMODEL_H
#define MGB_LIB_TRANSFORMS_SCHEDULE_COSTMODEL_H

#include "Mgb/Analysis/KernelGraph.h"

namespace mlir::mgb {

/// Dimensions that one loop runs over together, outermost first.
using LoopDims = SmallVector<unsigned>;

/// The cost of one evaluation of `node`, if its vectors lie along `dim`.
double getNodeCost(const KernelGraph &graph, const KernelNode &node,
                   unsigned dim, unsigned lanes);

/// The cost for each point of the iteration space, if the vectors lie along
/// `loop`.
double getPointCost(const KernelGraph &graph, const LoopDims &loop,
                    unsigned lanes);

/// How far apart in memory the iterations of `loop` are. The farthest loops
/// should be outermost.
double getReach(const KernelGraph &graph, const LoopDims &loop);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_SCHEDULE_COSTMODEL_H
