//===- Registry.cpp - The drivers that the process has --------------------===//

#include "Registry.h"

#include "../Status.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <mutex>
#include <pthread.h>
#include <sstream>
#include <string>

using namespace mlir::mgb::runtime;

namespace {

/// Entries are only ever appended, so finding an open one takes no lock.
struct Entry {
  const char *name;
  const MgbDriver *(*create)();
  std::atomic<Entry *> next;
  const MgbDriver *table;
  /// Positive once the driver is open.
  std::atomic<int32_t> numDevices;
  /// No vendor's library works in the child of a process that has used it.
  bool isInherited;
};

Entry opencl = {"opencl", createOpenCLDriver};
Entry hip = {"hip", createHipDriver, &opencl};
Entry cuda = {"cuda", createCudaDriver, &hip};
Entry *const kFirst = &cuda;

std::mutex mutex;

} // namespace

/// A fork takes the locks last that were registered first. This one must follow
/// the compiler's, since a thread that compiles may go on to open a driver.
[[gnu::constructor(101)]] static void watchForFork() {
  auto inChild = [] {
    for (Entry *entry = kFirst; entry; entry = entry->next)
      entry->isInherited = entry->numDevices.exchange(0) || entry->isInherited;
    mutex.unlock();
  };
  pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, inChild);
}

static Entry *findEntry(const char *name) {
  Entry *entry = kFirst;
  while (entry && std::strcmp(entry->name, name) != 0)
    entry = entry->next;
  return entry;
}

static MgbCode checkTable(const MgbDriver *driver, MgbStatus *status) {
  if (!driver)
    return fail(status, MGB_INVALID_ARGUMENT, "the driver's table is null");
  if (driver->version != MGB_DRIVER_VERSION || driver->size < sizeof *driver)
    return fail(status, MGB_INCOMPATIBLE_ABI,
                "a driver's table must have version %d and at least %zu bytes, "
                "but has version %u and %u bytes",
                MGB_DRIVER_VERSION, sizeof *driver, driver->version,
                driver->size);
  const char *name = driver->name;
  if (!name || !*name || std::strchr(name, ':') || !std::strcmp(name, "cpu"))
    return fail(status, MGB_INVALID_ARGUMENT,
                "a driver needs a name other than 'cpu', with no colon");
  if (!driver->countDevices || !driver->describeDevice || !driver->loadModule ||
      !driver->findKernel || !driver->launch || !driver->allocate ||
      !driver->deallocate || !driver->copy || !driver->zero ||
      !driver->synchronize)
    return fail(status, MGB_INVALID_ARGUMENT,
                "the driver '%s' lacks a function that is not optional", name);
  return MGB_OK;
}

MgbCode mgbRegisterDriver(const MgbDriver *driver, MgbStatus *status) {
  if (MgbCode code = checkTable(driver, status))
    return code;
  std::scoped_lock lock(mutex);
  if (Entry *rival = findEntry(driver->name))
    return rival->table == driver
               ? MGB_OK
               : fail(status, MGB_INVALID_ARGUMENT,
                      "a driver is named '%s' already", driver->name);
  Entry *last = kFirst;
  while (last->next)
    last = last->next;
  last->next = new Entry{.name = driver->name, .table = driver};
  return MGB_OK;
}

static MgbCode loadPlugin(const char *path, MgbStatus *status) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *entry = library ? dlsym(library, "mgbGetPluginDriver") : nullptr;
  MgbStatus cause;
  MgbCode code =
      entry ? mgbRegisterDriver(
                  reinterpret_cast<decltype(&mgbGetPluginDriver)>(entry)(),
                  &cause)
            : fail(&cause, MGB_NO_DEVICE, "%s", dlerror());
  if (code == MGB_OK)
    return code;
  return fail(status, code, "cannot use '%s' of MGB_DRIVER_PLUGINS: %s", path,
              cause.message);
}

static MgbCode findAmongPlugins(const char *name, Entry *&found,
                                MgbStatus *status) {
  const char *variable = std::getenv("MGB_DRIVER_PLUGINS");
  std::istringstream paths(variable ? variable : "");
  for (std::string path; std::getline(paths, path, ':');)
    if (MgbCode code = path.empty() ? MGB_OK : loadPlugin(path.c_str(), status))
      return code;
  found = findEntry(name);
  if (found)
    return MGB_OK;
  std::string choices = "cpu";
  for (Entry *entry = kFirst; entry; entry = entry->next)
    choices.append(", ").append(entry->name);
  return fail(status, MGB_NO_DEVICE,
              "unknown device '%s': choose from %s, or add a plug-in to "
              "MGB_DRIVER_PLUGINS",
              name, choices.c_str());
}

static MgbCode open(Entry &entry, MgbStatus *status) {
  std::scoped_lock lock(mutex);
  if (entry.isInherited)
    return fail(status, MGB_NO_DEVICE,
                "cannot use %s in a process forked after its first use: spawn "
                "the process instead",
                entry.name);
  if (entry.numDevices > 0)
    return MGB_OK;
  if (!entry.table)
    entry.table = entry.create();
  MgbStatus cause = {"its driver finds none"};
  int32_t count = 0;
  if (entry.table->countDevices(entry.table->self, &count, &cause) || count < 1)
    return fail(status, MGB_NO_DEVICE, "there is no %s device: %s", entry.name,
                cause.message);
  entry.numDevices = count;
  return MGB_OK;
}

MgbCode mlir::mgb::runtime::findDevice(const char *name, int32_t device,
                                       const MgbDriver *&driver,
                                       MgbStatus *status) {
  Entry *entry = findEntry(name);
  if (MgbCode code = entry ? MGB_OK : findAmongPlugins(name, entry, status))
    return code;
  if (MgbCode code = entry->numDevices > 0 ? MGB_OK : open(*entry, status))
    return code;
  if (int32_t count = entry->numDevices; device < 0 || device >= count)
    return fail(status, MGB_NO_DEVICE,
                "there is no device %s:%d: the last is %s:%d", name, device,
                name, count - 1);
  driver = entry->table;
  return MGB_OK;
}

MgbCode mgbFindDriver(const char *name, const MgbDriver **driver,
                      MgbStatus *status) {
  return findDevice(name, 0, *driver, status);
}

MgbCode mgbDescribeDevice(const char *name, int32_t device, MgbDeviceInfo *info,
                          MgbStatus *status) {
  const MgbDriver *driver;
  if (MgbCode code = findDevice(name, device, driver, status))
    return code;
  MgbStatus ignored;
  *info = {};
  return driver->describeDevice(driver->self, device, info,
                                status ? status : &ignored);
}

MgbCode mgbSynchronize(const char *name, const MgbContext *context,
                       MgbStatus *status) {
  MgbStatus ignored;
  status = status ? status : &ignored;
  MgbQueue queue = {};
  if (context)
    queue = {.device = context->device, .stream = context->stream};
  const MgbDriver *driver;
  if (MgbCode code = findDevice(name, queue.device, driver, status))
    return code;
  if (MgbCode code =
          driver->enter ? driver->enter(driver->self, &queue, status) : MGB_OK)
    return code;
  MgbCode code = driver->synchronize(driver->self, &queue, status);
  if (driver->leave)
    driver->leave(driver->self, &queue);
  return code;
}
