//===- Bind.h - Checking a tensor against its parameter ---------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_BIND_H
#define MGB_LIB_RUNTIME_BIND_H

#include "Status.h"

namespace mlir::mgb::runtime {

constexpr DLDevice kHost = {kDLCPU, 0};

/// Where a tensor lies, with one name for each place.
inline DLDevice getLocation(const DLTensor &tensor) {
  auto [type, id] = tensor.device;
  if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost)
    return kHost;
  return {type == kDLCUDAManaged ? kDLCUDA : type, id};
}

/// Checks where the tensor given for parameter `index` lies.
MgbCode checkLocation(const DLTensor &tensor, DLDevice required, size_t index,
                      const Reporter &reporter);

/// Checks the type, rank and extents of the tensor given for parameter
/// `index`. An entry of `shape` may be `MGB_DYNAMIC`.
MgbCode checkType(const MgbParameter &parameter, const int64_t *shape,
                  const DLTensor &tensor, size_t index,
                  const Reporter &reporter);

[[gnu::cold]] MgbCode rejectExtent(size_t index, int axis, int64_t required,
                                   int64_t found, const Reporter &reporter);

[[gnu::cold]] MgbCode rejectData(const MgbParameter &parameter,
                                 const void *data, size_t index,
                                 const Reporter &reporter);

/// Checks that the elements of a tensor that is not empty can be addressed.
inline MgbCode checkData(const MgbParameter &parameter, const MgbView &view,
                         size_t index, const Reporter &reporter) {
  if (view.data && (uintptr_t(view.data) & (parameter.alignment - 1)) == 0)
    return MGB_OK;
  return rejectData(parameter, view.data, index, reporter);
}

/// Describes a tensor that passed `checkType`. A stride that addresses nothing
/// is set as in a row-major tensor, so equal layouts have equal strides.
void readView(const DLTensor &tensor, MgbView &view);

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_BIND_H
