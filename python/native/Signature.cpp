//===- Signature.cpp - What tells calls apart -----------------------------===//

#include "Signature.h"

#include "Tree.h"

#include <bit>
#include <cstring>

namespace mlir::mgb::python {

// Each part of a key opens with the address of its object's type, and states
// its own length.

Signature::Signature(nb::handle positional, nb::handle keywords) {
  constexpr size_t kUsualWords = 96;
  constexpr size_t kUsualRegisters = 32;
  words.reserve(kUsualWords);
  registers.reserve(kUsualRegisters);
  add(positional);
  if (keywords && PyDict_GET_SIZE(keywords.ptr()) > 0)
    add(keywords);
}

void Signature::add(nb::handle tree) {
  PyObject *node = tree.ptr();
  if (PyArray_CheckExact(node)) {
    addAddress(&PyArray_Type);
    addArray(asArray(tree));
    registers.push_back(nb::borrow(tree));
    return;
  }
  TreeKind kind = classify(tree);
  if (kind == TreeKind::Leaf) {
    addLeaf(tree);
    registers.push_back(nb::borrow(tree));
    return;
  }
  addAddress(Py_TYPE(node));
  Descent descent;
  if (kind == TreeKind::Dict) {
    words.push_back(PyDict_GET_SIZE(node));
    for (auto [key, value] : nb::borrow<nb::dict>(tree)) {
      addAddress(Py_TYPE(key.ptr()));
      addObject(key);
      add(value);
    }
    return;
  }
  words.push_back(PySequence_Fast_GET_SIZE(node));
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(node); ++i)
    add(PySequence_Fast_GET_ITEM(node, i));
}

void Signature::addLeaf(nb::handle leaf) {
  if (isNumber(leaf))
    return addAddress(leaf.type().ptr());
  if (std::optional<DeviceView> view = viewArgumentOnDevice(leaf))
    return addArray(*view);
  addAddress(leaf.type().ptr());
  addObject(leaf);
}

/// A tensor has the same key whether or not Python has adapted it.
void Signature::addArray(const DeviceView &view) {
  const DLTensor &tensor = view.tensor;
  addAddress(view.kind.ptr());
  // Negative, so that it is no object's address.
  words.push_back(~(int64_t(tensor.ndim) << 1 | view.isWriteable));
  words.push_back(std::bit_cast<uint32_t>(tensor.dtype));
  words.push_back(std::bit_cast<int64_t>(tensor.device));
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    words.push_back(tensor.shape[axis]);
    words.push_back(view.getStride(axis));
  }
}

void Signature::addArray(PyArrayObject *array) {
  int64_t traits = PyArray_TYPE(array);
  traits = traits << 8 | PyArray_NDIM(array);
  traits = traits << 1 | PyArray_ISNOTSWAPPED(array);
  traits = traits << 1 | PyArray_ISALIGNED(array);
  traits = traits << 1 | PyArray_ISWRITEABLE(array);
  words.push_back(traits);
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    words.push_back(PyArray_DIM(array, axis));
    words.push_back(PyArray_STRIDE(array, axis));
  }
}

void Signature::addObject(nb::handle object) {
  if (!PyUnicode_CheckExact(object.ptr()))
    return addAddress(object.ptr());
  int64_t kind = PyUnicode_KIND(object.ptr());
  size_t bytes = PyUnicode_GET_LENGTH(object.ptr()) * kind;
  words.push_back(int64_t(bytes) << 8 | kind);
  size_t start = words.size();
  words.resize(start + bytes / sizeof(int64_t) + 1);
  std::memcpy(&words[start], PyUnicode_DATA(object.ptr()), bytes);
}

} // namespace mlir::mgb::python
