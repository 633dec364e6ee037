//===- WorkspaceLayout.cpp - Placing temporaries in one buffer ------------===//
//
// Sizes may be unknown until run time, so the workspace is a row of slots, each
// as large as its largest tenant. Temporaries choose slots from the largest
// down, which keeps a small one from blocking a slot that a large one needs.
//
//===----------------------------------------------------------------------===//

#include "WorkspaceLayout.h"

#include "Mgb/Runtime/Runtime.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

#include <map>

using namespace mlir;
using namespace mlir::mgb;

/// Sizes saturate here: no machine has as much, and two can still be added.
constexpr uint64_t kTooManyBytes = uint64_t{1} << 62;

namespace {

struct Temporary {
  memref::AllocOp alloc;
  size_t position;
  /// The size if every dynamic extent is 1.
  uint64_t staticBytes;
  unsigned firstUse = 0;
  unsigned lastUse = 0;

  /// A guess at the order of sizes: any dynamic extent counts as large.
  std::pair<size_t, uint64_t> getSizeRank() {
    return {alloc.getDynamicSizes().size(), staticBytes};
  }
};

struct Slot {
  bool isFreeFor(const Temporary &temporary) const {
    auto next = tenantsByLastUse.lower_bound(temporary.firstUse);
    return next == tenantsByLastUse.end() ||
           next->second->firstUse > temporary.lastUse;
  }

  std::map<unsigned, Temporary *> tenantsByLastUse;
};

/// Saturating arithmetic on sizes, which folds where they are constants.
class SizeBuilder {
public:
  explicit SizeBuilder(ImplicitLocOpBuilder &builder) : builder(builder) {}

  Value constant(uint64_t bytes) {
    return arith::ConstantIndexOp::create(builder, int64_t(bytes));
  }

  Value getBytes(Temporary &temporary) {
    Value bytes = constant(temporary.staticBytes);
    for (Value extent : temporary.alloc.getDynamicSizes())
      bytes = multiply(bytes, extent);
    return bytes;
  }

  Value max(Value a, Value b) {
    return builder.createOrFold<arith::MaxUIOp>(a, b);
  }

  /// The first aligned offset at least `bytes` after `offset`.
  Value advance(Value offset, Value bytes) {
    Value end = builder.createOrFold<arith::AddIOp>(offset, bytes);
    Value padded = builder.createOrFold<arith::AddIOp>(
        end, constant(MGB_WORKSPACE_ALIGNMENT - 1));
    return saturate(builder.createOrFold<arith::AndIOp>(
        padded, constant(-uint64_t{MGB_WORKSPACE_ALIGNMENT})));
  }

  void assertNotSaturated(Value bytes) {
    Value fits = builder.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::ult, bytes, constant(kTooManyBytes));
    if (!matchPattern(fits, m_One()))
      cf::AssertOp::create(builder, fits,
                           "the temporaries must have fewer than 2^62 bytes");
  }

private:
  Value saturate(Value bytes) {
    return builder.createOrFold<arith::MinUIOp>(bytes, constant(kTooManyBytes));
  }

  Value multiply(Value a, Value b) {
    auto product = arith::MulUIExtendedOp::create(builder, a, b);
    Value fits = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                       product.getHigh(), constant(0));
    return arith::SelectOp::create(builder, fits, saturate(product.getLow()),
                                   constant(kTooManyBytes));
  }

  ImplicitLocOpBuilder &builder;
};

} // namespace

static uint64_t getStaticBytes(MemRefType type) {
  uint64_t bytes = DataLayout().getTypeSize(type.getElementType());
  for (int64_t extent : type.getShape())
    if (ShapedType::isStatic(extent))
      bytes = llvm::SaturatingMultiply<uint64_t>(bytes, extent);
  return std::min(bytes, kTooManyBytes);
}

static SmallVector<Slot> assignSlots(MutableArrayRef<Temporary> temporaries) {
  llvm::sort(temporaries, [](Temporary a, Temporary b) {
    return std::pair(a.getSizeRank(), b.position) >
           std::pair(b.getSizeRank(), a.position);
  });
  // Among more slots than this, a search goes on from where the last one ended,
  // and gives up early.
  constexpr size_t kMaxTries = 256;
  SmallVector<Slot> slots;
  size_t last = 0;
  for (Temporary &temporary : temporaries) {
    size_t count = slots.size();
    size_t first = count > kMaxTries ? last : 0;
    last = count;
    for (size_t i = 0; i < std::min(count, kMaxTries) && last == count; ++i) {
      if (slots[(first + i) % count].isFreeFor(temporary))
        last = (first + i) % count;
    }
    if (last == count)
      slots.emplace_back();
    slots[last].tenantsByLastUse[temporary.lastUse] = &temporary;
  }
  return slots;
}

WorkspaceLayout mlir::mgb::layOutWorkspace(ImplicitLocOpBuilder &builder,
                                           ArrayRef<memref::AllocOp> allocs,
                                           const BufferAccesses &accesses) {
  SmallVector<Temporary> temporaries;
  for (memref::AllocOp alloc : allocs) {
    Temporary temporary{alloc, temporaries.size(),
                        getStaticBytes(alloc.getType())};
    if (SmallVector<BufferAccess> uses = accesses.get(alloc); !uses.empty()) {
      temporary.firstUse = uses.front().time;
      temporary.lastUse = uses.back().time;
    }
    temporaries.push_back(temporary);
  }

  SizeBuilder sizes(builder);
  WorkspaceLayout layout{SmallVector<Value>(allocs.size()), sizes.constant(0)};
  for (const Slot &slot : assignSlots(temporaries)) {
    Value bytes = sizes.constant(0);
    for (Temporary *tenant : llvm::make_second_range(slot.tenantsByLastUse)) {
      layout.offsets[tenant->position] = layout.totalBytes;
      bytes = sizes.max(sizes.getBytes(*tenant), bytes);
    }
    layout.totalBytes = sizes.advance(layout.totalBytes, bytes);
  }
  sizes.assertNotSaturated(layout.totalBytes);
  return layout;
}
