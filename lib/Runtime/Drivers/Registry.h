//===- Registry.h - The drivers that the process has ------------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_DRIVERS_REGISTRY_H
#define MGB_LIB_RUNTIME_DRIVERS_REGISTRY_H

#include "Mgb/Runtime/Driver.h"

namespace mlir::mgb::runtime {

/// Each loads its vendor's library, and may be called only once.
const MgbDriver *createCudaDriver();
const MgbDriver *createHipDriver();
const MgbDriver *createOpenCLDriver();

/// The driver of that name, if it has a device with that number.
MgbCode findDevice(const char *name, int32_t device, const MgbDriver *&driver,
                   MgbStatus *status);

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_DRIVERS_REGISTRY_H
