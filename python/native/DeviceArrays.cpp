//===- DeviceArrays.cpp - Other libraries' arrays on a GPU ----------------===//

#include "DeviceArrays.h"

#include "Compiler.h"
#include "Module.h"

#include <nanobind/ndarray.h>

#include <algorithm>

namespace mlir::mgb::python {

namespace {

struct DeviceArray {
  nb::object array;
  nb::object kind;
  nb::ndarray<nb::ro> exported;
  bool isWriteable;

  DeviceView view() const {
    auto [code, bits, lanes] = exported.dtype();
    return {
        {.data = const_cast<void *>(exported.data()),
         .device = {DLDeviceType(exported.device_type()), exported.device_id()},
         .ndim = int(exported.ndim()),
         .dtype = {code, bits, lanes},
         .shape = const_cast<int64_t *>(exported.shape_ptr()),
         .strides = const_cast<int64_t *>(exported.stride_ptr())},
        kind,
        isWriteable};
  }
};

/// `DLPackExchangeAPI` of DLPack 1.2, which is later than Debian's header.
struct ExchangeApi {
  uint32_t major;
  uint32_t minor;
  const void *previous;
  const void *forManagedTensors[3];
  /// May be null. Both of these return 0, or else set a Python error.
  int (*describe)(void *object, DLTensor *tensor);
  int (*getCurrentStream)(DLDeviceType type, int32_t index, void **stream);
};

/// What lets a call read PyTorch's tensors without running any Python. The
/// references are never given up.
struct Torch {
  nb::handle tensor;
  nb::handle parameter;
  nb::handle isGradEnabled;
  nb::handle forwardMode;
  nb::handle requiresGrad = PyUnicode_InternFromString("requires_grad");
  nb::handle isNeg = PyUnicode_InternFromString("is_neg");
  nb::handle level = PyUnicode_InternFromString("_current_level");
  const ExchangeApi *api;

  bool owns(nb::handle object) const {
    return object.type().is(tensor) || object.type().is(parameter);
  }

  /// Whether the tensor is nothing more than its memory: see `foreign._Torch`.
  bool isPlain(nb::handle object) const {
    auto isTrue = [](const nb::object &value) { return value.is(Py_True); };
    return !(isTrue(nb::getattr(object, requiresGrad)) &&
             isTrue(isGradEnabled())) &&
           !isTrue(
               check(PyObject_CallMethodNoArgs(object.ptr(), isNeg.ptr()))) &&
           nb::cast<int>(nb::getattr(forwardMode, level)) < 0;
  }
};

const Torch *torch;
PyTypeObject *deviceArrayType;

} // namespace

static void learnTorch(nb::handle module) {
  if (torch)
    return;
  nb::object tensor = module.attr("Tensor");
  nb::object capsule =
      nb::getattr(tensor, "__dlpack_c_exchange_api__", nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api"))
    return;
  auto *api = static_cast<const ExchangeApi *>(
      PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  if (api->major != 1 || !api->describe)
    return;
  auto keep = [](nb::object object) { return object.release(); };
  torch =
      new Torch{.tensor = keep(tensor),
                .parameter = keep(module.attr("nn").attr("Parameter")),
                .isGradEnabled = keep(module.attr("is_grad_enabled")),
                .forwardMode = keep(module.attr("autograd").attr("forward_ad")),
                .api = api};
}

bool isAdapted(nb::handle object) {
  return Py_TYPE(object.ptr()) == deviceArrayType && nb::inst_ready(object);
}

std::optional<DeviceView> viewOnDevice(nb::handle object) {
  if (isAdapted(object))
    return nb::inst_ptr<DeviceArray>(object)->view();
  if (!torch || !torch->owns(object))
    return std::nullopt;
  DeviceView view = {.kind = object.type(), .isWriteable = true};
  DLTensor &tensor = view.tensor;
  if (torch->api->describe(object.ptr(), &tensor) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  bool isEmpty = std::count(tensor.shape, tensor.shape + tensor.ndim, 0) > 0;
  if ((!tensor.data && !isEmpty) || (tensor.ndim > 0 && !tensor.strides))
    return std::nullopt;
  tensor.data =
      static_cast<char *>(tensor.data) + std::exchange(tensor.byte_offset, 0);
  return view;
}

std::optional<DeviceView> viewArgumentOnDevice(nb::handle object) {
  if (torch && torch->owns(object) && !torch->isPlain(object))
    return std::nullopt;
  return viewOnDevice(object);
}

/// CuPy 14 exports a negative stride without its top bits, which a product that
/// wraps does not need.
static std::vector<npy_intp> getByteStrides(const DeviceView &view) {
  std::vector<npy_intp> strides(view.tensor.ndim);
  for (int axis = 0; axis < view.tensor.ndim; ++axis)
    strides[axis] =
        npy_intp(uint64_t(view.getStride(axis)) * (view.tensor.dtype.bits / 8));
  return strides;
}

nb::object getAddresses(nb::handle array) {
  if (PyArray_Check(array.ptr()))
    return nb::borrow(array);
  DeviceView view = viewOnDevice(array).value();
  const DLTensor &tensor = view.tensor;
  return makeArray(getDtype(tensor.dtype), {tensor.shape, size_t(tensor.ndim)},
                   getByteStrides(view).data(), /*flags=*/0, tensor.data);
}

std::optional<void *> findTorchStream(nb::handle kind, DLDevice device) {
  if (!torch || !(kind.is(torch->tensor) || kind.is(torch->parameter)))
    return std::nullopt;
  void *stream = nullptr;
  if (torch->api->getCurrentStream(device.device_type, device.device_id,
                                   &stream) != 0)
    nb::raise_python_error();
  return stream;
}

void bindDeviceArrays(nb::module_ &module) {
  nb::class_<DeviceArray> type(module, "DeviceArray", nb::is_final());
  deviceArrayType = reinterpret_cast<PyTypeObject *>(type.ptr());
  type.def(nb::init<nb::object, nb::object, nb::ndarray<nb::ro>, bool>(),
           nb::arg(), nb::arg(), nb::arg().noconvert(), nb::arg())
      .def_ro("array", &DeviceArray::array)
      .def_ro("kind", &DeviceArray::kind)
      .def_ro("is_writeable", &DeviceArray::isWriteable)
      .def_prop_ro("dtype",
                   [](const DeviceArray &self) {
                     return getDtype(self.view().tensor.dtype);
                   })
      .def_prop_ro(
          "itemsize",
          [](const DeviceArray &self) { return self.exported.itemsize(); })
      .def_prop_ro("shape",
                   [](const DeviceArray &self) {
                     return makeTuple(
                         {self.exported.shape_ptr(), self.exported.ndim()});
                   })
      .def_prop_ro("strides",
                   [](const DeviceArray &self) {
                     return makeTuple(getByteStrides(self.view()));
                   })
      .def_prop_ro("device", [](const DeviceArray &self) {
        return nb::make_tuple(self.exported.device_type(),
                              self.exported.device_id());
      });
  module.def("learn_torch", learnTorch);
}

} // namespace mlir::mgb::python
