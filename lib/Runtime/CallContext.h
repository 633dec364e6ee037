//===- CallContext.h - The context that generated code is given -*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_CALLCONTEXT_H
#define MGB_LIB_RUNTIME_CALLCONTEXT_H

#include "Status.h"

#include <atomic>

namespace mlir::mgb::runtime {

/// The caller's services, and the first failure of the call.
class CallContext : public MgbContext {
public:
  CallContext(const MgbContext *context, const Reporter &reporter)
      : MgbContext(context ? *context : MgbContext()), reporter(reporter) {}

  static CallContext &of(const MgbContext *context) {
    return *static_cast<CallContext *>(const_cast<MgbContext *>(context));
  }

  MgbCode getCode() const { return code; }
  DLDeviceType getDeviceType() const { return deviceType; }

  /// Has no effect after the first. Many threads may fail at once.
  void setFailure(MgbCode failure, const char *message) {
    MgbCode expected = MGB_OK;
    if (code.compare_exchange_strong(expected, failure))
      reporter.fail(failure, "%s", message);
  }

protected:
  const Reporter &reporter;
  std::atomic<MgbCode> code = MGB_OK;
  /// Any other makes this a `DeviceCall`.
  DLDeviceType deviceType = kDLCPU;
};

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_CALLCONTEXT_H
