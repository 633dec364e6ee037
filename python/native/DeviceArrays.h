//===- DeviceArrays.h - Other libraries' arrays on a GPU --------*- C++ -*-===//

#ifndef MGB_PYTHON_DEVICEARRAYS_H
#define MGB_PYTHON_DEVICEARRAYS_H

#include "Arrays.h"

namespace mlir::mgb::python {

/// An array on a device. It borrows from the object that it describes.
struct DeviceView {
  /// `strides` is never null, and `byte_offset` is 0.
  DLTensor tensor;
  /// The class of the caller's array.
  nb::handle kind;
  bool isWriteable;

  /// In elements. Libraries differ on the stride of an axis that has no steps.
  int64_t getStride(int axis) const {
    return tensor.shape[axis] > 1 ? tensor.strides[axis] : 0;
  }
};

/// Whether `object` is a `DeviceArray`, which Python has checked and adapted.
bool isAdapted(nb::handle object);

/// Describes a `DeviceArray`, or one of PyTorch's own tensors.
std::optional<DeviceView> viewOnDevice(nb::handle object);

/// The same, unless `object` is a tensor that Python must refuse or adapt.
std::optional<DeviceView> viewArgumentOnDevice(nb::handle object);

/// A NumPy array at the addresses of any array, to compare with others. The
/// elements of one on a device must not be read.
nb::object getAddresses(nb::handle array);

/// The current stream of a device, if `kind` is a class of PyTorch's.
std::optional<void *> findTorchStream(nb::handle kind, DLDevice device);

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_DEVICEARRAYS_H
