//===- DeviceBuffer.cpp - A list attribute's copy on a device -------------===//

#include "DeviceBuffer.h"

#include "Mgb/Runtime/Driver.h"

#include <stdexcept>

using namespace mgb::tensorrt;

/// Does `act` on the device's default stream.
template <typename Action>
static MgbCode withQueue(const MgbDriver &driver, int32_t device,
                         MgbStatus &status, Action act) {
  MgbQueue queue = {};
  queue.device = device;
  if (MgbCode code =
          driver.enter ? driver.enter(driver.self, &queue, &status) : MGB_OK)
    return code;
  MgbCode code = act(&queue);
  if (driver.leave)
    driver.leave(driver.self, &queue);
  return code;
}

DeviceBuffer mgb::tensorrt::upload(const Bytes &bytes, const char *driverName,
                                   int32_t device) {
  if (bytes.empty())
    return nullptr;
  MgbStatus status;
  const MgbDriver *driver;
  if (mgbFindDriver(driverName, &driver, &status))
    throw std::runtime_error(status.message);

  void *memory = nullptr;
  MgbCode result = withQueue(*driver, device, status, [&](MgbQueue *queue) {
    void *self = driver->self;
    if (MgbCode code =
            driver->allocate(self, queue, bytes.size(), &memory, &status))
      return code;
    if (MgbCode code = driver->copy(self, queue, MGB_COPY_TO_DEVICE, memory,
                                    bytes.data(), bytes.size(), &status))
      return code;
    return driver->synchronize(self, queue, &status);
  });
  DeviceBuffer buffer(memory, [driver, device](void *allocated) {
    MgbStatus ignored;
    if (allocated)
      withQueue(*driver, device, ignored, [&](MgbQueue *queue) {
        driver->deallocate(driver->self, queue, allocated);
        return MGB_OK;
      });
  });
  if (result != MGB_OK)
    throw std::runtime_error(status.message);
  return buffer;
}
