//===- External.cpp - Bindings of the table of external functions ---------===//

#include "Mgb/CAPI/External.h"

#include "Compiler.h"
#include "Module.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>

namespace mlir::mgb::python {

using Text = std::optional<const char *>;

static void registerExternal(const char *name, const char *backend,
                             uintptr_t address, Text symbol, Text library,
                             Text source, uint32_t lanes, Text signature) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes gives an integer.
  auto *function = reinterpret_cast<void (*)()>(address);
  MgbImplementation implementation = {backend,
                                      function,
                                      symbol.value_or(nullptr),
                                      library.value_or(nullptr),
                                      source.value_or(nullptr),
                                      lanes,
                                      signature.value_or(nullptr)};
  MgbStatus status;
  nb::gil_scoped_release released;
  checkStatus(mgbRegisterExternal(name, &implementation, &status), status);
}

static nb::object viewTensor(const DLTensor &tensor, bool isWriteable) {
  if (tensor.device.device_type != kDLCPU)
    throw nb::type_error("a Python function cannot read a device's memory");
  nb::object dtype = nb::borrow(getDtype(tensor.dtype));
  std::vector<npy_intp> strides(tensor.strides, tensor.strides + tensor.ndim);
  for (npy_intp &stride : strides)
    stride *= tensor.dtype.bits / 8;
  return check(
      PyArray_NewFromDescr(&PyArray_Type, asDescr(dtype.release()), tensor.ndim,
                           tensor.shape, strides.data(), tensor.data,
                           isWriteable ? NPY_ARRAY_WRITEABLE : 0, nullptr));
}

/// A DLPack array, and the axes on which that is reversed, since not every
/// library takes a negative stride.
static nb::object exportTensor(const DLTensor &tensor, bool) {
  std::vector<size_t> shape(tensor.shape, tensor.shape + tensor.ndim);
  std::vector<int64_t> strides(tensor.strides, tensor.strides + tensor.ndim);
  auto *data = static_cast<char *>(tensor.data);
  nb::list reversed;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    if (strides[axis] >= 0)
      continue;
    data += (tensor.shape[axis] - 1) * strides[axis] * (tensor.dtype.bits / 8);
    strides[axis] = -strides[axis];
    reversed.append(axis);
  }
  auto [code, bits, lanes] = tensor.dtype;
  nb::ndarray<nb::array_api> array(
      data, shape.size(), shape.data(), nb::handle(), strides.data(),
      {code, bits, lanes}, tensor.device.device_type, tensor.device.device_id);
  return nb::make_tuple(nb::cast(array, nb::rv_policy::reference), reversed);
}

/// The arguments and then the results of the `MgbCall` at `address`.
template <nb::object (*wrap)(const DLTensor &, bool isWriteable)>
static nb::list viewCall(uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes gives an integer.
  const auto &call = *reinterpret_cast<const MgbCall *>(address);
  nb::list arrays;
  for (const DLTensor &tensor : std::span(call.arguments, call.numArguments))
    arrays.append(wrap(tensor, /*isWriteable=*/false));
  for (const DLTensor &tensor : std::span(call.results, call.numResults))
    arrays.append(wrap(tensor, /*isWriteable=*/true));
  return arrays;
}

void bindExternal(nb::module_ &module) {
  module.attr("MESSAGE_BYTES") = int(MGB_MESSAGE_BYTES);
  module.def("register_external", registerExternal, nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg().none());
  module.def("unregister_external", mgbUnregisterExternal,
             nb::call_guard<nb::gil_scoped_release>());
  module.def("view_call", viewCall<viewTensor>);
  module.def("export_call", viewCall<exportTensor>);
}

} // namespace mlir::mgb::python
