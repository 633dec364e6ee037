//===- Arrays.cpp - Between NumPy's arrays and DLPack's -------------------===//

#include "Arrays.h"

#include "Module.h"
#include "Pool.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace mlir::mgb::python {

namespace {
struct ElementType {
  DLDataType type;
  int typeNumber;
};
} // namespace

/// All but bf16, which is not NumPy's own.
constexpr std::array<ElementType, 12> kElementTypes = {{
    {{kDLFloat, 32, 1}, NPY_FLOAT32},
    {{kDLFloat, 64, 1}, NPY_FLOAT64},
    {{kDLFloat, 16, 1}, NPY_FLOAT16},
    {{MGB_DL_BOOL, 8, 1}, NPY_BOOL},
    {{kDLInt, 8, 1}, NPY_INT8},
    {{kDLInt, 16, 1}, NPY_INT16},
    {{kDLInt, 32, 1}, NPY_INT32},
    {{kDLInt, 64, 1}, NPY_INT64},
    {{kDLUInt, 8, 1}, NPY_UINT8},
    {{kDLUInt, 16, 1}, NPY_UINT16},
    {{kDLUInt, 32, 1}, NPY_UINT32},
    {{kDLUInt, 64, 1}, NPY_UINT64},
}};
constexpr DLDataType kBFloat16 = {kDLBfloat, 16, 1};

static bool isBFloat16(const PyTypeObject *scalarType) {
  return std::string_view(scalarType->tp_name) == "ml_dtypes.bfloat16";
}

static std::optional<DLDataType> findElementType(nb::handle dtype) {
  if (!PyArray_DescrCheck(dtype.ptr()) ||
      !PyDataType_ISNOTSWAPPED(asDescr(dtype)))
    return std::nullopt;
  if (isBFloat16(asDescr(dtype)->typeobj))
    return kBFloat16;
  // C has two names for a 64-bit integer.
  int number = asDescr(dtype)->type_num;
  if (number == NPY_LONGLONG || number == NPY_ULONGLONG)
    number = number == NPY_LONGLONG ? NPY_INT64 : NPY_UINT64;
  for (auto [type, typeNumber] : kElementTypes)
    if (number == typeNumber)
      return type;
  return std::nullopt;
}

static DLDataType getElementType(nb::handle dtype) {
  if (std::optional<DLDataType> type = findElementType(dtype))
    return *type;
  nb::raise_type_error("mgb computes on real numbers and bools, not on %s",
                       nb::str(dtype).c_str());
}

nb::handle getDtype(DLDataType type) {
  auto matches = [&](DLDataType other) {
    return type.code == other.code && type.bits == other.bits &&
           type.lanes == other.lanes;
  };
  for (auto [candidate, typeNumber] : kElementTypes)
    if (matches(candidate))
      return check(
          reinterpret_cast<PyObject *>(PyArray_DescrFromType(typeNumber)));
  // The import is slow, so it waits until it is needed.
  if (matches(kBFloat16))
    return nb::module_::import_("ml_dtypes").attr("bfloat16").attr("dtype");
  nb::raise_type_error("mgb computes on real numbers and bools, not on DLPack "
                       "type code %d with %d bits",
                       type.code, type.bits);
}

bool isNumber(nb::handle object) {
  PyObject *value = object.ptr();
  if (PyFloat_CheckExact(value) || PyLong_CheckExact(value))
    return true;
  if (!PyArray_IsScalar(value, Generic))
    return false;
  nb::object dtype =
      check(reinterpret_cast<PyObject *>(PyArray_DescrFromScalar(value)));
  return asDescr(dtype)->typeobj == Py_TYPE(value) && findElementType(dtype);
}

std::vector<DLTensor> describe(const std::vector<Tensor> &tensors) {
  std::vector<DLTensor> described(tensors.size());
  std::ranges::transform(tensors, described.begin(), &Tensor::describe);
  return described;
}

nb::object makeArray(nb::handle dtype, std::span<const npy_intp> shape,
                     const npy_intp *strides, int flags, void *data,
                     nb::handle owner) {
  nb::object array = check(PyArray_NewFromDescr(
      &PyArray_Type, asDescr(dtype.inc_ref()), int(shape.size()), shape.data(),
      strides, data, flags, /*obj=*/nullptr));
  if (owner && PyArray_SetBaseObject(asArray(array), owner.inc_ref().ptr()) < 0)
    nb::raise_python_error();
  return array;
}

/// Unlike `np.from_dlpack`, this takes bf16.
template <typename... Constraints>
static nb::object importArray(const nb::ndarray<Constraints...> &tensor) {
  if (tensor.device_type() != kDLCPU)
    nb::raise_type_error("the array must be in host memory, but is on DLPack "
                         "device type %d",
                         tensor.device_type());
  auto [code, bits, lanes] = tensor.dtype();
  nb::handle dtype = getDtype({code, bits, lanes});
  std::vector<npy_intp> strides(tensor.ndim());
  for (size_t axis = 0; axis < strides.size(); ++axis)
    strides[axis] = tensor.stride(axis) * npy_intp(tensor.itemsize());
  using Owner = nb::ndarray<Constraints...>;
  nb::capsule owner(new Owner(tensor), [](void *held) noexcept {
    delete static_cast<Owner *>(held);
  });
  return makeArray(dtype, {tensor.shape_ptr(), tensor.ndim()}, strides.data(),
                   Owner::ReadOnly ? 0 : NPY_ARRAY_WRITEABLE,
                   const_cast<void *>(tensor.data()), owner);
}

static nb::ndarray<nb::array_api> exportArray(nb::handle object) {
  if (!PyArray_Check(object.ptr()))
    nb::raise_type_error("expected a NumPy array");
  PyArrayObject *array = asArray(object);
  auto [code, bits, lanes] = getElementType(object.attr("dtype"));
  std::vector<size_t> shape(getShape(array).begin(), getShape(array).end());
  std::vector<int64_t> strides;
  for (npy_intp stride : getStrides(array))
    strides.push_back(stride / PyArray_ITEMSIZE(array));
  return {PyArray_DATA(array), shape.size(),       shape.data(), object,
          strides.data(),      {code, bits, lanes}};
}

void bindArrays(nb::module_ &module) {
  nb::class_<Tensor>(module, "Tensor")
      .def(
          "__init__",
          [](Tensor *self, nb::handle dtype, std::vector<int64_t> shape,
             std::vector<int64_t> strides, std::optional<int> source,
             int64_t bits) {
            DLDataType type = getElementType(dtype);
            if (strides.size() != shape.size())
              throw nb::value_error("a tensor needs one stride for each axis");
            new (self) Tensor{getDtype(type),     type,   std::move(shape),
                              std::move(strides), source, bits};
          },
          nb::arg("dtype"), nb::arg("shape"), nb::arg("strides"),
          nb::arg("source").none(), nb::arg("bits") = 0)
      .def_ro("source", &Tensor::source);

  module.def("type_name", [](nb::handle dtype) {
    return mgbGetTypeName(getElementType(dtype));
  });
  module.def("is_number", isNumber, nb::arg().none());
  module.def("from_dlpack", importArray<>, nb::arg().noconvert());
  module.def("from_dlpack", importArray<nb::ro>, nb::arg().noconvert());
  module.def("to_dlpack", exportArray);
  module.def("pooled_bytes", getPooledBytes);
  module.def("empty_pool", emptyPool);
}

} // namespace mlir::mgb::python
