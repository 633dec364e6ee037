//===- DeviceCall.cpp - One call's work on a device -----------------------===//

#include "DeviceCall.h"

#include "Drivers/Registry.h"

#include <algorithm>
#include <cinttypes>

using namespace mlir::mgb::runtime;

DeviceCall::DeviceCall(const MgbFunction &function, const MgbContext &context,
                       const Reporter &reporter)
    : CallContext(&context, reporter), module(*function.module),
      queue{.device = context.device, .stream = context.stream} {
  cause.message[0] = '\0';
  isEntered = note(findDevice(module.driver, device, driver, &cause)) &&
              (!driver->enter || attempt(&MgbDriver::enter, &queue));
  if (!isEntered)
    return;
  deviceType = DLDeviceType(driver->deviceType);
  note(LoadedModule::get(module, *driver, queue, loaded, &cause));
}

DeviceCall::~DeviceCall() {
  for (void *memory : reserved) {
    if (allocate)
      deallocate(user, memory);
    else
      driver->deallocate(driver->self, &queue, memory);
  }
  if (isEntered && driver->leave)
    driver->leave(driver->self, &queue);
}

bool DeviceCall::note(MgbCode result) {
  if (result != MGB_OK && code == MGB_OK)
    code = reporter.fail(result, "%s", cause.message);
  return code == MGB_OK;
}

char *DeviceCall::reserve(size_t bytes) {
  if (code != MGB_OK || bytes == 0)
    return nullptr;
  void *memory = nullptr;
  MgbCode result;
  if (allocate) {
    memory = allocate(user, bytes, MGB_WORKSPACE_ALIGNMENT);
    result = memory ? MGB_OK
                    : fail(&cause, MGB_OUT_OF_MEMORY, "the allocator failed");
  } else {
    result = driver->allocate(driver->self, &queue, bytes, &memory, &cause);
  }
  if (result != MGB_OK) {
    code = reporter.fail(result, "cannot allocate %zu bytes on %s:%d: %s",
                         bytes, driver->name, queue.device, cause.message);
    return nullptr;
  }
  return static_cast<char *>(reserved.emplace_back(memory));
}

char *DeviceCall::reserveLike(const void *model, size_t bytes) {
  size_t offset = uintptr_t(model) % MGB_WORKSPACE_ALIGNMENT;
  char *memory = reserve(offset + bytes);
  return memory ? memory + offset : nullptr;
}

void DeviceCall::copy(MgbCopyKind kind, void *to, const void *from,
                      size_t bytes) {
  if (bytes > 0)
    attempt(&MgbDriver::copy, &queue, kind, to, from, bytes);
}

void DeviceCall::zero(void *memory, size_t bytes) {
  if (bytes > 0)
    attempt(&MgbDriver::zero, &queue, memory, bytes);
}

void DeviceCall::synchronize() {
  if (loaded)
    note(driver->synchronize(driver->self, &queue, &cause));
}

void DeviceCall::launch(size_t kernel, MgbLaunch launch,
                        const uint64_t *arguments) {
  auto &[grid, block, sharedBytes, cooperative] = launch;
  if (code != MGB_OK || grid[0] == 0 || grid[1] == 0 || grid[2] == 0)
    return;
  // Drivers narrow these to 32 bits.
  auto [least, most] =
      std::minmax({grid[0], grid[1], grid[2], block[0], block[1], block[2]});
  if (grid[0] == 1 && grid[1] == 1 && grid[2] == 1)
    cooperative = false;
  MgbCode result;
  if (least < 1 || most > INT32_MAX || uint64_t(sharedBytes) > INT32_MAX)
    result = fail(&cause, MGB_DEVICE_ERROR, "no device has such a geometry");
  else if (cooperative && !loaded->info.hasCooperativeLaunch)
    result = fail(&cause, MGB_DEVICE_ERROR, "%s has no cooperative launch",
                  loaded->info.name);
  else
    result =
        driver->launch(driver->self, &queue, loaded->kernels[kernel], &launch,
                       module.kernels[kernel].signature, arguments, &cause);
  if (result != MGB_OK)
    code =
        reporter.fail(result,
                      "cannot launch %s as %" PRId64 "x%" PRId64 "x%" PRId64
                      " blocks of %" PRId64 "x%" PRId64 "x%" PRId64
                      " threads with %" PRId64 " shared bytes: %s",
                      module.kernels[kernel].name, grid[0], grid[1], grid[2],
                      block[0], block[1], block[2], sharedBytes, cause.message);
}

int64_t DeviceCall::getCooperativeLimit(size_t kernel, int64_t threads,
                                        int64_t sharedBytes) {
  int32_t blocks = 0;
  if (code != MGB_OK || !loaded->info.hasCooperativeLaunch ||
      !driver->getOccupancy ||
      !attempt(&MgbDriver::getOccupancy, loaded->kernels[kernel],
               int32_t(threads), size_t(sharedBytes), &blocks))
    return 1;
  return blocks * getNumProcessors();
}

int64_t DeviceCall::getNumProcessors() const {
  return std::max(loaded->info.numProcessors, 1);
}

static DeviceCall &getCall(const MgbContext *context) {
  return static_cast<DeviceCall &>(CallContext::of(context));
}

void mgbLaunch(const MgbContext *context, int64_t kernel,
               const MgbLaunch *launch, const uint64_t *arguments) {
  getCall(context).launch(kernel, *launch, arguments);
}

int64_t mgbGetCooperativeLimit(const MgbContext *context, int64_t kernel,
                               int64_t threads, int64_t sharedBytes) {
  return getCall(context).getCooperativeLimit(kernel, threads, sharedBytes);
}

int64_t mgbGetNumProcessors(const MgbContext *context) {
  return getCall(context).getNumProcessors();
}

void mgbZeroOnDevice(const MgbContext *context, void *memory, int64_t bytes) {
  getCall(context).zero(memory, bytes);
}

void mgbCopyOnDevice(const MgbContext *context, void *to, const void *from,
                     int64_t bytes) {
  getCall(context).copy(MGB_COPY_ON_DEVICE, to, from, bytes);
}
