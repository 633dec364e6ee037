//===- Vendor.h - What the built-in drivers are made with -------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_DRIVERS_VENDOR_H
#define MGB_LIB_RUNTIME_DRIVERS_VENDOR_H

#include "../Status.h"
#include "Mgb/Runtime/Driver.h"

#include <dlfcn.h>
#include <initializer_list>
#include <string>

namespace mlir::mgb::runtime {

/// A vendor's shared library, which is never unloaded.
class Library {
public:
  /// Of several versions, one that the process has loaded comes first: the
  /// caller's streams and memory belong to it.
  Library(std::initializer_list<const char *> names) {
    for (int flags : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW})
      for (const char *name : names)
        if (!handle)
          handle = dlopen(name, flags);
    if (!handle)
      problem = dlerror();
  }

  void *find(const char *symbol) {
    void *address = handle ? dlsym(handle, symbol) : nullptr;
    if (!address && problem.empty())
      problem = std::string("the driver is too old to have ") + symbol;
    return address;
  }

  /// Fails if the library, or any symbol that was asked for, is missing.
  MgbCode check(MgbStatus *status) const {
    return problem.empty() ? MGB_OK
                           : fail(status, MGB_NO_DEVICE, "%s", problem.c_str());
  }

private:
  void *handle = nullptr;
  std::string problem;
};

/// A function of a `Library`.
template <typename Type>
struct Symbol {
  Symbol(Library &library, const char *name)
      : name(name), address(reinterpret_cast<Type *>(library.find(name))) {}

  // NOLINTNEXTLINE(google-explicit-constructor): this makes it callable.
  operator Type *() const { return address; }

  const char *name;
  Type *address;
};

/// A method, as a function that takes `self` first.
template <typename T, auto Method>
constexpr auto kAsFunction = [](void *self, auto... arguments) {
  return (static_cast<T *>(self)->*Method)(arguments...);
};

/// The table of an object that has a method for each required function, and
/// `enter`.
template <typename T>
MgbDriver *makeTable(T *self, const char *name, DLDeviceType deviceType) {
  return new MgbDriver{
      .size = sizeof(MgbDriver),
      .version = MGB_DRIVER_VERSION,
      .self = self,
      .name = name,
      .deviceType = deviceType,
      .countDevices = kAsFunction<T, &T::countDevices>,
      .describeDevice = kAsFunction<T, &T::describeDevice>,
      .enter = kAsFunction<T, &T::enter>,
      .loadModule = kAsFunction<T, &T::loadModule>,
      .findKernel = kAsFunction<T, &T::findKernel>,
      .launch = kAsFunction<T, &T::launch>,
      .allocate = kAsFunction<T, &T::allocate>,
      .deallocate = kAsFunction<T, &T::deallocate>,
      .copy = kAsFunction<T, &T::copy>,
      .zero = kAsFunction<T, &T::zero>,
      .synchronize = kAsFunction<T, &T::synchronize>,
  };
}

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_DRIVERS_VENDOR_H
