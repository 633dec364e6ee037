//===- Schedule.cpp - How a fusion becomes loops --------------------------===//

#include "Mgb/Dialect/Attributes.h"

#include "Mgb/Dialect/LoopLists.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::mgb;

#include "Mgb/Dialect/ScheduleKind.cpp.inc"

LogicalResult ScheduleAttr::verify(
    function_ref<InFlightDiagnostic()> emitError, ScheduleKind, ArrayAttr loops,
    unsigned lanes, unsigned unroll, unsigned copies,
    std::optional<int64_t> tile, std::optional<int64_t> block,
    std::optional<int64_t> taskSize, int64_t, std::optional<int64_t> streamSize,
    std::optional<int64_t> batchSize, ArrayAttr staged, bool,
    std::optional<int64_t> maxRow) {
  constexpr uint64_t kMaxWidth = 512;
  constexpr unsigned kMaxCopies = 64;
  if (failed(verifyLoopList(emitError, loops)))
    return failure();
  uint64_t width = uint64_t{lanes} * unroll;
  if (!llvm::isPowerOf2_64(width) || width > kMaxWidth)
    return emitError()
           << "requires lanes times unroll to be a power of 2 up to "
           << kMaxWidth << ", but it is " << width;
  if (copies > kMaxCopies)
    return emitError() << "requires at most " << kMaxCopies
                       << " copies, but has " << copies;
  for (std::optional<int64_t> size :
       {tile, block, taskSize, streamSize, batchSize, maxRow}) {
    if (size && (*size <= 0 || !llvm::isUInt<31>(*size)))
      return emitError()
             << "requires its sizes to be positive and below 2^31, but has "
             << *size;
  }
  if (tile && *tile % width != 0)
    return emitError() << "requires a tile of whole steps of " << width
                       << ", but has " << *tile;
  if (staged && !isListOfNumbers(staged))
    return emitError() << "requires staged to list positions, but has "
                       << staged;
  return success();
}

SmallVector<SmallVector<unsigned>> ScheduleAttr::getLoopDims() const {
  return decodeLoops(getLoops());
}
