//===- DeviceMemory.h - Arrays that stay on a device ------------*- C++ -*-===//

#ifndef MGB_LIB_RUNNER_DEVICEMEMORY_H
#define MGB_LIB_RUNNER_DEVICEMEMORY_H

#include "Array.h"
#include "Mgb/Jit/Device.h"

namespace mlir::mgb {

/// Owns copies of arrays, on the default stream of a device.
class DeviceMemory {
public:
  explicit DeviceMemory(const Device &device);
  DeviceMemory(const DeviceMemory &) = delete;
  DeviceMemory &operator=(const DeviceMemory &) = delete;
  ~DeviceMemory();

  /// Valid for as long as both this and `array` are.
  llvm::Expected<DLTensor> upload(const Array &array);

  llvm::Error synchronize();

private:
  llvm::Error withQueue(function_ref<MgbCode(MgbQueue *, MgbStatus *)> act);

  const MgbDriver *driver = nullptr;
  int32_t index;
  std::vector<void *> allocations;
};

} // namespace mlir::mgb

#endif // MGB_LIB_RUNNER_DEVICEMEMORY_H
