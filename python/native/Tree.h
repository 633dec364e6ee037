//===- Tree.h - Nested tuples, lists and dicts ------------------*- C++ -*-===//

#ifndef MGB_PYTHON_TREE_H
#define MGB_PYTHON_TREE_H

#include "NumPy.h"

namespace mlir::mgb::python {

enum class TreeKind { Leaf, Tuple, NamedTuple, List, Dict };

TreeKind classify(nb::handle node);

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
  nb::list mapped;
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(tree.ptr()); ++i)
    mapped.append(mapLeaves(PySequence_Fast_GET_ITEM(tree.ptr(), i), replace));
  if (kind == TreeKind::NamedTuple)
    return tree.attr("_make")(mapped);
  return kind == TreeKind::List ? nb::object(mapped) : nb::tuple(mapped);
}

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_TREE_H
