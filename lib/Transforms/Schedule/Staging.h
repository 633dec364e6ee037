//===- Staging.h - What to keep between the sweeps of a row -----*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_SCHEDULE_STAGING_H
#define MGB_LIB_TRANSFORMS_SCHEDULE_STAGING_H

#include "CostModel.h"

namespace mlir::mgb {

/// The last costly ops that more than one sweep needs.
DenseSet<Operation *> chooseStagedOps(const KernelGraph &graph,
                                      const Mapping &mapping);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_SCHEDULE_STAGING_H
