//===- Bind.cpp - Checking a tensor against its parameter -----------------===//

#include "Bind.h"

#include "Layout.h"

#include <cinttypes>

namespace mlir::mgb::runtime {

static bool acceptsType(const MgbParameter &parameter, DLDataType type) {
  bool acceptsCode =
      type.code == parameter.dtype.code ||
      (type.code == kDLUInt && (parameter.flags & MGB_PARAMETER_SIGNLESS));
  return acceptsCode && type.bits == parameter.dtype.bits && type.lanes == 1;
}

static MgbCode rejectType(const MgbParameter &parameter, DLDataType type,
                          size_t index, const Reporter &reporter) {
  const char *required = mgbGetTypeName(parameter.dtype);
  if (const char *found = mgbGetTypeName(type))
    return reporter.reject(index, "must have element type %s, but has %s",
                           required, found);
  return reporter.reject(index,
                         "must have element type %s, but has DLPack type code "
                         "%d with %d bits and %d lanes",
                         required, type.code, type.bits, type.lanes);
}

MgbCode rejectExtent(size_t index, int axis, int64_t required, int64_t found,
                     const Reporter &reporter) {
  return reporter.reject(
      index, "must have extent %" PRId64 " on axis %d, but has %" PRId64,
      required, axis, found);
}

static MgbCode checkExtents(const MgbParameter &parameter, const int64_t *shape,
                            const DLTensor &tensor, size_t index,
                            const Reporter &reporter) {
  if (tensor.ndim > 0 && !tensor.shape)
    return reporter.reject(index, "has a null shape");
  // Zeros are skipped, so that no product of some extents can overflow either.
  int64_t bytes = getElementBytes(parameter);
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    int64_t extent = tensor.shape[axis];
    if (shape[axis] != MGB_DYNAMIC && shape[axis] != extent)
      return rejectExtent(index, axis, shape[axis], extent, reporter);
    if (extent < 0)
      return reporter.reject(index,
                             "has the negative extent %" PRId64 " on axis %d",
                             extent, axis);
    if (extent > 0 && __builtin_mul_overflow(bytes, extent, &bytes))
      return reporter.reject(index, "has too many elements to address");
  }
  return MGB_OK;
}

MgbCode checkLocation(const DLTensor &tensor, DLDevice required, size_t index,
                      const Reporter &reporter) {
  DLDevice found = getLocation(tensor);
  if (found.device_type == required.device_type &&
      found.device_id == required.device_id)
    return MGB_OK;
  if (required.device_type == kDLCPU)
    return reporter.reject(
        index, "must be in host memory, but is on DLPack device type %d",
        found.device_type);
  if (found.device_type == kDLCPU)
    return reporter.reject(
        index, "must be on the device, as others are, but is in host memory");
  return reporter.reject(index,
                         "must be on device %d of DLPack type %d, but is on "
                         "device %d of type %d",
                         required.device_id, required.device_type,
                         found.device_id, found.device_type);
}

MgbCode checkType(const MgbParameter &parameter, const int64_t *shape,
                  const DLTensor &tensor, size_t index,
                  const Reporter &reporter) {
  if (!acceptsType(parameter, tensor.dtype))
    return rejectType(parameter, tensor.dtype, index, reporter);
  if (tensor.ndim != parameter.rank)
    return reporter.reject(index, "must have rank %d, but has rank %d",
                           parameter.rank, tensor.ndim);
  return checkExtents(parameter, shape, tensor, index, reporter);
}

MgbCode rejectData(const MgbParameter &parameter, const void *data,
                   size_t index, const Reporter &reporter) {
  if (!data)
    return reporter.reject(index, "has null data");
  return reporter.reject(index, "must be aligned to %u bytes, but is at %p",
                         parameter.alignment, data);
}

void readView(const DLTensor &tensor, MgbView &view) {
  view.data = tensor.data
                  ? static_cast<char *>(tensor.data) + tensor.byte_offset
                  : nullptr;
  int64_t packed = 1;
  for (int axis = tensor.ndim - 1; axis >= 0; --axis) {
    int64_t extent = view.shape[axis] = tensor.shape[axis];
    view.strides[axis] =
        tensor.strides && extent > 1 ? tensor.strides[axis] : packed;
    packed *= extent;
  }
}

} // namespace mlir::mgb::runtime
