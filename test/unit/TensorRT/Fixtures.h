//===- Fixtures.h - The plugins of plugins.mlir -----------------*- C++ -*-===//

#ifndef MGB_TEST_UNIT_TENSORRT_FIXTURES_H
#define MGB_TEST_UNIT_TENSORRT_FIXTURES_H

#include "Layer.h"

#include <gmock/gmock.h>

namespace mgb::tensorrt {

enum PluginIndex { ScaleShift, Rearrange, Center, Surplus, Odd };

constexpr DLDataType kF16 = {kDLFloat, 16, 1}, kF32 = {kDLFloat, 32, 1},
                     kI32 = {kDLInt, 32, 1};

template <typename T>
constexpr DLDataType kTypeOf = {std::is_integral_v<T> ? kDLInt : kDLFloat,
                                sizeof(T) * 8, 1};

/// It refers to `values`.
template <typename T>
Field field(const char *name, const std::vector<T> &values) {
  return {name, kTypeOf<T>, values.data(), int64_t(values.size())};
}

inline Attributes create(PluginIndex plugin,
                         const std::vector<Field> &fields = {}) {
  return {getPlugins()[plugin], fields};
}

template <typename T>
struct Array {
  Array(std::vector<int64_t> extents, std::vector<T> values = {})
      : shape(std::move(extents)), elements(std::move(values)) {
    size_t size = 1;
    for (int64_t extent : shape)
      size *= extent;
    elements.resize(size);
  }

  operator DLTensor() {
    return {.data = elements.data(),
            .ndim = int(shape.size()),
            .dtype = kTypeOf<T>,
            .shape = shape.data()};
  }

  std::vector<int64_t> shape;
  std::vector<T> elements;
};

/// Why `act` fails, or nothing.
template <typename Action>
std::string errorOf(Action act) {
  try {
    act();
    return "";
  } catch (const std::runtime_error &error) {
    return error.what();
  }
}

} // namespace mgb::tensorrt

#endif // MGB_TEST_UNIT_TENSORRT_FIXTURES_H
