//===- DeviceCall.h - One call's work on a device ---------------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_DEVICECALL_H
#define MGB_LIB_RUNTIME_DEVICECALL_H

#include "CallContext.h"
#include "LoadedModule.h"

namespace mlir::mgb::runtime {

/// The context of a call on a device. Once a step has failed, the later
/// ones do nothing, and `getCode` tells of the first.
class DeviceCall : public CallContext {
public:
  /// Enters the device, and loads the function's module there.
  DeviceCall(const MgbFunction &function, const MgbContext &context,
             const Reporter &reporter);
  DeviceCall(const DeviceCall &) = delete;
  DeviceCall &operator=(const DeviceCall &) = delete;
  ~DeviceCall();

  /// Memory that lasts until the call's work is done, or null.
  char *reserve(size_t bytes);
  /// The same, and aligned no better and no worse than `model`.
  char *reserveLike(const void *model, size_t bytes);
  void copy(MgbCopyKind kind, void *to, const void *from, size_t bytes);
  void zero(void *memory, size_t bytes);
  void launch(size_t kernel, MgbLaunch launch, const uint64_t *arguments);
  /// Waits even after a failure, since copies may be using host memory.
  void synchronize();

  int64_t getCooperativeLimit(size_t kernel, int64_t threads,
                              int64_t sharedBytes);
  int64_t getNumProcessors() const;

private:
  /// Calls one of the driver's functions, and says whether all is still well.
  template <typename Function, typename... Arguments>
  bool attempt(Function *MgbDriver::*function, Arguments... arguments) {
    return code == MGB_OK &&
           note((driver->*function)(driver->self, arguments..., &cause));
  }
  bool note(MgbCode result);

  MgbModule &module;
  const MgbDriver *driver = nullptr;
  const LoadedModule *loaded = nullptr;
  MgbQueue queue;
  bool isEntered = false;
  std::vector<void *> reserved;
  MgbStatus cause;
};

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_DEVICECALL_H
