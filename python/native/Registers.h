//===- Registers.h - The objects of one call --------------------*- C++ -*-===//

#ifndef MGB_PYTHON_REGISTERS_H
#define MGB_PYTHON_REGISTERS_H

#include "InlineVector.h"
#include "NumPy.h"

#include <stdexcept>

namespace mlir::mgb::python {

/// Owns the leaves of a call's arguments, then the plan's steps, then its
/// results.
class Registers {
public:
  Registers() = default;
  explicit Registers(const nb::list &leaves) {
    for (nb::handle leaf : leaves)
      push(nb::borrow(leaf));
  }
  ~Registers() { truncate(0); }

  size_t size() const { return objects.size(); }

  nb::handle operator[](size_t index) const {
    if (index >= size())
      throw std::out_of_range("no such register");
    return objects[index];
  }

  nb::handle push(nb::object object) {
    PyObject **slot = objects.extend(1);
    return *slot = object.release().ptr();
  }

  void replace(size_t index, nb::object object) {
    Py_SETREF(objects[index], object.release().ptr());
  }

  void truncate(size_t count) {
    while (size() > count)
      Py_DECREF(objects.pop());
  }

private:
  InlineVector<PyObject *, 32> objects;
};

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_REGISTERS_H
