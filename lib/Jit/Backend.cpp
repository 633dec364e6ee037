//===- Backend.cpp - The registry of backends -----------------------------===//

#include "Mgb/Jit/Backend.h"

#include "Settings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <mutex>

using namespace mlir;
using namespace mlir::mgb;

static std::string getDeviceName(DLDeviceType device) {
  switch (device) {
  case kDLCPU:
    return "cpu";
  case kDLCUDA:
    return "cuda";
  case kDLROCM:
    return "hip";
  case kDLOpenCL:
    return "opencl";
  default:
    return "DLPack device " + std::to_string(device);
  }
}

namespace {

struct Registry {
  Registry() { backends.push_back(createMlirBackend()); }

  static Registry &get() {
    // Never destroyed, since other threads may be compiling at exit.
    static auto *registry = new Registry;
    return *registry;
  }

  const Backend *
  find(function_ref<bool(const Backend::Properties &)> matches) const {
    for (const auto &backend : backends)
      if (matches(backend->getProperties()))
        return backend.get();
    return nullptr;
  }

  const Backend *findByName(StringRef name) const {
    return find([&](const Backend::Properties &backend) {
      return name.equals_insensitive(backend.name);
    });
  }

  llvm::Error refuse(const Twine &cause) const {
    auto choices = llvm::map_to_vector(backends, [](const auto &backend) {
      const Backend::Properties &properties = backend->getProperties();
      auto devices = llvm::map_to_vector(properties.devices, getDeviceName);
      return properties.name + " (" + llvm::join(devices, ", ") + ")";
    });
    return llvm::createStringError(cause + ": this build has " +
                                   llvm::join(choices, ", "));
  }

  std::mutex mutex;
  std::vector<std::unique_ptr<Backend>> backends;
};

} // namespace

llvm::Error mgb::registerBackend(std::unique_ptr<Backend> backend) {
  Registry &registry = Registry::get();
  std::scoped_lock lock(registry.mutex);
  StringRef name = backend->getProperties().name;
  if (registry.findByName(name))
    return registry.refuse("a backend is named '" + name + "' already");
  registry.backends.push_back(std::move(backend));
  return llvm::Error::success();
}

llvm::Expected<const Backend &> mgb::lookupBackend(DLDeviceType device,
                                                   StringRef name) {
  auto runsOnDevice = [&](const Backend::Properties &backend) {
    return llvm::is_contained(backend.devices, device);
  };
  std::string wanted = name.empty() ? settings::getBackend() : name.str();
  Registry &registry = Registry::get();
  std::scoped_lock lock(registry.mutex);
  if (wanted.empty()) {
    if (const Backend *first = registry.find(runsOnDevice))
      return *first;
    return registry.refuse("no backend runs on " + getDeviceName(device));
  }

  const Backend *named = registry.findByName(wanted);
  if (!named)
    return registry.refuse("no backend is named '" + wanted + "'" +
                           (name.empty() ? ", as MGB_JIT_BACKEND asks" : ""));
  if (!runsOnDevice(named->getProperties()))
    return registry.refuse("backend '" + wanted + "' does not run on " +
                           getDeviceName(device));
  return *named;
}
