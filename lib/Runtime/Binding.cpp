//===- Binding.cpp - A call, apart from its addresses ---------------------===//

#include "Binding.h"

#include "Compatibility.h"
#include "Mgb/Runtime/Driver.h"
#include "Overlap.h"

#include <cinttypes>

namespace mlir::mgb::runtime {

static MgbCode checkVersionAndCounts(const MgbFunction &function,
                                     const MgbCall &call,
                                     const Reporter &reporter) {
  if (function.abiVersion != MGB_ABI_VERSION || function.cpuFeatures)
    if (MgbCode code = checkCompatibility(function, reporter))
      return code;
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

static const DLTensor &getTensor(const MgbCall &call, size_t index) {
  return index < call.numArguments ? call.arguments[index]
                                   : call.results[index - call.numArguments];
}

/// A device function's tensors all lie where the first does.
[[gnu::noinline]] static MgbCode locate(Binding &binding, const MgbCall &call,
                                        size_t numTensors,
                                        const Reporter &reporter) {
  size_t first = 0;
  while (first < numTensors && binding.hasFlag(first, MGB_PARAMETER_SCALAR))
    ++first;
  if (first < numTensors)
    binding.location = getLocation(getTensor(call, first));
  DLDeviceType found = binding.location.device_type;
  if (found == kDLCPU)
    return MGB_OK;
  const MgbDriver *driver;
  MgbStatus cause;
  if (MgbCode code =
          mgbFindDriver(binding.function.module->driver, &driver, &cause))
    return reporter.fail(code, "%s", cause.message);
  if (found == driver->deviceType)
    return MGB_OK;
  return reporter.reject(
      first, "must be in host or %s memory, but is on DLPack device type %d",
      driver->name, found);
}

static MgbCode bind(Binding &binding, const MgbCall &call, size_t index,
                    const int64_t *shape, const Reporter &reporter) {
  const DLTensor &tensor = getTensor(call, index);
  bool isScalar = binding.hasFlag(index, MGB_PARAMETER_SCALAR);
  const MgbParameter &parameter = binding.function.parameters[index];
  if (binding.location.device_type != kDLCPU ||
      tensor.device.device_type != kDLCPU)
    if (MgbCode code = checkLocation(
            tensor, isScalar ? kHost : binding.location, index, reporter))
      return code;
  if (MgbCode code = checkType(parameter, shape, tensor, index, reporter))
    return code;
  readView(tensor, binding.views[index]);
  return MGB_OK;
}

MgbCode Binding::bindArguments(const MgbCall &call, size_t numTensors,
                               const Reporter &reporter) {
  if (MgbCode code = checkVersionAndCounts(function, call, reporter))
    return code;
  if (!views || !footprints)
    return reporter.fail(MGB_OUT_OF_MEMORY, "cannot allocate its views");
  if (function.module)
    if (MgbCode code = locate(*this, call, numTensors, reporter))
      return code;
  for (size_t i = 0; i < function.numArguments; ++i)
    if (MgbCode code =
            bind(*this, call, i, function.parameters[i].shape, reporter))
      return code;
  return inferShapes(reporter);
}

MgbCode Binding::inferShapes(const Reporter &reporter) {
  for (size_t i = 0; i < function.numArguments; ++i)
    if (hasFlag(i, MGB_PARAMETER_SCALAR))
      if (MgbCode code =
              checkData(function.parameters[i], views[i], i, reporter))
        return code;

  MgbShapeReport report = {};
  if (const char *message = function.shapes(views, &report)) {
    if (!report.isComparison)
      return reporter.fail(MGB_INVALID_ARGUMENT, "%s", message);
    return reporter.fail(MGB_INVALID_ARGUMENT,
                         "%s (found %" PRId64 " and %" PRId64 ")", message,
                         report.lhs, report.rhs);
  }
  workspaceBytes = report.workspaceBytes;

  for (size_t i = function.numArguments; i < size(); ++i) {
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

static MgbCode measure(Binding &binding, size_t index,
                       const Reporter &reporter) {
  const MgbParameter &parameter = binding.function.parameters[index];
  const MgbView &view = binding.views[index];
  std::optional<Span> span = getSpan(parameter, view);
  if (!span)
    return reporter.reject(index, "spans too many bytes to address");
  bool needsCopy = !span->empty() && !hasCompiledStrides(parameter, view);
  binding.footprints[index] = {*span, needsCopy};
  bool isRowMajor = !parameter.strides && !needsCopy;
  if (binding.hasFlag(index, MGB_PARAMETER_WRITTEN) && !span->empty() &&
      !isRowMajor && overlapsItself(parameter, view))
    return reporter.reject(index, "is written, but overlaps itself");
  return MGB_OK;
}

MgbCode Binding::bindAll(const MgbCall &call, const Reporter &reporter) {
  if (MgbCode code = bindArguments(call, size(), reporter))
    return code;
  for (size_t i = function.numArguments; i < size(); ++i)
    if (MgbCode code = bind(*this, call, i, views[i].shape, reporter))
      return code;
  for (size_t i = 0; i < size(); ++i)
    if (MgbCode code = measure(*this, i, reporter))
      return code;
  return MGB_OK;
}

} // namespace mlir::mgb::runtime
