//===- Guards.h - Checks that captured state is unchanged -------*- C++ -*-===//

#ifndef MGB_PYTHON_GUARDS_H
#define MGB_PYTHON_GUARDS_H

#include "References.h"

#include <optional>
#include <variant>

namespace mlir::mgb::python {

/// Whether the two are one object, or immutable values that nothing but `is`
/// tells apart. Either may be null.
bool isSame(nb::handle first, nb::handle second);

/// Each `watch` method notes some state as it is now.
class Guards {
public:
  /// Whether all of it is still so.
  bool hold() const;

  /// One entry of a dict, or its absence.
  void watchItem(const nb::dict &dict, nb::handle key);
  /// A dict's keys in order, and the values of those in `keys`, or of all.
  void watchDict(const nb::dict &dict, std::optional<nb::set> keys);
  /// What iterating over a container gives.
  void watchElements(nb::handle container);
  /// What a descriptor that is written in C gives for `owner`.
  void watchSlot(nb::handle descriptor, nb::handle owner);
  /// A function's code and the identity of its defaults.
  void watchFunction(nb::handle function);
  /// The attributes of a class and its bases.
  void watchClass(nb::handle type);
  /// An array's type and layout, and perhaps its elements.
  void watchArray(nb::handle array, bool withElements);

  int traverse(visitproc visit, void *arg) const {
    return references.traverse(visit, arg);
  }

private:
  struct Item {
    nb::handle dict, key, value;
    bool holds() const;
  };
  struct Dict {
    nb::handle dict;
    /// A null value is not watched.
    std::vector<std::pair<nb::handle, nb::handle>> entries;
    bool holds() const;
  };
  struct Elements {
    nb::handle container;
    std::vector<nb::handle> elements;
    bool holds() const;
  };
  struct Slot {
    nb::handle descriptor, owner, value;
    bool holds() const;
  };
  struct Function {
    nb::handle function, code, defaults, keywordDefaults;
    bool holds() const;
  };
  struct Class {
    nb::handle type;
    unsigned version;
    bool holds() const;
  };
  struct Array {
    nb::handle array, dtype;
    std::vector<npy_intp> shape, strides;
    std::optional<std::vector<char>> bytes;
    bool holds() const;
  };

  std::vector<std::variant<Item, Dict, Elements, Slot, Function, Class, Array>>
      guards;
  References references;
};

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_GUARDS_H
