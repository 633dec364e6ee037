//===- Signature.cpp - What tells calls apart -----------------------------===//

#include "Signature.h"

#include "Tree.h"

#include <bit>
#include <cstring>

namespace mlir::mgb::python {

// Each part of a key opens with the address of its object's type, and states
// its own length.

Signature::Signature(PyObject *const *arguments, size_t numPositional,
                     PyObject *keywordNames) {
  addItems({arguments, numPositional});
  if (!keywordNames)
    return;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(keywordNames); ++i)
    addEntry(PyTuple_GET_ITEM(keywordNames, i), arguments[numPositional + i]);
}

Signature::Signature(const nb::tuple &positional, const nb::dict &keywords) {
  addItems({PySequence_Fast_ITEMS(positional.ptr()), positional.size()});
  for (auto [key, value] : keywords)
    addEntry(key, value);
}

void Signature::addItems(std::span<PyObject *const> items) {
  words.push(std::ssize(items));
  for (PyObject *item : items)
    add(item);
}

void Signature::addEntry(nb::handle key, nb::handle value) {
  addAddress(Py_TYPE(key.ptr()));
  addObject(key);
  add(value);
}

inline void Signature::add(nb::handle tree) {
  if (!PyArray_CheckExact(tree.ptr()))
    return addOther(tree);
  addArray(asArray(tree));
  registers.push(nb::borrow(tree));
}

void Signature::addOther(nb::handle tree) {
  PyObject *node = tree.ptr();
  TreeKind kind = classify(tree);
  if (kind == TreeKind::Leaf) {
    addLeaf(tree);
    registers.push(nb::borrow(tree));
    return;
  }
  addAddress(Py_TYPE(node));
  Descent descent;
  if (kind == TreeKind::Dict) {
    words.push(PyDict_GET_SIZE(node));
    for (auto [key, value] : nb::borrow<nb::dict>(tree))
      addEntry(key, value);
    return;
  }
  words.push(PySequence_Fast_GET_SIZE(node));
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
  words.push(~(int64_t(tensor.ndim) << 1 | view.isWriteable));
  words.push(std::bit_cast<uint32_t>(tensor.dtype));
  words.push(std::bit_cast<int64_t>(tensor.device));
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    words.push(tensor.shape[axis]);
    words.push(view.getStride(axis));
  }
}

inline void Signature::addArray(PyArrayObject *array) {
  constexpr int kFlags = NPY_ARRAY_ALIGNED | NPY_ARRAY_WRITEABLE;
  int rank = PyArray_NDIM(array);
  int64_t traits = PyArray_TYPE(array);
  traits = traits << 8 | rank;
  traits = traits << 1 | PyArray_ISNOTSWAPPED(array);
  traits = traits << 16 | (PyArray_FLAGS(array) & kFlags);
  int64_t *word = words.extend(2 + 2 * size_t(rank));
  *word++ = intptr_t(&PyArray_Type);
  *word++ = traits;
  for (int axis = 0; axis < rank; ++axis) {
    *word++ = PyArray_DIM(array, axis);
    *word++ = PyArray_STRIDE(array, axis);
  }
}

void Signature::addObject(nb::handle object) {
  if (!PyUnicode_CheckExact(object.ptr()))
    return addAddress(object.ptr());
  int64_t kind = PyUnicode_KIND(object.ptr());
  size_t bytes = PyUnicode_GET_LENGTH(object.ptr()) * kind;
  words.push(int64_t(bytes) << 8 | kind);
  size_t count = bytes / sizeof(int64_t) + 1;
  int64_t *text = words.extend(count);
  text[count - 1] = 0;
  std::memcpy(text, PyUnicode_DATA(object.ptr()), bytes);
}

} // namespace mlir::mgb::python
