//===- Tree.cpp - Nested tuples, lists and dicts --------------------------===//

#include "Tree.h"

#include "Module.h"

namespace mlir::mgb::python {

bool isNamedTuple(nb::handle tuple) {
  return Py_TYPE(tuple.ptr())->tp_dictoffset == 0 &&
         nb::hasattr(tuple.type(), "_make");
}

/// Appends the dict keys and named tuple types that `tree` is made with.
static void collectLabels(nb::handle tree, nb::list &labels) {
  TreeKind kind = classify(tree);
  if (kind == TreeKind::Leaf)
    return;
  Descent descent;
  if (kind == TreeKind::NamedTuple)
    labels.append(tree.type());
  for (nb::handle item : tree) {
    if (kind == TreeKind::Dict)
      labels.append(item);
    collectLabels(kind == TreeKind::Dict ? tree[item] : item, labels);
  }
}

void bindTree(nb::module_ &module) {
  module.def(
      "map_leaves",
      [](nb::handle replace, nb::handle tree) {
        return mapLeaves(tree, replace);
      },
      nb::arg(), nb::arg().none());
  module.def(
      "labels",
      [](nb::handle tree) {
        nb::list labels;
        collectLabels(tree, labels);
        return labels;
      },
      nb::arg().none());
}

} // namespace mlir::mgb::python
