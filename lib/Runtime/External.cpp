//===- External.cpp - Failing part of the way through a call --------------===//

#include "Mgb/Runtime/External.h"

#include "DeviceCall.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <span>

using namespace mlir::mgb::runtime;

static void report(const MgbContext *context, MgbCode code,
                   const MgbStatus &status) {
  if (context)
    return CallContext::of(context).setFailure(code, status.message);
  std::fprintf(stderr, "%s\n", status.message);
  std::abort();
}

void mgbCallExternal(const MgbContext *context, const char *name,
                     MgbEntry *function, DLTensor *tensors,
                     int64_t numArguments, int64_t numResults) {
  DLDevice device = {kDLCPU, 0};
  if (context && CallContext::of(context).getDeviceType() != kDLCPU) {
    auto &call = static_cast<DeviceCall &>(CallContext::of(context));
    device = {call.getDeviceType(), call.device};
    // The function cannot queue behind work on a stream that it is not told.
    if (!call.stream)
      call.synchronize();
  }
  if (mgbGetCode(context) != MGB_OK)
    return;
  for (DLTensor &tensor : std::span(tensors, numArguments + numResults))
    if (int(tensor.device.device_type) == 0)
      tensor.device = device;

  MgbCall call = {tensors, size_t(numArguments), tensors + numArguments,
                  size_t(numResults)};
  MgbStatus cause;
  cause.message[0] = '\0';
  int code = function(context, &call, &cause);
  if (code == MGB_OK)
    return;
  MgbStatus status;
  report(context,
         fail(&status, MGB_EXTERNAL_ERROR, "%s failed with status %d%s%.*s",
              name, code, cause.message[0] ? ": " : "", MGB_MESSAGE_BYTES,
              cause.message),
         status);
}

void mgbFail(const MgbContext *context, int32_t code, const char *message,
             int64_t value) {
  MgbStatus status;
  report(context, fail(&status, MgbCode(code), "%s %" PRId64, message, value),
         status);
}

int32_t mgbGetCode(const MgbContext *context) {
  return context ? CallContext::of(context).getCode() : MGB_OK;
}
