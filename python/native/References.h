//===- References.h - Python objects that C++ holds -------------*- C++ -*-===//

#ifndef MGB_PYTHON_REFERENCES_H
#define MGB_PYTHON_REFERENCES_H

#include "NumPy.h"

#include <vector>

namespace mlir::mgb::python {

/// Owns objects in one place, where the cycle collector can see them all.
class References {
public:
  nb::handle keep(nb::handle object) {
    if (object)
      objects.push_back(nb::borrow(object));
    return object;
  }

  int traverse(visitproc visit, void *arg) const {
    for (const nb::object &object : objects)
      Py_VISIT(object.ptr());
    return 0;
  }

private:
  std::vector<nb::object> objects;
};

/// The `tp_traverse` slot of a class that has a `traverse` method.
template <typename T>
PyType_Slot getTraverseSlot() {
  traverseproc traverse = [](PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    return nb::inst_ready(self) ? nb::inst_ptr<T>(self)->traverse(visit, arg)
                                : 0;
  };
  return {Py_tp_traverse, reinterpret_cast<void *>(traverse)};
}

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_REFERENCES_H
