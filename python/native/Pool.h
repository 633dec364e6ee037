//===- Pool.h - Memory for large results and workspaces ---------*- C++ -*-===//
//
// A fresh page costs more to touch than a kernel spends on it, so blocks are
// kept for the next call, up to a bound. The GIL guards the pool.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_PYTHON_POOL_H
#define MGB_PYTHON_POOL_H

#include <cstddef>

namespace mlir::mgb::python {

/// Smaller results come from NumPy's allocator, which is quicker for them.
inline constexpr size_t kMinPooledBytes = size_t{32} << 10;

/// Memory that returns to the pool. It is aligned to a cache line, and lies in
/// huge pages if it can fill one.
class Block {
public:
  /// Throws `std::bad_alloc`. A block of no bytes has null data.
  explicit Block(size_t bytes);
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;
  ~Block();

  void *getData() const { return data; }

private:
  void *data = nullptr;
  size_t capacity;
};

/// The size of the blocks that wait to be used again.
size_t getPooledBytes();

void emptyPool();

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_POOL_H
