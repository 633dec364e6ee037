//===- Tree.h - Nested tuples, lists and dicts ------------------*- C++ -*-===//

#ifndef MGB_PYTHON_TREE_H
#define MGB_PYTHON_TREE_H

#include "NumPy.h"

namespace mlir::mgb::python {

enum class TreeKind { Leaf, Tuple, NamedTuple, List, Dict };

/// Whether `tuple` has named fields, which are all that it holds.
bool isNamedTuple(nb::handle tuple);

inline TreeKind classify(nb::handle node) {
  if (PyTuple_CheckExact(node.ptr()))
    return TreeKind::Tuple;
  if (PyList_CheckExact(node.ptr()))
    return TreeKind::List;
  if (PyDict_CheckExact(node.ptr()))
    return TreeKind::Dict;
  return PyTuple_Check(node.ptr()) && isNamedTuple(node) ? TreeKind::NamedTuple
                                                         : TreeKind::Leaf;
}

/// Throws a `RecursionError` where a container holds itself.
class Descent {
public:
  Descent() {
    if (Py_EnterRecursiveCall(" in nested arguments or results"))
      nb::raise_python_error();
  }
  Descent(const Descent &) = delete;
  Descent &operator=(const Descent &) = delete;
  ~Descent() { Py_LeaveRecursiveCall(); }
};

/// A copy of `tree` with `replace(leaf)` for each leaf, called in order.
template <typename Replace>
nb::object mapLeaves(nb::handle tree, const Replace &replace) {
  TreeKind kind = classify(tree);
  if (kind == TreeKind::Leaf)
    return replace(tree);
  Descent descent;
  if (kind == TreeKind::Dict) {
    nb::dict mapped;
    for (auto [key, value] : nb::borrow<nb::dict>(tree))
      mapped[key] = mapLeaves(value, replace);
    return std::move(mapped);
  }
  if (kind == TreeKind::List) {
    nb::list mapped;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(tree.ptr()); ++i)
      mapped.append(mapLeaves(PyList_GET_ITEM(tree.ptr(), i), replace));
    return std::move(mapped);
  }
  nb::object mapped = check(PyTuple_New(PyTuple_GET_SIZE(tree.ptr())));
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tree.ptr()); ++i) {
    nb::object item = mapLeaves(PyTuple_GET_ITEM(tree.ptr(), i), replace);
    PyTuple_SET_ITEM(mapped.ptr(), i, item.release().ptr());
  }
  if (kind == TreeKind::NamedTuple)
    return tree.attr("_make")(mapped);
  return mapped;
}

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_TREE_H
