//===- Faults.cpp - Running kernels, and reporting their indices ----------===//

#include "Faults.h"

#include <algorithm>
#include <cinttypes>
#include <span>

using namespace mlir::mgb;
using namespace mlir::mgb::runtime;

static std::span<int64_t> getFaults(const MgbFunction &function,
                                    void *workspace, size_t workspaceBytes) {
  std::span words(static_cast<int64_t *>(workspace),
                  workspaceBytes / sizeof(int64_t));
  return words.last(function.numIndexChecks);
}

/// The index 0 is in range in any array that is read, so it means no fault.
static void report(const MgbFunction &function, std::span<int64_t> faults,
                   CallContext &call) {
  auto fault =
      std::ranges::find_if(faults, [](int64_t index) { return index != 0; });
  if (fault == faults.end())
    return;
  MgbStatus status;
  call.setFailure(fail(&status, MGB_INDEX_ERROR, "%s, but has %" PRId64,
                       function.indexChecks[fault - faults.begin()], *fault),
                  status.message);
}

void runtime::runAndCheck(const MgbFunction &function, const MgbView *views,
                          void *workspace, size_t workspaceBytes,
                          CallContext &call) {
  if (function.numIndexChecks == 0)
    return function.run(views, workspace, &call);
  std::span<int64_t> faults = getFaults(function, workspace, workspaceBytes);
  std::ranges::fill(faults, 0);
  function.run(views, workspace, &call);
  report(function, faults, call);
}

void runtime::runAndCheck(const MgbFunction &function, const MgbView *views,
                          void *workspace, size_t workspaceBytes,
                          DeviceCall &call) {
  if (call.getCode() != MGB_OK)
    return;
  if (function.numIndexChecks == 0)
    return function.run(views, workspace, &call);
  std::span<int64_t> faults = getFaults(function, workspace, workspaceBytes);
  call.zero(faults.data(), faults.size_bytes());
  function.run(views, workspace, &call);
  if (call.faults)
    return call.copy(MGB_COPY_ON_DEVICE, call.faults, faults.data(),
                     faults.size_bytes());

  std::vector<int64_t> onHost(faults.size());
  call.copy(MGB_COPY_TO_HOST, onHost.data(), faults.data(),
            faults.size_bytes());
  call.synchronize();
  report(function, onHost, call);
}
