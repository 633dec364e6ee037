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

/// Parses `shapes [m, k] (m, k), (k) -> (m)`, if it is there, into a map for
/// each shape.
static ParseResult parseShapeRule(OpAsmParser &parser, ArrayAttr &rule,
                                  TypeAttr type) {
  if (parser.parseOptionalKeyword("shapes"))
    return success();
  MLIRContext *context = parser.getContext();
  SmallVector<std::pair<StringRef, AffineExpr>> names;
  auto parseName = [&] {
    AffineExpr symbol = getAffineSymbolExpr(names.size(), context);
    return parser.parseKeyword(&names.emplace_back("", symbol).first);
  };
  SmallVector<AffineMap> maps;
  auto parseShape = [&]() -> ParseResult {
    AffineExprs extents;
    if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
          return parser.parseAffineExpr(names, extents.emplace_back());
        }))
      return failure();
    maps.push_back(AffineMap::get(0, names.size(), extents, context));
    return success();
  };

  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseName))
    return failure();
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseOptionalArrow() &&
      (parser.parseCommaSeparatedList(parseShape) || parser.parseArrow()))
    return failure();
  if (auto function = dyn_cast<FunctionType>(type.getValue());
      function && maps.size() != function.getNumInputs())
    return parser.emitError(start, "requires a shape for each of its ")
           << function.getNumInputs() << " parameters, but has " << maps.size();
  if (parser.parseCommaSeparatedList(parseShape))
    return failure();
  rule = parser.getBuilder().getAffineMapArrayAttr(maps);
  return success();
}

static void printShapeRule(OpAsmPrinter &printer, ExternOp op, ArrayAttr rule,
                           TypeAttr) {
  if (!rule)
    return;
  raw_ostream &stream = printer.getStream();
  auto maps = llvm::to_vector(rule.getAsValueRange<AffineMapAttr>());
  auto printShapes = [&](ArrayRef<AffineMap> shapes) {
    llvm::interleaveComma(shapes, stream, [&](AffineMap shape) {
      stream << '(';
      llvm::interleaveComma(shape.getResults(), stream);
      stream << ')';
    });
  };
  stream << " shapes [";
  llvm::interleaveComma(llvm::seq(maps.front().getNumSymbols()), stream,
                        [&](unsigned name) { stream << 's' << name; });
  size_t numInputs = op.getFunctionType().getNumInputs();
  stream << (numInputs == 0 ? "]" : "] ");
  printShapes(ArrayRef(maps).take_front(numInputs));
  stream << " -> ";
  printShapes(ArrayRef(maps).drop_front(numInputs));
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
