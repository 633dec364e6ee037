//===- Staging.cpp - Running on a device with host tensors ----------------===//

#include "Staging.h"

#include "Faults.h"
#include "Layout.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>

using namespace mlir::mgb::runtime;

namespace {

/// The bytes that one tensor spans, and their copy on the device.
struct Mirror {
  size_t parameter;
  char *host;
  char *device;
  size_t bytes;
  /// Receives an output with gaps, since those may belong to another tensor.
  std::unique_ptr<char[]> landing;
};

} // namespace

static bool hasGaps(const MgbParameter &parameter, const MgbView &view,
                    size_t spanBytes) {
  return std::accumulate(view.shape, view.shape + parameter.rank,
                         getElementBytes(parameter),
                         std::multiplies()) != int64_t(spanBytes);
}

/// Points `views` at the device. Each tensor keeps its strides and alignment,
/// and those that are one memory stay so.
static std::vector<Mirror> upload(const MgbFunction &function,
                                  std::vector<MgbView> &views,
                                  DeviceCall &device) {
  std::vector<Mirror> mirrors;
  for (size_t i = 0; i < views.size(); ++i) {
    const MgbParameter &parameter = function.parameters[i];
    if (parameter.flags & MGB_PARAMETER_SCALAR)
      continue;
    Span span = getSpan(parameter, views[i]).value_or(Span());
    if (span.empty()) {
      views[i].data = nullptr;
      continue;
    }
    Mirror mirror = {i, static_cast<char *>(views[i].data) + span.begin,
                     nullptr, size_t(span.size())};
    auto twin = std::ranges::find_if(mirrors, [&](const Mirror &other) {
      return other.host == mirror.host && other.bytes == mirror.bytes;
    });
    if (twin != mirrors.end()) {
      mirror.device = twin->device;
    } else {
      mirror.device = device.reserveLike(mirror.host, mirror.bytes);
      if (i < function.numArguments)
        device.copy(MGB_COPY_TO_DEVICE, mirror.device, mirror.host,
                    mirror.bytes);
    }
    if (!mirror.device)
      break;
    views[i].data = mirror.device - span.begin;
    mirrors.push_back(std::move(mirror));
  }
  return mirrors;
}

MgbCode mlir::mgb::runtime::runStaged(const MgbFunction &function,
                                      const MgbContext *context,
                                      const MgbView *views,
                                      size_t workspaceBytes,
                                      const Reporter &reporter) {
  // The caller's allocator and workspace have the wrong kind of memory.
  DeviceCall device(function,
                    {.stream = context ? context->stream : nullptr,
                     .device = context ? context->device : 0},
                    reporter);
  std::vector<MgbView> staged(views, views + function.numArguments +
                                         function.numResults);
  std::vector<Mirror> mirrors = upload(function, staged, device);
  void *workspace = device.reserve(workspaceBytes);
  runAndCheck(function, staged.data(), workspace, workspaceBytes, device);

  for (auto &[index, host, source, bytes, landing] : mirrors) {
    const MgbParameter &parameter = function.parameters[index];
    if (!(parameter.flags & MGB_PARAMETER_WRITTEN))
      continue;
    if (hasGaps(parameter, views[index], bytes)) {
      landing.reset(new (std::nothrow) char[bytes]);
      if (!landing)
        device.setFailure(MGB_OUT_OF_MEMORY,
                          "cannot allocate a copy of an output");
    }
    device.copy(MGB_COPY_TO_HOST, landing ? landing.get() : host, source,
                bytes);
  }
  device.synchronize();

  for (auto &[index, host, source, bytes, landing] : mirrors) {
    if (!landing || device.getCode() != MGB_OK)
      continue;
    MgbView landed = views[index];
    landed.data = landing.get() + (static_cast<char *>(landed.data) - host);
    copyElements(function.parameters[index], landed, views[index]);
  }
  return device.getCode();
}
