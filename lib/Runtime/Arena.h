//===- Arena.h - Memory that lives for one call -----------------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_ARENA_H
#define MGB_LIB_RUNTIME_ARENA_H

#include "Mgb/Runtime/Runtime.h"

#include <cstdlib>
#include <new>

namespace mlir::mgb::runtime {

/// Hands out memory from a buffer of its own, then from the context's
/// allocator, and frees all of it at once.
class Arena {
public:
  explicit Arena(const MgbContext *context)
      : context(context && context->allocate ? context : &kDefaultContext) {}
  Arena(const Arena &) = delete;
  Arena &operator=(const Arena &) = delete;

  ~Arena() {
    while (Block *block = lastBlock) {
      lastBlock = block->previous;
      context->deallocate(context->user, block);
    }
  }

  /// Returns uninitialised memory with the workspace's alignment, or null.
  template <typename T>
  T *allocate(size_t count) {
    size_t bytes = (count * sizeof(T) + kAlignment - 1) & -kAlignment;
    if (bytes <= sizeof buffer - used) {
      used += bytes;
      return reinterpret_cast<T *>(buffer + used - bytes);
    }
    void *memory =
        context->allocate(context->user, sizeof(Block) + bytes, kAlignment);
    if (!memory)
      return nullptr;
    lastBlock = new (memory) Block{lastBlock};
    return reinterpret_cast<T *>(lastBlock + 1);
  }

private:
  static constexpr size_t kAlignment = MGB_WORKSPACE_ALIGNMENT;

  struct alignas(kAlignment) Block {
    Block *previous;
  };

  static constexpr MgbContext kDefaultContext = {
      .stream = nullptr,
      .user = nullptr,
      .allocate =
          [](void *, size_t bytes, size_t alignment) {
            return std::aligned_alloc(alignment, bytes);
          },
      .deallocate = [](void *, void *memory) { std::free(memory); },
      .parallelFor = nullptr,
  };

  const MgbContext *context;
  Block *lastBlock = nullptr;
  size_t used = 0;
  /// Holds the views of about fifty parameters.
  alignas(kAlignment) char buffer[16384];
};

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_ARENA_H
