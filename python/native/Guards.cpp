//===- Guards.cpp - Checks that captured state is unchanged ---------------===//

#include "Guards.h"

#include "Module.h"

#include <nanobind/stl/optional.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace mlir::mgb::python {

bool isSame(nb::handle first, nb::handle second) {
  PyObject *lhs = first.ptr();
  PyObject *rhs = second.ptr();
  if (lhs == rhs)
    return true;
  if (!lhs || !rhs || Py_TYPE(lhs) != Py_TYPE(rhs))
    return false;
  if (PyFloat_CheckExact(lhs))
    return std::bit_cast<uint64_t>(PyFloat_AS_DOUBLE(lhs)) ==
           std::bit_cast<uint64_t>(PyFloat_AS_DOUBLE(rhs));
  return (PyLong_CheckExact(lhs) || PyUnicode_CheckExact(lhs) ||
          PyBytes_CheckExact(lhs)) &&
         first.equal(second);
}

bool Guards::hold() const {
  return std::ranges::all_of(guards, [](const auto &guard) {
    return std::visit([](const auto &kind) { return kind.holds(); }, guard);
  });
}

void Guards::watchItem(const nb::dict &dict, nb::handle key) {
  guards.emplace_back(
      Item{references.keep(dict), references.keep(key),
           references.keep(PyDict_GetItem(dict.ptr(), key.ptr()))});
}

bool Guards::Item::holds() const {
  return isSame(PyDict_GetItemWithError(dict.ptr(), key.ptr()), value);
}

void Guards::watchDict(const nb::dict &dict, std::optional<nb::set> keys) {
  Dict guard{references.keep(dict)};
  for (auto [key, value] : dict) {
    bool isWatched = !keys || keys->contains(key);
    guard.entries.emplace_back(references.keep(key),
                               references.keep(isWatched ? value : nullptr));
  }
  guards.emplace_back(std::move(guard));
}

bool Guards::Dict::holds() const {
  if (size_t(PyDict_GET_SIZE(dict.ptr())) != entries.size())
    return false;
  Py_ssize_t position = 0;
  return std::ranges::all_of(entries, [&](const auto &entry) {
    PyObject *key = nullptr;
    PyObject *value = nullptr;
    return PyDict_Next(dict.ptr(), &position, &key, &value) &&
           isSame(key, entry.first) &&
           (!entry.second || isSame(value, entry.second));
  });
}

void Guards::watchElements(nb::handle container) {
  Elements guard{references.keep(container)};
  for (nb::handle element : container)
    guard.elements.push_back(references.keep(element));
  guards.emplace_back(std::move(guard));
}

bool Guards::Elements::holds() const {
  nb::object now = check(PySequence_Fast(container.ptr(), "not iterable"));
  return std::ranges::equal(std::span(PySequence_Fast_ITEMS(now.ptr()),
                                      PySequence_Fast_GET_SIZE(now.ptr())),
                            elements, isSame);
}

/// Null if the slot is empty.
static nb::object readSlot(nb::handle descriptor, nb::handle owner) {
  PyObject *value = Py_TYPE(descriptor.ptr())
                        ->tp_descr_get(descriptor.ptr(), owner.ptr(), nullptr);
  if (!value)
    PyErr_Clear();
  return nb::steal(value);
}

void Guards::watchSlot(nb::handle descriptor, nb::handle owner) {
  if (!Py_TYPE(descriptor.ptr())->tp_descr_get)
    throw nb::type_error("expected a descriptor");
  guards.emplace_back(Slot{references.keep(descriptor), references.keep(owner),
                           references.keep(readSlot(descriptor, owner))});
}

bool Guards::Slot::holds() const {
  return isSame(readSlot(descriptor, owner), value);
}

void Guards::watchFunction(nb::handle function) {
  PyObject *object = function.ptr();
  if (!PyFunction_Check(object))
    throw nb::type_error("expected a function");
  guards.emplace_back(Function{
      references.keep(function), references.keep(PyFunction_GET_CODE(object)),
      references.keep(PyFunction_GET_DEFAULTS(object)),
      references.keep(PyFunction_GET_KW_DEFAULTS(object))});
}

bool Guards::Function::holds() const {
  PyObject *object = function.ptr();
  return code.is(PyFunction_GET_CODE(object)) &&
         defaults.is(PyFunction_GET_DEFAULTS(object)) &&
         keywordDefaults.is(PyFunction_GET_KW_DEFAULTS(object));
}

/// CPython zeroes this when the class or a base changes, and gives the class a
/// new one at the next look-up.
static unsigned getVersion(nb::handle type) {
  return reinterpret_cast<PyTypeObject *>(type.ptr())->tp_version_tag;
}

void Guards::watchClass(nb::handle type) {
  if (!type.is_type())
    throw nb::type_error("expected a class");
  nb::hasattr(type, "__init__");
  guards.emplace_back(Class{references.keep(type), getVersion(type)});
}

bool Guards::Class::holds() const {
  return version != 0 && getVersion(type) == version;
}

static nb::handle getDtypeOf(PyArrayObject *array) {
  return reinterpret_cast<PyObject *>(PyArray_DESCR(array));
}

void Guards::watchArray(nb::handle object, bool withElements) {
  if (!PyArray_Check(object.ptr()))
    throw nb::type_error("expected an array");
  PyArrayObject *array = asArray(object);
  Array guard{references.keep(object),
              references.keep(getDtypeOf(array)),
              {getShape(array).begin(), getShape(array).end()},
              {getStrides(array).begin(), getStrides(array).end()}};
  if (withElements)
    guard.bytes.emplace(getBounds(array).begin(), getBounds(array).end());
  guards.emplace_back(std::move(guard));
}

bool Guards::Array::holds() const {
  PyArrayObject *now = asArray(array);
  if (!dtype.is(getDtypeOf(now)) || !std::ranges::equal(getShape(now), shape) ||
      !std::ranges::equal(getStrides(now), strides))
    return false;
  return !bytes || bytes->empty() ||
         std::memcmp(getBounds(now).data(), bytes->data(), bytes->size()) == 0;
}

void bindGuards(nb::module_ &module) {
  static PyType_Slot slots[] = {getTraverseSlot<Guards>(), {}};
  nb::class_<Guards>(module, "Guards", nb::type_slots(slots))
      .def(nb::init<>())
      .def("hold", &Guards::hold)
      .def("watch_item", &Guards::watchItem)
      .def("watch_dict", &Guards::watchDict)
      .def("watch_elements", &Guards::watchElements)
      .def("watch_slot", &Guards::watchSlot)
      .def("watch_function", &Guards::watchFunction)
      .def("watch_class", &Guards::watchClass)
      .def("watch_array", &Guards::watchArray, nb::arg("array"),
           nb::arg("with_elements") = false);
}

} // namespace mlir::mgb::python
