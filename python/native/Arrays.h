//===- Arrays.h - Between NumPy's arrays and DLPack's -----------*- C++ -*-===//

#ifndef MGB_PYTHON_ARRAYS_H
#define MGB_PYTHON_ARRAYS_H

#include "Mgb/Runtime/Runtime.h"
#include "NumPy.h"

#include <optional>
#include <vector>

namespace mlir::mgb::python {

/// Throws a `TypeError` unless `type` is an element type. Dtypes never die.
nb::handle getDtype(DLDataType type);

/// Whether `object` is an int, a float, or a NumPy scalar of an element type.
bool isNumber(nb::handle object);

/// An argument of a compiled function, without its elements.
struct Tensor {
  nb::handle dtype;
  DLDataType type;
  std::vector<int64_t> shape;
  /// In elements.
  std::vector<int64_t> strides;
  /// The register that holds the array or number at each call.
  std::optional<int> source;
  /// A scalar's value if it has no source, or an example of it.
  int64_t bits;
  DLDevice device = {kDLCPU, 0};
  /// Where an array that has no source lies.
  void *data = nullptr;

  DLTensor describe() const {
    return {.data = data ? data : const_cast<int64_t *>(&bits),
            .device = device,
            .ndim = int(shape.size()),
            .dtype = type,
            .shape = const_cast<int64_t *>(shape.data()),
            .strides = const_cast<int64_t *>(strides.data())};
  }
};

std::vector<DLTensor> describe(const std::vector<Tensor> &tensors);

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_ARRAYS_H
