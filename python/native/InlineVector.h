//===- InlineVector.h - A vector that starts on the stack -------*- C++ -*-===//

#ifndef MGB_PYTHON_INLINEVECTOR_H
#define MGB_PYTHON_INLINEVECTOR_H

#include <algorithm>
#include <memory>
#include <type_traits>

namespace mlir::mgb::python {

/// Holds up to `N` plain values without allocating. This module has no LLVM,
/// and so no `SmallVector`.
template <typename T, size_t N>
class InlineVector {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  InlineVector() = default;
  InlineVector(const InlineVector &) = delete;
  InlineVector &operator=(const InlineVector &) = delete;

  T *data() const { return first; }
  size_t size() const { return last - first; }
  T &operator[](size_t index) const { return first[index]; }

  /// Adds `count` values that are not initialised, and returns the first.
  T *extend(size_t count) {
    if (count > size_t(limit - last)) [[unlikely]]
      grow(count);
    last += count;
    return last - count;
  }

  void push(T value) { *extend(1) = value; }
  T pop() { return *--last; }

private:
  [[gnu::noinline]] void grow(size_t count) {
    size_t capacity = 2 * (size() + count);
    auto larger = std::make_unique_for_overwrite<T[]>(capacity);
    last = std::copy(first, last, larger.get());
    heap = std::move(larger);
    first = heap.get();
    limit = first + capacity;
  }

  T storage[N];
  T *first = storage;
  T *last = storage;
  T *limit = storage + N;
  std::unique_ptr<T[]> heap;
};

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_INLINEVECTOR_H
