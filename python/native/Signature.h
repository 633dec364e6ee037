//===- Signature.h - What tells calls apart ---------------------*- C++ -*-===//

#ifndef MGB_PYTHON_SIGNATURE_H
#define MGB_PYTHON_SIGNATURE_H

#include "DeviceArrays.h"
#include "Registers.h"

#include <string_view>

namespace mlir::mgb::python {

/// A call's arguments, as leaves and a key. The key has their nesting, each
/// array's type and layout, each number's type, each string's text, and the
/// address of anything else, which a plan for that key must keep alive.
class Signature {
public:
  /// Takes the arguments of a vectorcall.
  Signature(PyObject *const *arguments, size_t numPositional,
            PyObject *keywordNames);
  Signature(const nb::tuple &positional, const nb::dict &keywords);

  std::string_view getKey() const {
    return {reinterpret_cast<const char *>(words.data()),
            words.size() * sizeof(int64_t)};
  }

  Registers &getRegisters() { return registers; }

private:
  void add(nb::handle tree);
  void addOther(nb::handle tree);
  void addItems(std::span<PyObject *const> items);
  void addEntry(nb::handle key, nb::handle value);
  void addLeaf(nb::handle leaf);
  void addArray(PyArrayObject *array);
  void addArray(const DeviceView &view);
  void addObject(nb::handle object);
  void addAddress(const void *address) { words.push(intptr_t(address)); }

  InlineVector<int64_t, 128> words;
  Registers registers;
};

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_SIGNATURE_H
