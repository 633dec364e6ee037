//===- Pool.cpp - Memory for large results and workspaces -----------------===//

#include "Pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <vector>

namespace mlir::mgb::python {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kMaxPooledBytes = size_t{512} << 20;
constexpr size_t kMaxPooledBlocks = 64;

namespace {
struct Idle {
  void *data;
  size_t capacity;
};
} // namespace

/// The oldest first. Never destroyed, as arrays may die after static objects.
static std::vector<Idle> &getIdle() {
  static auto *idle = new std::vector<Idle>;
  return *idle;
}
static size_t idleBytes = 0;

static size_t alignTo(size_t value, size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

/// Rounds up by at most an eighth, or to whole huge pages, so that similar
/// sizes share blocks.
static size_t getCapacity(size_t bytes) {
  size_t step = std::max(std::bit_floor(bytes) / 8, kCacheLine);
  size_t capacity = alignTo(bytes, step);
  return capacity < kHugePage ? capacity : alignTo(capacity, kHugePage);
}

static void *allocate(size_t capacity) {
  if (capacity < kHugePage)
    return std::aligned_alloc(kCacheLine, capacity);
  void *mapped = mmap(nullptr, capacity + kHugePage, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  size_t skipped = alignTo(uintptr_t(mapped), kHugePage) - uintptr_t(mapped);
  char *data = static_cast<char *>(mapped) + skipped;
  if (skipped > 0)
    munmap(mapped, skipped);
  munmap(data + capacity, kHugePage - skipped);
  madvise(data, capacity, MADV_HUGEPAGE);
  return data;
}

static void release(Idle block) {
  if (block.capacity < kHugePage)
    std::free(block.data);
  else
    munmap(block.data, block.capacity);
}

static void releaseOldest() {
  std::vector<Idle> &idle = getIdle();
  idleBytes -= idle.front().capacity;
  release(idle.front());
  idle.erase(idle.begin());
}

Block::Block(size_t bytes) : capacity(getCapacity(bytes)) {
  if (bytes == 0)
    return;
  std::vector<Idle> &idle = getIdle();
  // The newest is the likeliest to be in a cache still.
  auto match = std::find_if(idle.rbegin(), idle.rend(), [&](Idle block) {
    return block.capacity == capacity;
  });
  if (match != idle.rend()) {
    data = match->data;
    idleBytes -= capacity;
    idle.erase(std::next(match).base());
    return;
  }
  data = allocate(capacity);
  if (!data) {
    emptyPool();
    data = allocate(capacity);
  }
  if (!data)
    throw std::bad_alloc();
}

Block::~Block() {
  if (!data)
    return;
  if (capacity > kMaxPooledBytes) {
    release({data, capacity});
    return;
  }
  getIdle().push_back({data, capacity});
  idleBytes += capacity;
  while (idleBytes > kMaxPooledBytes || getIdle().size() > kMaxPooledBlocks)
    releaseOldest();
}

size_t getPooledBytes() { return idleBytes; }

void emptyPool() {
  while (!getIdle().empty())
    releaseOldest();
}

} // namespace mlir::mgb::python
