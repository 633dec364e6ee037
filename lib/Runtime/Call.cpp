//===- Call.cpp - One call of a compiled function -------------------------===//

#include "Arena.h"
#include "Bind.h"
#include "DeviceCall.h"
#include "Layout.h"
#include "Overlap.h"
#include "Staging.h"

#include <algorithm>
#include <cinttypes>

using namespace mlir::mgb::runtime;

namespace {

/// What a call knows of one tensor, beyond its view.
struct Placement {
  /// The addresses that the caller's tensor spans.
  intptr_t begin;
  intptr_t end;
  /// Whether the generated code must work on a copy.
  bool needsCopy;

  bool empty() const { return begin == end; }
  bool intersects(const Placement &other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

/// The steps of a call, each of which returns `MGB_OK` or reports why not.
/// Every step that can fail comes before the first write to an output.
class Invocation {
public:
  Invocation(const MgbFunction &function, const MgbContext *context,
             const MgbCall &call, MgbStatus *status)
      : function(function), context(context), call(call),
        reporter(function, status), arena(function.module ? nullptr : context) {
  }

  MgbCode run();
  MgbCode describeResults(MgbCall &described);

private:
  MgbCode checkVersionAndCounts() const;
  [[gnu::noinline]] MgbCode locate(size_t numTensors);
  MgbCode inferShapes(size_t numTensors);
  MgbCode bind(size_t index, const int64_t *shape);
  MgbCode place(size_t index);
  MgbCode resolveOverlaps(size_t output);
  MgbCode checkWorkspace() const;
  MgbCode runOnHostTensors();
  [[gnu::noinline]] MgbCode runOnDeviceTensors();
  MgbCode switchToCopy(size_t index);
  void copyBack(size_t index);

  size_t getNumParameters() const {
    return function.numArguments + function.numResults;
  }
  const DLTensor &getTensor(size_t index) const {
    return index < call.numArguments ? call.arguments[index]
                                     : call.results[index - call.numArguments];
  }
  bool hasFlag(size_t index, uint32_t flag) const {
    return function.parameters[index].flags & flag;
  }

  const MgbFunction &function;
  const MgbContext *context;
  const MgbCall &call;
  Reporter reporter;
  /// Where all but the scalars lie.
  DLDevice location = kHost;
  MgbView *views = nullptr;
  Placement *placements = nullptr;
  MgbShapeReport report = {};
  Arena arena;
};

} // namespace

MgbCode Invocation::checkVersionAndCounts() const {
  if (function.abiVersion != MGB_ABI_VERSION)
    return reporter.fail(
        MGB_INCOMPATIBLE_ABI,
        "was compiled for ABI version %u, but the runtime has version %d",
        function.abiVersion, MGB_ABI_VERSION);
  if (call.numArguments != function.numArguments)
    return reporter.fail(MGB_INVALID_ARGUMENT,
                         "takes %u arguments, but was given %zu",
                         function.numArguments, call.numArguments);
  if (call.numResults != function.numResults)
    return reporter.fail(MGB_INVALID_ARGUMENT,
                         "has %u results, but was given %zu",
                         function.numResults, call.numResults);
  return MGB_OK;
}

/// A device function's tensors all lie where the first does.
MgbCode Invocation::locate(size_t numTensors) {
  size_t first = 0;
  while (first < numTensors && hasFlag(first, MGB_PARAMETER_SCALAR))
    ++first;
  if (first < numTensors)
    location = getLocation(getTensor(first));
  if (location.device_type == kDLCPU)
    return MGB_OK;
  const MgbDriver *driver;
  MgbStatus cause;
  if (MgbCode code = mgbFindDriver(function.module->driver, &driver, &cause))
    return reporter.fail(code, "%s", cause.message);
  if (location.device_type == driver->deviceType)
    return MGB_OK;
  return reporter.reject(first,
                         "must be in host or %s memory, but is on DLPack "
                         "device type %d",
                         driver->name, location.device_type);
}

MgbCode Invocation::bind(size_t index, const int64_t *shape) {
  if (location.device_type != kDLCPU ||
      getTensor(index).device.device_type != kDLCPU)
    if (MgbCode code = checkLocation(
            getTensor(index),
            hasFlag(index, MGB_PARAMETER_SCALAR) ? kHost : location, index,
            reporter))
      return code;
  if (MgbCode code = checkType(function.parameters[index], shape,
                               getTensor(index), index, reporter))
    return code;
  readView(getTensor(index), views[index]);
  return MGB_OK;
}

/// Binds the arguments, and finds the results' shapes and the workspace size.
/// The first `numTensors` tensors have been described by the caller.
MgbCode Invocation::inferShapes(size_t numTensors) {
  if (MgbCode code = checkVersionAndCounts())
    return code;
  if (MgbCode code = function.module ? locate(numTensors) : MGB_OK)
    return code;
  views = arena.allocate<MgbView>(getNumParameters());
  placements = arena.allocate<Placement>(getNumParameters());
  if (!views || !placements)
    return reporter.fail(MGB_OUT_OF_MEMORY, "cannot allocate its views");

  for (size_t i = 0; i < function.numArguments; ++i) {
    const MgbParameter &parameter = function.parameters[i];
    if (MgbCode code = bind(i, parameter.shape))
      return code;
    if (hasFlag(i, MGB_PARAMETER_SCALAR))
      if (MgbCode code = checkData(parameter, views[i], i, reporter))
        return code;
  }

  if (const char *message = function.shapes(views, &report)) {
    if (!report.isComparison)
      return reporter.fail(MGB_INVALID_ARGUMENT, "%s", message);
    return reporter.fail(MGB_INVALID_ARGUMENT,
                         "%s (found %" PRId64 " and %" PRId64 ")", message,
                         report.lhs, report.rhs);
  }

  for (size_t i = function.numArguments; i < getNumParameters(); ++i) {
    const MgbParameter &parameter = function.parameters[i];
    for (int axis = 0; axis < parameter.rank; ++axis) {
      int64_t &extent = views[i].shape[axis];
      if (parameter.shape[axis] != MGB_DYNAMIC)
        extent = parameter.shape[axis];
      else if (extent < 0)
        return reporter.reject(
            i, "would have the negative extent %" PRId64 " on axis %d", extent,
            axis);
    }
  }
  return MGB_OK;
}

MgbCode Invocation::describeResults(MgbCall &described) {
  if (MgbCode code = inferShapes(function.numArguments))
    return code;
  for (size_t i = function.numArguments; i < getNumParameters(); ++i) {
    const MgbParameter &parameter = function.parameters[i];
    DLTensor &result = described.results[i - function.numArguments];
    if (parameter.rank > 0 && !result.shape)
      return reporter.reject(i, "has a null shape");
    result.device = location;
    result.dtype = parameter.dtype;
    result.ndim = parameter.rank;
    std::copy_n(views[i].shape, parameter.rank, result.shape);
  }
  bool isStaged = function.module && location.device_type == kDLCPU;
  described.workspaceBytes = isStaged ? 0 : report.workspaceBytes;
  return MGB_OK;
}

MgbCode Invocation::place(size_t index) {
  const MgbParameter &parameter = function.parameters[index];
  const MgbView &view = views[index];
  std::optional<Span> span = getSpan(parameter, view);
  if (!span)
    return reporter.reject(index, "spans too many bytes to address");
  intptr_t address = intptr_t(view.data);
  placements[index] = {address + span->begin, address + span->end,
                       !span->empty() && !hasCompiledStrides(parameter, view)};
  return span->empty() ? MGB_OK : checkData(parameter, view, index, reporter);
}

/// Rejects an output that overlaps itself or another, and marks for copying the
/// inputs that writing to it would spoil.
MgbCode Invocation::resolveOverlaps(size_t output) {
  const MgbParameter &parameter = function.parameters[output];
  const MgbView &view = views[output];
  const Placement &placement = placements[output];
  bool isRowMajor = !parameter.strides && !placement.needsCopy;
  if (!placement.empty() && !isRowMajor && overlapsItself(parameter, view))
    return reporter.reject(output, "is written, but overlaps itself");

  for (size_t i = 0; i < getNumParameters(); ++i) {
    if (i == output || !placement.intersects(placements[i]))
      continue;
    const MgbParameter &other = function.parameters[i];
    if (hasFlag(i, MGB_PARAMETER_WRITTEN)) {
      if (i > output && overlap(parameter, view, other, views[i]))
        return reporter.reject(output, "overlaps %s, and both are written",
                               reporter.getName(i).text);
      continue;
    }
    if (placement.needsCopy || hasFlag(i, MGB_PARAMETER_SCALAR))
      continue;
    bool isSafeInPlace =
        std::count(parameter.inPlaceInputs,
                   parameter.inPlaceInputs + parameter.numInPlaceInputs, i) &&
        areSameElements(parameter, view, other, views[i]);
    if (!isSafeInPlace && overlap(parameter, view, other, views[i]))
      placements[i].needsCopy = true;
  }
  return MGB_OK;
}

MgbCode Invocation::checkWorkspace() const {
  size_t required = report.workspaceBytes;
  if (!call.workspace || required == 0)
    return MGB_OK;
  if (call.workspaceBytes < required)
    return reporter.fail(MGB_INVALID_ARGUMENT,
                         "the workspace must have %zu bytes, but has %zu",
                         required, call.workspaceBytes);
  if (uintptr_t(call.workspace) % MGB_WORKSPACE_ALIGNMENT != 0)
    return reporter.fail(
        MGB_INVALID_ARGUMENT,
        "the workspace must be aligned to %d bytes, but is at %p",
        MGB_WORKSPACE_ALIGNMENT, call.workspace);
  return MGB_OK;
}

MgbCode Invocation::switchToCopy(size_t index) {
  const MgbParameter &parameter = function.parameters[index];
  MgbView &view = views[index];
  MgbView original = view;
  setCompiledStrides(parameter, view);
  std::optional<Span> span = getSpan(parameter, view);
  char *memory = span ? arena.allocate<char>(span->size()) : nullptr;
  if (!memory)
    return reporter.fail(MGB_OUT_OF_MEMORY, "cannot allocate a copy of %s",
                         reporter.getName(index).text);
  view.data = memory - span->begin;
  // Static strides that repeat elements cannot hold just any tensor.
  if (!hasCompiledStrides(parameter, original) &&
      overlapsItself(parameter, view))
    return reporter.reject(index, "must have the strides that its type states");
  if (index < function.numArguments)
    copyElements(parameter, original, view);
  return MGB_OK;
}

void Invocation::copyBack(size_t index) {
  MgbView original;
  readView(getTensor(index), original);
  copyElements(function.parameters[index], views[index], original);
}

MgbCode Invocation::runOnHostTensors() {
  size_t count = getNumParameters();
  for (size_t i = 0; i < count; ++i)
    if (placements[i].needsCopy)
      if (MgbCode code = switchToCopy(i))
        return code;

  size_t workspaceBytes = report.workspaceBytes;
  if (function.module) {
    if (MgbCode code =
            runStaged(function, context, views, workspaceBytes, reporter))
      return code;
  } else {
    if (MgbCode code = checkWorkspace())
      return code;
    void *workspace =
        call.workspace ? call.workspace : arena.allocate<char>(workspaceBytes);
    if (!workspace)
      return reporter.fail(MGB_OUT_OF_MEMORY,
                           "cannot allocate a workspace of %zu bytes",
                           workspaceBytes);
    function.run(views, workspace, context);
  }

  for (size_t i = 0; i < count; ++i)
    if (placements[i].needsCopy && hasFlag(i, MGB_PARAMETER_WRITTEN))
      copyBack(i);
  return MGB_OK;
}

/// Nothing here waits for the device. A driver copies only ranges of bytes,
/// which serves for an input that an output would spoil, but not for strides.
MgbCode Invocation::runOnDeviceTensors() {
  size_t count = getNumParameters();
  for (size_t i = 0; i < count; ++i)
    if (placements[i].needsCopy &&
        !hasCompiledStrides(function.parameters[i], views[i]))
      return reporter.reject(i, "is on a device, so must have the strides that "
                                "the function was compiled for");
  if (MgbCode code = checkWorkspace())
    return code;

  MgbContext services = context ? *context : MgbContext();
  services.device = location.device_id;
  DeviceCall device(function, services, reporter);
  for (size_t i = 0; i < count; ++i) {
    auto [begin, end, needsCopy] = placements[i];
    if (!needsCopy)
      continue;
    intptr_t offset = intptr_t(views[i].data) - begin;
    const char *original = static_cast<char *>(views[i].data) - offset;
    if (char *copy = device.reserveLike(original, end - begin)) {
      device.copy(MGB_COPY_ON_DEVICE, copy, original, end - begin);
      views[i].data = copy + offset;
    }
  }
  void *workspace =
      call.workspace ? call.workspace : device.reserve(report.workspaceBytes);
  if (device.getCode() == MGB_OK)
    function.run(views, workspace, &device);
  return device.getCode();
}

MgbCode Invocation::run() {
  size_t count = getNumParameters();
  if (MgbCode code = inferShapes(count))
    return code;
  for (size_t i = function.numArguments; i < count; ++i)
    if (MgbCode code = bind(i, views[i].shape))
      return code;
  for (size_t i = 0; i < count; ++i)
    if (MgbCode code = place(i))
      return code;
  for (size_t i = 0; i < count; ++i)
    if (hasFlag(i, MGB_PARAMETER_WRITTEN))
      if (MgbCode code = resolveOverlaps(i))
        return code;
  return location.device_type == kDLCPU ? runOnHostTensors()
                                        : runOnDeviceTensors();
}

MgbCode mgbRun(const MgbContext *context, const MgbCall *call,
               MgbStatus *status, const MgbFunction *function) {
  return Invocation(*function, context, *call, status).run();
}

MgbCode mgbInferShapes(MgbCall *call, MgbStatus *status,
                       const MgbFunction *function) {
  return Invocation(*function, nullptr, *call, status).describeResults(*call);
}
