//===- Ops.cpp - Generated op code and custom syntax ----------------------===//

#include "Mgb/Dialect/Ops.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::mgb;

/// Parses `[1, -1, 0]`, which the generic form spells with `: i32` after each.
static ParseResult parsePattern(OpAsmParser &parser, ArrayAttr &pattern) {
  SmallVector<int32_t> axes;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return parser.parseInteger(axes.emplace_back());
      }))
    return failure();
  pattern = parser.getBuilder().getI32ArrayAttr(axes);
  return success();
}

static void printPattern(OpAsmPrinter &printer, DimshuffleOp op, ArrayAttr) {
  printer << '[';
  llvm::interleaveComma(op.getSourceAxes(), printer);
  printer << ']';
}

void AssignOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (isa<MemRefType>(getSource().getType()))
    effects.emplace_back(MemoryEffects::Read::get(), &getSourceMutable());
  effects.emplace_back(MemoryEffects::Write::get(), &getDestinationMutable());
}

#include "Mgb/Dialect/Modes.cpp.inc"

#define GET_OP_CLASSES
#include "Mgb/Dialect/Ops.cpp.inc"
