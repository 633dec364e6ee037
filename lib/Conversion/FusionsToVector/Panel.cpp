//===- Panel.cpp - A transposed tile of an array --------------------------===//

#include "Panel.h"

#include "../IndexBuilder.h"
#include "Mgb/Analysis/KernelGraph.h"
#include "VectorAccess.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::mgb;

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

namespace {

class PanelCopier : Panel {
public:
  PanelCopier(const Panel &panel, ImplicitLocOpBuilder &builder,
              Direction direction)
      : Panel(panel), builder(builder), index(builder),
        isLoad(direction == Direction::FromArray) {}

  void emit();

private:
  void emitLoop(Value begin, Value end, int64_t step,
                function_ref<void(Value)> body);
  void copyElement(Value i, Value j);
  void copyInterleaved(Value i, int64_t channels);
  void copyRows(Value i, int64_t count);
  void copySquares(Value i, Value j, int64_t count, int64_t side,
                   Value mask = {});
  void transposeSquares(MutableArrayRef<Value> vectors);
  Value join(ArrayRef<Value> vectors);

  Value getArrayAddress(Value i, Value j) {
    return index.add(origin, index.add(index.mul(i, stride), j));
  }
  Value getPanelAddress(Value i, Value j) {
    return index.add(index.mul(j, index.constant(pitch)), i);
  }
  Value offset(Value base, int64_t distance) {
    return index.add(base, index.constant(distance));
  }
  VectorAccess locateInPanel(Value i, Value j, int64_t count) {
    return {panel, static_cast<unsigned>(count), 1, getPanelAddress(i, j)};
  }

  ImplicitLocOpBuilder &builder;
  IndexBuilder index;
  bool isLoad;
};

} // namespace

void PanelCopier::emitLoop(Value begin, Value end, int64_t step,
                           function_ref<void(Value)> body) {
  std::optional<int64_t> trips = getConstantIntValue(index.sub(end, begin));
  if (trips && *trips <= step) {
    if (*trips > 0)
      body(begin);
    return;
  }
  auto loop = scf::ForOp::create(builder, begin, end, index.constant(step));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

Value PanelCopier::join(ArrayRef<Value> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  size_t half = (vectors.size() + 1) / 2;
  Value low = join(vectors.take_front(half));
  Value high = join(vectors.drop_front(half));
  int64_t size = countLanes(low);
  int64_t rest = countLanes(high);
  // LLVM shuffles only vectors of one length.
  high = shuffle(builder, high, high, size,
                 [&](int64_t lane) { return lane < rest ? lane : -1; });
  return shuffle(builder, low, high, size + rest,
                 [](int64_t lane) { return lane; });
}

void PanelCopier::copyElement(Value i, Value j) {
  std::pair source(array, getArrayAddress(i, j));
  std::pair destination(panel, getPanelAddress(i, j));
  if (!isLoad)
    std::swap(source, destination);
  memref::StoreOp::create(
      builder, memref::LoadOp::create(builder, source.first, source.second),
      destination.first, destination.second);
}

/// One dense access and strided shuffles, which LLVM knows as an interleave.
void PanelCopier::copyInterleaved(Value i, int64_t channels) {
  int64_t count = lanes;
  VectorAccess dense{array, static_cast<unsigned>(count * channels), 1,
                     getArrayAddress(i, index.constant(0))};
  auto planes = llvm::map_to_vector(llvm::seq(channels), [&](int64_t j) {
    return locateInPanel(i, index.constant(j), count);
  });
  if (isLoad) {
    Value whole = dense.load(builder);
    for (auto [j, plane] : llvm::enumerate(planes))
      plane.store(builder,
                  shuffle(builder, whole, whole, count,
                          [&](int64_t lane) { return lane * channels + j; }));
    return;
  }
  if (wantsStreams)
    dense.streams = emitStreamTest(builder, wantsStreams, array, dense.address);
  Value whole = join(llvm::map_to_vector(
      planes, [&](const VectorAccess &plane) { return plane.load(builder); }));
  dense.store(builder,
              shuffle(builder, whole, whole, dense.lanes, [&](int64_t lane) {
                return lane % channels * count + lane / channels;
              }));
}

/// Transposes each square that `vectors` hold side by side, by swapping ever
/// smaller blocks across its diagonal.
void PanelCopier::transposeSquares(MutableArrayRef<Value> vectors) {
  int64_t count = countLanes(vectors.front());
  for (size_t bit = vectors.size() / 2; bit > 0; bit /= 2) {
    for (size_t row : llvm::seq(vectors.size())) {
      if ((row & bit) != 0)
        continue;
      Value upper = vectors[row];
      Value lower = vectors[row + bit];
      vectors[row] = shuffle(builder, upper, lower, count, [&](int64_t lane) {
        return (lane & bit) != 0 ? count + lane - bit : lane;
      });
      vectors[row + bit] =
          shuffle(builder, upper, lower, count, [&](int64_t lane) {
            return (lane & bit) != 0 ? count + lane : lane + bit;
          });
    }
  }
}

/// Copies `side` elements, or those in `mask`, of `count` rows of the array.
void PanelCopier::copySquares(Value i, Value j, int64_t count, int64_t side,
                              Value mask) {
  Value address = getArrayAddress(i, j);
  SmallVector<VectorAccess> rows;
  for (int64_t row = 0; row < count;
       ++row, address = index.add(address, stride))
    rows.push_back({array, static_cast<unsigned>(side), 1, address, mask});

  // The panel has room for whole squares.
  SmallVector<Value> vectors(side);
  int64_t used = std::min(side, maxWidth);
  if (isLoad) {
    for (int64_t row : llvm::seq(side))
      vectors[row] = join(
          llvm::map_to_vector(llvm::seq(count / side), [&](int64_t square) {
            return rows[square * side + row].load(builder);
          }));
    transposeSquares(vectors);
    for (int64_t column : llvm::seq(used))
      locateInPanel(i, offset(j, column), count)
          .store(builder, vectors[column]);
    return;
  }
  for (int64_t column : llvm::seq(side))
    vectors[column] =
        column < used ? locateInPanel(i, offset(j, column), count).load(builder)
                      : vectors.front();
  transposeSquares(vectors);
  for (int64_t row : llvm::seq(count)) {
    Value whole = vectors[row % side];
    rows[row].store(builder,
                    shuffle(builder, whole, whole, side, [&](int64_t lane) {
                      return row / side * side + lane;
                    }));
  }
}

void PanelCopier::copyRows(Value i, int64_t count) {
  std::optional<int64_t> known = getConstantIntValue(width);
  if (!known || *known <= 0) {
    int64_t side = std::min<int64_t>(count, llvm::bit_ceil<uint64_t>(maxWidth));
    bool isRagged = !totalWidth || *totalWidth % side != 0;
    return emitLoop(index.constant(0), width, side, [&](Value j) {
      copySquares(i, j, count, side,
                  isRagged ? emitPrefixMask(builder, index.sub(width, j), side)
                           : Value());
    });
  }

  // Masked moves are slow on some CPUs, so smaller squares take the rest.
  int64_t side = std::min<int64_t>(count, llvm::bit_floor<uint64_t>(*known));
  int64_t rest = *known % side;
  emitLoop(index.constant(0), index.constant(*known - rest), side,
           [&](Value j) { copySquares(i, j, count, side); });
  if (rest != 0) {
    auto small = static_cast<int64_t>(llvm::bit_ceil<uint64_t>(rest));
    copySquares(i, index.constant(*known - small), count, small);
  }
}

void PanelCopier::emit() {
  Value zero = index.constant(0);
  std::optional<int64_t> channels = getConstantIntValue(width);
  bool isInterleaved = channels && *channels <= kMaxInterleavedChannels &&
                       channels == getConstantIntValue(stride);
  int64_t count =
      isInterleaved ? lanes : std::min<int64_t>(lanes, kMaxTransposedSide);

  // Copying an element twice does no harm, so the last step may overlap.
  Value last = index.sub(length, index.constant(count));
  Value mainEnd = index.select(index.isAtMost(zero, last), length, zero);
  emitLoop(zero, mainEnd, count, [&](Value next) {
    Value i = index.min(next, last);
    if (isInterleaved)
      return copyInterleaved(i, *channels);
    copyRows(i, count);
  });
  emitLoop(mainEnd, length, 1, [&](Value i) {
    emitLoop(zero, width, 1, [&](Value j) { copyElement(i, j); });
  });
}

void Panel::copy(ImplicitLocOpBuilder &builder, Direction direction) const {
  PanelCopier(*this, builder, direction).emit();
}
