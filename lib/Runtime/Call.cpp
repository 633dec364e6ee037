//===- Call.cpp - One call of a compiled function -------------------------===//

#include "Arena.h"
#include "Binding.h"
#include "Faults.h"
#include "Mgb/Runtime/PreparedCall.h"
#include "Overlap.h"
#include "Staging.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>

using namespace mlir::mgb::runtime;

struct MgbPreparedCall {
  explicit MgbPreparedCall(const MgbFunction &function)
      : views(new (std::nothrow)
                  MgbView[function.numArguments + function.numResults]()),
        footprints(new (std::nothrow)
                       Footprint[function.numArguments + function.numResults]),
        binding{function, views.get(), footprints.get()} {}

  std::unique_ptr<MgbView[]> views;
  std::unique_ptr<Footprint[]> footprints;
  Binding binding;
  /// How many of the parameters may overlap others.
  size_t numExposed = 0;
  bool hasScalars = false;
  bool allowsUnaligned = false;
};

namespace {

/// The memory that the caller gave for temporaries, if any.
struct Workspace {
  void *data;
  size_t bytes;
};

/// The steps of a call that depend on its addresses. Every step that can fail
/// comes before the first write to an output.
class Invocation : Binding {
public:
  Invocation(const MgbFunction &function, const MgbContext *context,
             MgbStatus *status)
      : Binding{function}, context(context), reporter(function, status),
        arena(function.module ? nullptr : context) {
    views = arena.allocate<MgbView>(size());
    footprints = arena.allocate<Footprint>(size());
  }

  MgbCode describeResults(MgbCall &call);
  MgbCode run(const MgbCall &call);
  MgbCode run(const MgbPreparedCall &prepared, const MgbAddresses &addresses);

private:
  MgbCode checkScalars(const Binding &prepared);
  MgbCode checkAddress(size_t index);
  MgbCode runBound(size_t numExposed, Workspace workspace);
  [[gnu::noinline]] bool areWritesApart(size_t numExposed);
  MgbCode resolveOverlaps(size_t output, size_t numExposed);
  MgbCode checkWorkspace(Workspace workspace) const;
  MgbCode runOnHostTensors(Workspace workspace);
  [[gnu::noinline]] MgbCode runOnCopies(Workspace workspace);
  [[gnu::noinline]] MgbCode runOnDeviceTensors(Workspace workspace);
  MgbCode switchToCopy(size_t index, const MgbView &original);

  /// The addresses that a tensor spans.
  Span getBounds(size_t index) const {
    auto address = intptr_t(views[index].data);
    auto [begin, end] = footprints[index].span;
    return {address + begin, address + end};
  }

  const MgbContext *context;
  Reporter reporter;
  Arena arena;
  bool allowsUnaligned = false;
};

} // namespace

MgbCode Invocation::describeResults(MgbCall &call) {
  if (MgbCode code = bindArguments(call, function.numArguments, reporter))
    return code;
  for (size_t i = function.numArguments; i < size(); ++i) {
    const MgbParameter &parameter = function.parameters[i];
    DLTensor &result = call.results[i - function.numArguments];
    if (parameter.rank > 0 && !result.shape)
      return reporter.reject(i, "has a null shape");
    result.device = location;
    result.dtype = parameter.dtype;
    result.ndim = parameter.rank;
    std::copy_n(views[i].shape, parameter.rank, result.shape);
  }
  bool isStaged = function.module && location.device_type == kDLCPU;
  call.workspaceBytes = isStaged ? 0 : workspaceBytes;
  return MGB_OK;
}

/// Whether no output's bounds meet another tensor's. False if that is unknown.
bool Invocation::areWritesApart(size_t numExposed) {
  auto *memory = arena.allocate<size_t>(numExposed);
  if (!memory)
    return false;
  std::span order(memory, numExposed);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return getBounds(i).begin; });
  auto end = INT64_MIN, writtenEnd = INT64_MIN;
  for (size_t i : order) {
    Span bounds = getBounds(i);
    bool isWritten = hasFlag(i, MGB_PARAMETER_WRITTEN);
    if (bounds.begin < (isWritten ? end : writtenEnd))
      return false;
    end = std::max(end, bounds.end);
    writtenEnd = isWritten ? end : writtenEnd;
  }
  return true;
}

/// Rejects an output that overlaps another, and marks for copying the inputs
/// that writing to it would spoil.
MgbCode Invocation::resolveOverlaps(size_t output, size_t numExposed) {
  const MgbParameter &parameter = function.parameters[output];
  const MgbView &view = views[output];
  Span bounds = getBounds(output);
  for (size_t i = 0; i < numExposed; ++i) {
    if (i == output || !bounds.intersects(getBounds(i)))
      continue;
    const MgbParameter &other = function.parameters[i];
    if (hasFlag(i, MGB_PARAMETER_WRITTEN)) {
      if (i > output && overlap(parameter, view, other, views[i]))
        return reporter.reject(output, "overlaps %s, and both are written",
                               reporter.getName(i).text);
      continue;
    }
    if (footprints[output].needsCopy || hasFlag(i, MGB_PARAMETER_SCALAR))
      continue;
    bool isSafeInPlace =
        std::count(parameter.inPlaceInputs,
                   parameter.inPlaceInputs + parameter.numInPlaceInputs, i) &&
        areSameElements(parameter, view, other, views[i]);
    if (!isSafeInPlace && overlap(parameter, view, other, views[i]))
      footprints[i].needsCopy = true;
  }
  return MGB_OK;
}

MgbCode Invocation::checkWorkspace(Workspace workspace) const {
  if (!workspace.data || workspaceBytes == 0)
    return MGB_OK;
  if (workspace.bytes < workspaceBytes)
    return reporter.fail(MGB_INVALID_ARGUMENT,
                         "the workspace must have %zu bytes, but has %zu",
                         workspaceBytes, workspace.bytes);
  if (uintptr_t(workspace.data) % MGB_WORKSPACE_ALIGNMENT != 0)
    return reporter.fail(
        MGB_INVALID_ARGUMENT,
        "the workspace must be aligned to %d bytes, but is at %p",
        MGB_WORKSPACE_ALIGNMENT, workspace.data);
  return MGB_OK;
}

MgbCode Invocation::runOnHostTensors(Workspace workspace) {
  if (function.module)
    return runStaged(function, context, views, workspaceBytes, reporter);
  if (MgbCode code = checkWorkspace(workspace))
    return code;
  void *memory =
      workspace.data ? workspace.data : arena.allocate<char>(workspaceBytes);
  if (!memory)
    return reporter.fail(MGB_OUT_OF_MEMORY,
                         "cannot allocate a workspace of %zu bytes",
                         workspaceBytes);
  CallContext running(context, reporter);
  runAndCheck(function, views, memory, workspaceBytes, running);
  return running.getCode();
}

MgbCode Invocation::switchToCopy(size_t index, const MgbView &original) {
  const MgbParameter &parameter = function.parameters[index];
  MgbView &view = views[index];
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

MgbCode Invocation::runOnCopies(Workspace workspace) {
  auto *originals = arena.allocate<MgbView>(size());
  if (!originals)
    return reporter.fail(MGB_OUT_OF_MEMORY, "cannot allocate its views");
  std::copy_n(views, size(), originals);
  for (size_t i = 0; i < size(); ++i)
    if (footprints[i].needsCopy)
      if (MgbCode code = switchToCopy(i, originals[i]))
        return code;
  if (MgbCode code = runOnHostTensors(workspace))
    return code;
  for (size_t i = 0; i < size(); ++i)
    if (footprints[i].needsCopy && hasFlag(i, MGB_PARAMETER_WRITTEN))
      copyElements(function.parameters[i], views[i], originals[i]);
  return MGB_OK;
}

/// Only faults are waited for. A driver copies only ranges of bytes,
/// which serves for an input that an output would spoil, but not for strides.
MgbCode Invocation::runOnDeviceTensors(Workspace workspace) {
  for (size_t i = 0; i < size(); ++i)
    if (footprints[i].needsCopy &&
        !hasCompiledStrides(function.parameters[i], views[i]))
      return reporter.reject(i, "is on a device, so must have the strides that "
                                "the function was compiled for");
  if (MgbCode code = checkWorkspace(workspace))
    return code;

  MgbContext services = context ? *context : MgbContext();
  services.device = location.device_id;
  DeviceCall device(function, services, reporter);
  for (size_t i = 0; i < size(); ++i) {
    auto [span, needsCopy] = footprints[i];
    if (!needsCopy)
      continue;
    const char *original = static_cast<char *>(views[i].data) + span.begin;
    if (char *copy = device.reserveLike(original, span.size())) {
      device.copy(MGB_COPY_ON_DEVICE, copy, original, span.size());
      views[i].data = copy - span.begin;
    }
  }
  void *memory =
      workspace.data ? workspace.data : device.reserve(workspaceBytes);
  runAndCheck(function, views, memory, workspaceBytes, device);
  return device.getCode();
}

/// x86-64 and AArch64 load from any address, but streaming stores need theirs.
MgbCode Invocation::checkAddress(size_t index) {
  const MgbParameter &parameter = function.parameters[index];
  const MgbView &view = views[index];
  if (!allowsUnaligned || !view.data ||
      parameter.alignment > parameter.dtype.bits / 8U)
    return checkData(parameter, view, index, reporter);
  if (hasFlag(index, MGB_PARAMETER_WRITTEN) &&
      uintptr_t(view.data) % parameter.alignment != 0)
    footprints[index].needsCopy = true;
  return MGB_OK;
}

/// Only the first `numExposed` tensors may overlap others.
MgbCode Invocation::runBound(size_t numExposed, Workspace workspace) {
  size_t count = size();
  for (size_t i = 0; i < count; ++i)
    if (!footprints[i].span.empty())
      if (MgbCode code = checkAddress(i))
        return code;
  // Beyond this many tensors, sorting them beats comparing each pair.
  constexpr size_t kFew = 64;
  if (numExposed > kFew && areWritesApart(numExposed))
    numExposed = 0;
  for (size_t i = 0; i < numExposed; ++i)
    if (hasFlag(i, MGB_PARAMETER_WRITTEN))
      if (MgbCode code = resolveOverlaps(i, numExposed))
        return code;
  if (location.device_type != kDLCPU)
    return runOnDeviceTensors(workspace);
  if (std::ranges::any_of(footprints, footprints + count,
                          &Footprint::needsCopy))
    return runOnCopies(workspace);
  return runOnHostTensors(workspace);
}

MgbCode Invocation::run(const MgbCall &call) {
  if (MgbCode code = bindAll(call, reporter))
    return code;
  return runBound(size(), {call.workspace, call.workspaceBytes});
}

/// Scalars are data, but the shape function may read them.
MgbCode Invocation::checkScalars(const Binding &prepared) {
  if (MgbCode code = inferShapes(reporter))
    return code;
  for (size_t i = function.numArguments; i < size(); ++i)
    for (int axis = 0; axis < function.parameters[i].rank; ++axis)
      if (views[i].shape[axis] != prepared.views[i].shape[axis])
        return rejectExtent(i, axis, views[i].shape[axis],
                            prepared.views[i].shape[axis], reporter);
  return MGB_OK;
}

MgbCode Invocation::run(const MgbPreparedCall &prepared,
                        const MgbAddresses &addresses) {
  if (!views || !footprints)
    return reporter.fail(MGB_OUT_OF_MEMORY, "cannot allocate its views");
  const Binding &binding = prepared.binding;
  allowsUnaligned = prepared.allowsUnaligned;
  location = binding.location;
  workspaceBytes = binding.workspaceBytes;
  for (size_t i = 0, count = size(); i < count; ++i) {
    copyLayout(function.parameters[i], binding.views[i], views[i]);
    views[i].data = addresses.data[i];
    footprints[i] = binding.footprints[i];
  }
  if (MgbCode code = prepared.hasScalars ? checkScalars(binding) : MGB_OK)
    return code;
  return runBound(prepared.numExposed,
                  {addresses.workspace, addresses.workspaceBytes});
}

MgbCode mgbRun(const MgbContext *context, const MgbCall *call,
               MgbStatus *status, const MgbFunction *function) {
  return Invocation(*function, context, status).run(*call);
}

MgbCode mgbInferShapes(MgbCall *call, MgbStatus *status,
                       const MgbFunction *function) {
  return Invocation(*function, nullptr, status).describeResults(*call);
}

MgbCode mgbPrepareCall(const MgbCall *example, uint32_t flags,
                       MgbPreparedCall **prepared, MgbStatus *status,
                       const MgbFunction *function) {
  *prepared = nullptr;
  Reporter reporter(*function, status);
  std::unique_ptr<MgbPreparedCall> call(new (std::nothrow)
                                            MgbPreparedCall(*function));
  if (!call)
    return reporter.fail(MGB_OUT_OF_MEMORY, "cannot allocate a prepared call");
  Binding &binding = call->binding;
  if (MgbCode code = binding.bindAll(*example, reporter))
    return code;
  call->numExposed =
      flags & MGB_PREPARE_NEW_RESULTS ? function->numArguments : binding.size();
  call->allowsUnaligned = (flags & MGB_PREPARE_UNALIGNED) && !function->module;
  for (size_t i = 0; i < function->numArguments; ++i)
    call->hasScalars |= binding.hasFlag(i, MGB_PARAMETER_SCALAR);
  *prepared = call.release();
  return MGB_OK;
}

void mgbPreparedCallDestroy(MgbPreparedCall *prepared) { delete prepared; }

MgbCode mgbRunPrepared(const MgbContext *context,
                       const MgbPreparedCall *prepared,
                       const MgbAddresses *addresses, MgbStatus *status) {
  return Invocation(prepared->binding.function, context, status)
      .run(*prepared, *addresses);
}
