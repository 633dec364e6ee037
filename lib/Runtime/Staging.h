//===- Staging.h - Running on a device with host tensors --------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_STAGING_H
#define MGB_LIB_RUNTIME_STAGING_H

#include "Status.h"

namespace mlir::mgb::runtime {

/// Copies the tensors to the device, runs the function, waits, and copies back
/// those that it wrote. The views are as a CPU function would be given them.
MgbCode runStaged(const MgbFunction &function, const MgbContext *context,
                  const MgbView *views, size_t workspaceBytes,
                  const Reporter &reporter);

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_STAGING_H
