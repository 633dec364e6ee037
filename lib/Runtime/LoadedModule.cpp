//===- LoadedModule.cpp - A module on one device --------------------------===//

#include "LoadedModule.h"

#include "Status.h"

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <utility>

using namespace mlir::mgb::runtime;

static void unload(const MgbDriver &driver, const LoadedModule &loaded) {
  if (driver.unloadModule)
    driver.unloadModule(driver.self, loaded.handle);
}

static MgbCode load(const MgbModule &module, const MgbDriver &driver,
                    const MgbQueue &queue, LoadedModule &loaded,
                    MgbStatus *status) {
  if (MgbCode code = driver.describeDevice(driver.self, queue.device,
                                           &loaded.info, status))
    return code;
  if (module.numKernels == 0)
    return MGB_OK;
  MgbStatus cause;
  std::string image(static_cast<const char *>(module.image), module.imageBytes);
  if (MgbCode code = driver.loadModule(driver.self, &queue, image.c_str(),
                                       image.size(), &loaded.handle, &cause))
    return fail(status, code, "cannot load its kernels on %s (%s): %s",
                loaded.info.name, loaded.info.target, cause.message);
  for (const MgbKernel &kernel : std::span(module.kernels, module.numKernels)) {
    if (MgbCode code =
            driver.findKernel(driver.self, &queue, loaded.handle, kernel.name,
                              &loaded.kernels.emplace_back(), &cause)) {
      unload(driver, loaded);
      return fail(status, code, "cannot prepare kernel %s: %s", kernel.name,
                  cause.message);
    }
  }
  return MGB_OK;
}

MgbCode LoadedModule::get(MgbModule &module, const MgbDriver &driver,
                          const MgbQueue &queue, const LoadedModule *&loaded,
                          MgbStatus *status) {
  std::atomic_ref head(module.loaded);
  for (void *node = head; node; node = loaded->next) {
    loaded = static_cast<LoadedModule *>(node);
    if (loaded->device == queue.device && loaded->context == queue.context)
      return MGB_OK;
  }
  // Threads that race here each load a copy, which spares every call a lock.
  auto added = std::make_unique<LoadedModule>(
      LoadedModule{.device = queue.device, .context = queue.context});
  if (MgbCode code = load(module, driver, queue, *added, status))
    return code;
  while (!head.compare_exchange_weak(added->next, added.get()))
    ;
  loaded = added.release();
  return MGB_OK;
}

void mgbUnloadModule(MgbModule *module) {
  void *node = module ? std::exchange(module->loaded, nullptr) : nullptr;
  // A forked child has no driver, and must leave its parent's modules alone.
  const MgbDriver *driver = nullptr;
  if (node)
    mgbFindDriver(module->driver, &driver, nullptr);
  while (node) {
    std::unique_ptr<LoadedModule> loaded(static_cast<LoadedModule *>(node));
    if (driver && !loaded->kernels.empty())
      unload(*driver, *loaded);
    node = loaded->next;
  }
}
