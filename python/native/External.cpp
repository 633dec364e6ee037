//===- External.cpp - Bindings of the table of external functions ---------===//

#include "Mgb/CAPI/External.h"

#include "Compiler.h"
#include "Module.h"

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

/// The arguments and then the results of the `MgbCall` at `address`.
static nb::list viewCall(uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes gives an integer.
  const auto &call = *reinterpret_cast<const MgbCall *>(address);
  nb::list arrays;
  for (const DLTensor &tensor : std::span(call.arguments, call.numArguments))
    arrays.append(viewTensor(tensor, /*isWriteable=*/false));
  for (const DLTensor &tensor : std::span(call.results, call.numResults))
    arrays.append(viewTensor(tensor, /*isWriteable=*/true));
  return arrays;
}

void bindExternal(nb::module_ &module) {
  module.attr("MESSAGE_BYTES") = int(MGB_MESSAGE_BYTES);
  module.def("register_external", registerExternal, nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg().none());
  module.def("unregister_external", mgbUnregisterExternal,
             nb::call_guard<nb::gil_scoped_release>());
  module.def("view_call", viewCall);
}

} // namespace mlir::mgb::python
