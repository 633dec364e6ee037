//===- Backend.cpp - The registry of backends -----------------------------===//

#include "Mgb/Jit/Backend.h"

#include "Linker.h"
#include "Mgb/Dialect/Target.h"
#include "Settings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <mutex>

using namespace mlir;
using namespace mlir::mgb;

std::string Backend::getFingerprint() const { return getHostFingerprint(); }

llvm::Expected<Executable> Backend::load(StringRef object,
                                         StringRef functionName) const {
  return linkIntoProcess(object, functionName);
}

namespace {

struct Registry {
  Registry() {
    backends.push_back(createMlirBackend());
    backends.push_back(createNvrtcBackend());
#ifdef MGB_ENABLE_HALIDE
    backends.push_back(createHalideBackend());
#endif
  }

  static Registry &get() {
    // Never destroyed, since other threads may be compiling at exit.
    static auto *registry = new Registry;
    return *registry;
  }

  const Backend *findByName(StringRef name) const {
    for (const auto &backend : backends)
      if (name.equals_insensitive(backend->getProperties().name))
        return backend.get();
    return nullptr;
  }

  llvm::Error refuse(const Twine &cause) const {
    auto choices = llvm::map_to_vector(backends, [](const auto &backend) {
      const Backend::Properties &properties = backend->getProperties();
      std::string devices = llvm::join(properties.devices, ", ");
      return properties.name + " (" +
             (devices.empty() ? "any device" : devices) + ")";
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

llvm::Expected<const Backend &> mgb::lookupBackend(StringRef device,
                                                   StringRef name) {
  std::string wanted = name.empty() ? settings::getBackend() : name.str();
  Registry &registry = Registry::get();
  std::scoped_lock lock(registry.mutex);
  if (wanted.empty())
    return *registry.backends.front();

  const Backend *named = registry.findByName(wanted);
  if (!named)
    return registry.refuse("no backend is named '" + wanted + "'" +
                           (name.empty() ? ", as MGB_JIT_BACKEND asks" : ""));
  ArrayRef<std::string> devices = named->getProperties().devices;
  if (!devices.empty() && !llvm::is_contained(devices, device))
    return registry.refuse("backend '" + wanted + "' does not run on " +
                           device);
  return *named;
}
