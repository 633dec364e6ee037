//===- NumPy.h - nanobind and NumPy's C API ---------------------*- C++ -*-===//

#ifndef MGB_PYTHON_NUMPY_H
#define MGB_PYTHON_NUMPY_H

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL mgbNumPyApi
#ifndef MGB_DEFINES_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <span>

namespace mlir::mgb::python {

namespace nb = nanobind;

inline PyArrayObject *asArray(nb::handle array) {
  return reinterpret_cast<PyArrayObject *>(array.ptr());
}

inline PyArray_Descr *asDescr(nb::handle dtype) {
  return reinterpret_cast<PyArray_Descr *>(dtype.ptr());
}

inline std::span<const npy_intp> getShape(PyArrayObject *array) {
  return {PyArray_DIMS(array), size_t(PyArray_NDIM(array))};
}

/// In bytes.
inline std::span<const npy_intp> getStrides(PyArrayObject *array) {
  return {PyArray_STRIDES(array), size_t(PyArray_NDIM(array))};
}

/// From the first byte of `array` in memory to its last.
inline std::span<const char> getBounds(PyArrayObject *array) {
  const char *begin = PyArray_BYTES(array);
  const char *end = begin + PyArray_ITEMSIZE(array);
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) == 0)
      return {};
    npy_intp reach =
        (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
    (reach < 0 ? begin : end) += reach;
  }
  return {begin, end};
}

/// Takes the new reference that a call to the C API gave, or throws its error.
inline nb::object check(PyObject *result) {
  if (!result)
    nb::raise_python_error();
  return nb::steal(result);
}

/// An array over `data`, which `owner` keeps alive, or over new memory if that
/// is null. Null `strides` leave no gaps, in the order that `flags` states.
nb::object makeArray(nb::handle dtype, std::span<const npy_intp> shape,
                     const npy_intp *strides, int flags, void *data = nullptr,
                     nb::handle owner = {});

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_NUMPY_H
