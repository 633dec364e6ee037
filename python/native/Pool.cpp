//===- Pool.cpp - Memory for results and workspaces -----------------------===//

#include "Pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

namespace mlir::mgb::python {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kMinLargeBytes = size_t{32} << 10;
constexpr size_t kMaxShelvedBytes = size_t{512} << 20;
constexpr size_t kMaxSmallBlocks = 64;
/// A training step frees several for each layer, and then wants them all again.
constexpr size_t kMaxLargeBlocks = 1024;

static size_t alignTo(size_t value, size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

/// Rounds up by at most an eighth, or to whole huge pages, so that similar
/// sizes share blocks.
static size_t roundUp(size_t bytes) {
  size_t step = std::max(std::bit_floor(bytes) / 8, kCacheLine);
  size_t capacity = alignTo(bytes, step);
  return capacity < kHugePage ? capacity : alignTo(capacity, kHugePage);
}

/// A block's size lies just before it, as NumPy does not say what it was.
static size_t &getCapacity(void *data) {
  return static_cast<size_t *>(data)[-1];
}

/// One ordinary page, and then huge ones.
static void *mapHugePages(size_t capacity) {
  void *mapped = mmap(nullptr, capacity + kHugePage, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  size_t offset = kHugePage - uintptr_t(mapped) % kHugePage;
  char *data = static_cast<char *>(mapped) + offset;
  if (size_t skipped = offset - getpagesize())
    munmap(mapped, skipped);
  if (size_t spare = kHugePage - offset)
    munmap(data + capacity, spare);
  madvise(data, capacity, MADV_HUGEPAGE);
  return data;
}

static void *allocate(size_t capacity) {
  void *data = nullptr;
  if (capacity >= kHugePage)
    data = mapHugePages(capacity);
  else if (void *start = std::aligned_alloc(kCacheLine, kCacheLine + capacity))
    data = static_cast<char *>(start) + kCacheLine;
  if (data)
    getCapacity(data) = capacity;
  return data;
}

static void deallocate(void *data) {
  size_t capacity = getCapacity(data);
  char *bytes = static_cast<char *>(data);
  if (capacity >= kHugePage)
    munmap(bytes - getpagesize(), getpagesize() + capacity);
  else
    std::free(bytes - kCacheLine);
}

namespace {

/// Idle blocks. It has no destructor, as arrays may die after static objects.
class Shelf {
public:
  explicit constexpr Shelf(size_t maxBlocks) noexcept : maxBlocks(maxBlocks) {}

  size_t getBytes() const { return bytes; }

  /// Null if there is none. The newest is the likeliest to be in a cache still.
  void *take(size_t capacity) {
    for (size_t i = size; i-- > 0;)
      if (blocks[i].capacity == capacity)
        return remove(i);
    return nullptr;
  }

  void put(void *data) {
    size_t capacity = getCapacity(data);
    if (capacity > kMaxShelvedBytes)
      return deallocate(data);
    while (size == maxBlocks || bytes + capacity > kMaxShelvedBytes)
      deallocate(remove(0));
    blocks[size++] = {data, capacity};
    bytes += capacity;
  }

  void clear() {
    while (size > 0)
      deallocate(remove(size - 1));
  }

private:
  /// With a copy of the capacity, a search need not touch each block's page.
  struct Entry {
    void *data;
    size_t capacity;
  };

  void *remove(size_t index) {
    auto [data, capacity] = blocks[index];
    std::copy(blocks.begin() + index + 1, blocks.begin() + size,
              blocks.begin() + index);
    --size;
    bytes -= capacity;
    return data;
  }

  size_t maxBlocks;
  /// The oldest first.
  std::array<Entry, kMaxLargeBlocks> blocks = {};
  size_t size = 0;
  size_t bytes = 0;
};

} // namespace

// Apart, so that many small blocks cannot push out the large ones.
static Shelf smallBlocks(kMaxSmallBlocks);
static Shelf largeBlocks(kMaxLargeBlocks);

static Shelf &getShelf(size_t capacity) {
  return capacity < kMinLargeBytes ? smallBlocks : largeBlocks;
}

/// Null if memory has run out.
static void *takeBlock(size_t bytes) {
  if (bytes > PTRDIFF_MAX)
    return nullptr;
  size_t capacity = roundUp(bytes);
  if (void *data = getShelf(capacity).take(capacity))
    return data;
  if (void *data = allocate(capacity))
    return data;
  emptyPool();
  return allocate(capacity);
}

void *Block::take(size_t bytes) {
  if (void *data = takeBlock(bytes))
    return data;
  throw std::bad_alloc();
}

void Block::giveBack(void *data) { getShelf(getCapacity(data)).put(data); }

size_t getPooledBytes() { return largeBlocks.getBytes(); }

void emptyPool() {
  smallBlocks.clear();
  largeBlocks.clear();
}

/// Through this, NumPy frees an array's block, or changes it for another.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is constant.
static constinit PyDataMem_Handler handler = {
    .name = "mgb",
    .version = 1,
    .allocator = {
        .ctx = nullptr,
        .malloc = [](void *, size_t bytes) { return takeBlock(bytes); },
        .calloc = [](void *, size_t count, size_t size) -> void * {
          void *data = takeBlock(count * size);
          return data ? std::memset(data, 0, count * size) : nullptr;
        },
        .realloc = [](void *, void *old, size_t bytes) -> void * {
          void *data = takeBlock(bytes);
          if (data && old) {
            std::memcpy(data, old, std::min(bytes, getCapacity(old)));
            Block::giveBack(old);
          }
          return data;
        },
        .free =
            [](void *, void *data, size_t) {
              if (data)
                Block::giveBack(data);
            }}};

nb::object makePooledArray(nb::handle dtype, std::span<const npy_intp> shape,
                           int order, size_t bytes) {
  static nb::handle capsule =
      check(PyCapsule_New(&handler, "mem_handler", nullptr)).release();
  Block block(bytes);
  nb::object array = makeArray(dtype, shape, nullptr,
                               order | NPY_ARRAY_WRITEABLE, block.getData());
  // `PyDataMem_SetHandler` would do the same, at several times the cost.
  reinterpret_cast<PyArrayObject_fields *>(array.ptr())->mem_handler =
      capsule.inc_ref().ptr();
  PyArray_ENABLEFLAGS(asArray(array), NPY_ARRAY_OWNDATA);
  block.release();
  return array;
}

} // namespace mlir::mgb::python
