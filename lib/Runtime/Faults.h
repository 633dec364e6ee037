//===- Faults.h - Running kernels, and reporting their indices --*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_FAULTS_H
#define MGB_LIB_RUNTIME_FAULTS_H

#include "DeviceCall.h"

namespace mlir::mgb::runtime {

/// Calls `function.run`, and fails `call` if a kernel leaves a fault at the end
/// of the `workspaceBytes` that the function needs.
void runAndCheck(const MgbFunction &function, const MgbView *views,
                 void *workspace, size_t workspaceBytes, CallContext &call);

/// The same on a device. It waits only if the function has faults, and the
/// context names no place for them.
void runAndCheck(const MgbFunction &function, const MgbView *views,
                 void *workspace, size_t workspaceBytes, DeviceCall &call);

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_FAULTS_H
