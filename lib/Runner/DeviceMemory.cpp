//===- DeviceMemory.cpp - Arrays that stay on a device --------------------===//

#include "DeviceMemory.h"

using namespace mlir;
using namespace mlir::mgb;

DeviceMemory::DeviceMemory(const Device &device) : index(device.index) {
  mgbFindDriver(device.driver.c_str(), &driver, nullptr);
}

DeviceMemory::~DeviceMemory() {
  llvm::consumeError(withQueue([&](MgbQueue *queue, MgbStatus *) {
    for (void *memory : allocations)
      driver->deallocate(driver->self, queue, memory);
    return MGB_OK;
  }));
}

llvm::Error
DeviceMemory::withQueue(function_ref<MgbCode(MgbQueue *, MgbStatus *)> act) {
  MgbQueue queue = {.device = index};
  MgbStatus status;
  if (driver->enter && driver->enter(driver->self, &queue, &status) != MGB_OK)
    return llvm::createStringError(Twine(status.message));
  MgbCode code = act(&queue, &status);
  if (driver->leave)
    driver->leave(driver->self, &queue);
  return code == MGB_OK ? llvm::Error::success()
                        : llvm::createStringError(Twine(status.message));
}

llvm::Expected<DLTensor> DeviceMemory::upload(const Array &array) {
  ArrayRef<char> bytes = array.getBytes();
  DLTensor tensor = array.getTensor();
  tensor.device = {DLDeviceType(driver->deviceType), index};
  tensor.data = nullptr;
  if (bytes.empty())
    return tensor;
  if (llvm::Error error = withQueue([&](MgbQueue *queue, MgbStatus *status) {
        if (MgbCode code = driver->allocate(driver->self, queue, bytes.size(),
                                            &tensor.data, status))
          return code;
        allocations.push_back(tensor.data);
        return driver->copy(driver->self, queue, MGB_COPY_TO_DEVICE,
                            tensor.data, bytes.data(), bytes.size(), status);
      }))
    return error;
  if (llvm::Error error = synchronize())
    return error;
  return tensor;
}

llvm::Error DeviceMemory::synchronize() {
  return withQueue([&](MgbQueue *queue, MgbStatus *status) {
    return driver->synchronize(driver->self, queue, status);
  });
}
