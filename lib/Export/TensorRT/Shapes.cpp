//===- Shapes.cpp - Extents in the operations that TensorRT has -----------===//

#include "Mgb/Dialect/SymbolicShapes.h"
#include "Mgb/Transforms/Signature.h"
#include "Plugins.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;
using namespace mlir::mgb::tensorrt;

namespace {

/// What a value does as the inputs' extents rise, from the most to the least
/// that is known of it.
enum class Trend : uint8_t { Fixed, Rising, Unknown };

struct Formula {
  std::string text;
  Trend trend;
  bool mayBeNegative = false;
};

using MaybeFormula = std::optional<Formula>;

/// Follows a function's `index` values back to its arguments.
class FormulaBuilder {
public:
  FormulaBuilder(func::FuncOp function, const Arguments &arguments)
      : arguments(arguments), shapes(function.getContext()) {
    for (Operation &op : function.front()) {
      shapes.visit(&op);
      if (MaybeFormula formula = derive(&op))
        derived[op.getResult(0)] = std::move(*formula);
    }
  }

  MaybeFormula build(Value index) { return build(shapes.getIndex(index)); }

private:
  MaybeFormula build(AffineExpr expr);
  MaybeFormula build(SymbolicShapes::Symbol symbol);
  MaybeFormula derive(Operation *op);

  const Arguments &arguments;
  SymbolicShapes shapes;
  /// The results of ops that `shapes` does not follow, each worked out once.
  DenseMap<Value, Formula> derived;
};

} // namespace

static Formula makeConstant(int64_t value) {
  return {llvm::formatv("Extent::constant({0})", value), Trend::Fixed,
          value < 0};
}

static MaybeFormula apply(StringRef operation, const MaybeFormula &lhs,
                          const MaybeFormula &rhs) {
  // Values that are used twice could make the text grow exponentially.
  constexpr size_t kMaxLength = 1 << 16;
  if (!lhs || !rhs || lhs->text.size() + rhs->text.size() > kMaxLength)
    return std::nullopt;
  Trend trend = std::max(lhs->trend, rhs->trend);
  bool isDivision = operation.ends_with("Divide");
  bool mayBeNegative = lhs->mayBeNegative || rhs->mayBeNegative;
  bool negates = (isDivision || operation == "Multiply") && mayBeNegative;
  if ((negates && trend != Trend::Fixed) ||
      (isDivision && rhs->trend != Trend::Fixed))
    trend = Trend::Unknown;
  return Formula{llvm::formatv("Extent::apply(Operation::{0}, {1}, {2})",
                               operation, lhs->text, rhs->text),
                 trend, mayBeNegative};
}

MaybeFormula FormulaBuilder::build(AffineExpr expr) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return makeConstant(constant.getValue());
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return build(shapes.getSymbols()[symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  MaybeFormula lhs = build(binary.getLHS());
  MaybeFormula rhs = build(binary.getRHS());
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return apply("Add", lhs, rhs);
  case AffineExprKind::Mul:
    return apply("Multiply", lhs, rhs);
  case AffineExprKind::FloorDiv:
    return apply("FloorDivide", lhs, rhs);
  case AffineExprKind::CeilDiv:
    return apply("CeilDivide", lhs, rhs);
  default:
    MaybeFormula multiple =
        apply("Multiply", apply("FloorDivide", lhs, rhs), rhs);
    return apply("Add", lhs, apply("Multiply", multiple, makeConstant(-1)));
  }
}

MaybeFormula FormulaBuilder::build(SymbolicShapes::Symbol symbol) {
  if (auto argument = dyn_cast<BlockArgument>(symbol.value)) {
    unsigned position = argument.getArgNumber();
    for (auto [index, input] : llvm::enumerate(arguments.inputs))
      if (input == position)
        return Formula{
            llvm::formatv("Extent::input({0}, {1})", index, *symbol.axis),
            Trend::Rising};
    for (auto [index, attribute] : llvm::enumerate(arguments.attributes))
      if (attribute.argument == position)
        return Formula{llvm::formatv("Extent::{0}({1})",
                                     symbol.axis ? "lengthOf" : "valueOf",
                                     index),
                       Trend::Fixed, /*mayBeNegative=*/!symbol.axis};
  }
  auto found = derived.find(symbol.value);
  return found == derived.end() ? MaybeFormula() : found->second;
}

MaybeFormula FormulaBuilder::derive(Operation *op) {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIndex())
    return std::nullopt;
  if (isa<arith::IndexCastOp>(op) && isa<BlockArgument>(op->getOperand(0)))
    return build(op->getOperand(0));
  // Signed and unsigned forms agree on extents.
  StringRef operation =
      TypeSwitch<Operation *, StringRef>(op)
          .Case<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(
              [](auto) { return "FloorDivide"; })
          .Case<arith::CeilDivSIOp, arith::CeilDivUIOp>(
              [](auto) { return "CeilDivide"; })
          .Case<arith::MinSIOp, arith::MinUIOp>([](auto) { return "Min"; })
          .Case<arith::MaxSIOp, arith::MaxUIOp>([](auto) { return "Max"; })
          .Default(StringRef());
  if (operation.empty())
    return std::nullopt;
  return apply(operation, build(op->getOperand(0)), build(op->getOperand(1)));
}

static bool hasBoundedWorkspace(func::FuncOp planned,
                                const Arguments &arguments) {
  FormulaBuilder builder(planned, arguments);
  for (auto temporary : planned.getOps<memref::ViewOp>())
    for (Value size : temporary.getSizes())
      if (MaybeFormula formula = builder.build(size);
          !formula || formula->trend == Trend::Unknown)
        return false;
  return true;
}

FailureOr<Shapes> tensorrt::describeShapes(func::FuncOp planned,
                                           const Arguments &arguments) {
  auto shapeFunction = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
      planned, planned->getAttrOfType<FlatSymbolRefAttr>(kShapesAttrName));
  FormulaBuilder builder(shapeFunction, arguments);
  // The workspace's size comes first.
  auto dynamic = shapeFunction.front().getTerminator()->operand_begin() + 1;

  Shapes shapes{{}, hasBoundedWorkspace(planned, arguments)};
  for (BlockArgument result : planned.getArguments()) {
    if (!planned.getArgAttr(result.getArgNumber(), kResultAttrName))
      continue;
    SmallVector<std::string> &extents = shapes.outputs.emplace_back();
    for (int64_t extent : cast<MemRefType>(result.getType()).getShape()) {
      MaybeFormula formula = ShapedType::isStatic(extent)
                                 ? makeConstant(extent)
                                 : builder.build(*dynamic++);
      if (!formula)
        return emitError(result.getLoc(), "TensorRT cannot compute axis ")
               << extents.size() << " of result " << shapes.outputs.size() - 1
               << ": an extent must follow from the inputs' extents and the "
                  "attributes by sums, products, quotients, min and max";
      extents.push_back(formula->text);
    }
  }
  return shapes;
}
