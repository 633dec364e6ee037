//===- External.cpp - Bindings of the table of external functions ---------===//

#include "Mgb/CAPI/External.h"

#include "Compiler.h"
#include "Module.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>

#include <bit>
#include <cstdio>

namespace mlir::mgb::python {

using Text = std::optional<const char *>;

static void registerExternal(const char *name, const char *backend,
                             uintptr_t address, Text symbol, Text library,
                             Text source, uint32_t lanes, Text signature) {
  auto *function = std::bit_cast<void (*)()>(address);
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
  std::vector<npy_intp> strides(tensor.strides, tensor.strides + tensor.ndim);
  for (npy_intp &stride : strides)
    stride *= tensor.dtype.bits / 8;
  return makeArray(getDtype(tensor.dtype), {tensor.shape, strides.size()},
                   strides.data(), isWriteable ? NPY_ARRAY_WRITEABLE : 0,
                   tensor.data);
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

/// The body of an `MgbEntry`, which calls `function` on the arguments and then
/// the results, and leaves what that raises in `pending.error`. In Python, a
/// Ctrl-C could strike before any `try`, and ctypes would drop it and go on.
static int runCallback(nb::handle function, bool isOnDevice, nb::handle pending,
                       nb::handle /*context*/, uintptr_t callAddress,
                       uintptr_t statusAddress) {
  const auto &call = *std::bit_cast<const MgbCall *>(callAddress);
  auto *wrap = isOnDevice ? exportTensor : viewTensor;
  auto run = [&] {
    nb::list arrays;
    for (const DLTensor &tensor : std::span(call.arguments, call.numArguments))
      arrays.append(wrap(tensor, /*isWriteable=*/false));
    for (const DLTensor &tensor : std::span(call.results, call.numResults))
      arrays.append(wrap(tensor, /*isWriteable=*/true));
    if (!function(*arrays).is_none())
      throw nb::type_error(
          "a tensor function must fill its outputs, and return None");
  };
  try {
    run();
    return 0;
  } catch (...) {
    restoreException();
  }
  nb::python_error error;
  pending.attr("error") = error.value();
  std::snprintf(std::bit_cast<MgbStatus *>(statusAddress)->message,
                MGB_MESSAGE_BYTES, "%s",
                nb::str(error.type().attr("__name__")).c_str());
  return 1;
}

void bindExternal(nb::module_ &module) {
  module.def("register_external", registerExternal, nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg().none());
  module.def("unregister_external", mgbUnregisterExternal,
             nb::call_guard<nb::gil_scoped_release>());
  module.def("run_callback", runCallback, nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg(), nb::arg());
}

} // namespace mlir::mgb::python
