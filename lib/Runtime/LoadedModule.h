//===- LoadedModule.h - A module on one device ------------------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_LOADEDMODULE_H
#define MGB_LIB_RUNTIME_LOADEDMODULE_H

#include "Mgb/Runtime/Driver.h"

#include <vector>

namespace mlir::mgb::runtime {

/// `MgbModule.loaded` heads a list of these, which calls only ever add to.
struct LoadedModule {
  /// The module for the queue's device and context, loaded by the first call
  /// that needs it.
  static MgbCode get(MgbModule &module, const MgbDriver &driver,
                     const MgbQueue &queue, const LoadedModule *&loaded,
                     MgbStatus *status);

  int32_t device;
  uint64_t context;
  MgbDeviceInfo info = {};
  void *handle = nullptr;
  std::vector<void *> kernels;
  void *next = nullptr;
};

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_LOADEDMODULE_H
