//===- GpuSchedule.cpp - How a fusion becomes threads ---------------------===//

#include "Mgb/Dialect/Attributes.h"

#include "Mgb/Dialect/LoopLists.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::mgb;

#include "Mgb/Dialect/GpuScheduleKind.cpp.inc"

LogicalResult GpuScheduleAttr::verify(
    function_ref<InFlightDiagnostic()> emitError, GpuScheduleKind kind,
    ArrayAttr x, ArrayAttr y, unsigned threads, unsigned team, unsigned lanes,
    unsigned unroll, bool aligned, bool, std::optional<int64_t> minRow,
    std::optional<int64_t> maxRow, std::optional<int64_t> blocks) {
  constexpr uint64_t kMaxElements = 128;
  constexpr int64_t kMaxBlocks = 1 << 16;
  if (failed(verifyLoopList(emitError, x)) ||
      failed(verifyLoopList(emitError, y)))
    return failure();
  for (unsigned count : {threads, team, lanes}) {
    if (!llvm::isPowerOf2_32(count))
      return emitError()
             << "requires threads, team and lanes to be powers of 2, but has "
             << count;
  }
  if (unroll == 0 || uint64_t{lanes} * unroll > kMaxElements)
    return emitError() << "requires lanes times unroll to be from 1 to "
                       << kMaxElements << ", but it is "
                       << uint64_t{lanes} * unroll;
  if (kind == GpuScheduleKind::Loop
          ? team != threads
          : kind != GpuScheduleKind::Row && team > threads)
    return emitError() << "of kind '" << stringifyGpuScheduleKind(kind)
                       << "' cannot have a team of " << team << " among "
                       << threads << " threads";
  if (kind == GpuScheduleKind::Transpose && lanes > 1 && !aligned)
    return emitError() << "requires a transpose with lanes to be aligned";

  bool hasRows =
      kind == GpuScheduleKind::Row || kind == GpuScheduleKind::Column;
  if (!hasRows && (minRow || maxRow || blocks))
    return emitError() << "of kind '" << stringifyGpuScheduleKind(kind)
                       << "' has no rows to limit or split";
  if (minRow.value_or(1) <= 0 || maxRow.value_or(1) <= 0 ||
      blocks.value_or(1) <= 0 || blocks > kMaxBlocks)
    return emitError() << "requires min_row, max_row and blocks to be "
                          "positive, and at most "
                       << kMaxBlocks << " blocks";
  return success();
}
