//===- Pool.h - Memory for results and workspaces ---------------*- C++ -*-===//
//
// A fresh page costs more to touch than a kernel spends on it, and `malloc` as
// much as a small kernel, so blocks are kept for the next call, up to a bound.
// They are aligned to a cache line, and lie in huge pages if they can fill one.
// The GIL guards the pool.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_PYTHON_POOL_H
#define MGB_PYTHON_POOL_H

#include "NumPy.h"

namespace mlir::mgb::python {

/// Smaller results come from NumPy, which keeps blocks of those sizes itself.
inline constexpr size_t kMinPooledBytes = 1024;

/// Memory that returns to the pool.
class Block {
public:
  /// Throws `std::bad_alloc`. A block of no bytes has null data.
  explicit Block(size_t bytes) : data(bytes ? take(bytes) : nullptr) {}
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;
  ~Block() {
    if (data)
      giveBack(data);
  }

  void *getData() const { return data; }
  void *release() { return std::exchange(data, nullptr); }

  static void giveBack(void *data);

private:
  static void *take(size_t bytes);

  void *data;
};

/// A new array that owns a block of `bytes`, and so acts as any other does.
/// `order` is as the flags of `makeArray`.
nb::object makePooledArray(nb::handle dtype, std::span<const npy_intp> shape,
                           int order, size_t bytes);

/// The size of the large blocks that wait to be used again.
size_t getPooledBytes();

void emptyPool();

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_POOL_H
