//===- Signature.h - What tells calls apart ---------------------*- C++ -*-===//

#ifndef MGB_PYTHON_SIGNATURE_H
#define MGB_PYTHON_SIGNATURE_H

#include "Plan.h"

#include <array>
#include <string_view>

namespace mlir::mgb::python {

/// A call's arguments, as leaves and a key. The key has their nesting, each
/// array's type and layout, each number's type, each string's text, and the
/// address of anything else, which a plan for that key must keep alive.
class Signature {
public:
  /// `keywords` may be null.
  Signature(nb::handle positional, nb::handle keywords);

  std::string_view getKey() const {
    return {reinterpret_cast<const char *>(words.data()),
            words.size() * sizeof(int64_t)};
  }

  Registers &getRegisters() { return registers; }

private:
  void add(nb::handle tree);
  void addLeaf(nb::handle leaf);
  void addArray(PyArrayObject *array);
  void addArray(const DeviceView &view);
  void addObject(nb::handle object);
  void addAddress(const void *address) { words.push_back(intptr_t(address)); }

  /// An ordinary call allocates nothing.
  std::array<std::byte, 4096> buffer;
  std::pmr::monotonic_buffer_resource memory{buffer.data(), buffer.size()};
  std::pmr::vector<int64_t> words{&memory};
  Registers registers{&memory};
};

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_SIGNATURE_H
