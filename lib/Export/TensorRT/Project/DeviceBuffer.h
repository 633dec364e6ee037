//===- DeviceBuffer.h - A list attribute's copy on a device -----*- C++ -*-===//

#ifndef MGB_TENSORRT_DEVICEBUFFER_H
#define MGB_TENSORRT_DEVICEBUFFER_H

#include "PluginSpec.h"

#include <memory>

namespace mgb::tensorrt {

using DeviceBuffer = std::shared_ptr<void>;

/// Waits for the copy, so any stream may use it. It is null if `bytes` is
/// empty.
DeviceBuffer upload(const Bytes &bytes, const char *driverName, int32_t device);

} // namespace mgb::tensorrt

#endif // MGB_TENSORRT_DEVICEBUFFER_H
