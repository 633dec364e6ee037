//===- SymbolicShapes.cpp - Extents as expressions ------------------------===//

#include "Mgb/Dialect/SymbolicShapes.h"

#include "Mgb/Dialect/Ops.h"
#include "Mgb/Dialect/Requirements.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

std::optional<bool> Requirement::evaluate() const {
  if (lhs == rhs || (unlessZero && unlessZero == 0))
    return true;
  std::optional<int64_t> left = mgb::getConstant(lhs);
  std::optional<int64_t> right = mgb::getConstant(rhs);
  if (!left || !right) {
    left = (Polynomial(lhs) - Polynomial(rhs)).getConstant();
    right = 0;
  }
  if (!left)
    return std::nullopt;
  if (relation == Equal ? *left == *right : *left <= *right)
    return true;
  if (unlessZero && !mgb::getConstant(unlessZero))
    return std::nullopt;
  return false;
}

std::string Requirement::describeFailure(const SymbolicShapes &shapes) const {
  std::string left = shapes.describe(lhs);
  std::string right = shapes.describe(rhs);
  StringRef verb = relation == Equal ? "is not" : "exceeds";
  if (isLowerBound()) {
    std::swap(left, right);
    verb = "is below";
  }
  return llvm::formatv("requires {0}{1}, but {2} {3} {4}", description,
                       axis ? " on axis " + std::to_string(*axis) : "", left,
                       verb, right);
}

bool mgb::hasDivisor(AffineExpr expr, function_ref<bool(AffineExpr)> matches) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return false;
  bool divides = expr.getKind() != AffineExprKind::Add &&
                 expr.getKind() != AffineExprKind::Mul;
  return (divides && matches(binary.getRHS())) ||
         hasDivisor(binary.getLHS(), matches) ||
         hasDivisor(binary.getRHS(), matches);
}

bool mgb::hasBadDivisor(AffineExpr expr) {
  return hasDivisor(expr, [](AffineExpr divisor) {
    return getConstant(divisor).value_or(1) <= 0;
  });
}

/// Whether `expr` is worth following. The bound keeps long chains of index
/// arithmetic, or of concats, from growing without limit.
static bool isSmall(AffineExpr expr) {
  constexpr unsigned kMaxNodes = 256;
  unsigned nodes = 0;
  return !expr.walk([&](AffineExpr) {
                return ++nodes > kMaxNodes ? WalkResult::interrupt()
                                           : WalkResult::advance();
              })
              .wasInterrupted();
}

void SymbolicShapes::visit(Operation *op) {
  auto define = [&](Value result, AffineExprs extents) {
    for (auto [axis, extent] : llvm::enumerate(getShape(result))) {
      if (ShapedType::isStatic(extent))
        extents[axis] = getConstant(extent);
    }
    known[result] = std::move(extents);
  };
  if (auto shaped = dyn_cast<Operator>(op)) {
    define(shaped.getResult(), shaped.getResultExtents(*this));
  } else if (auto call = dyn_cast<mgb::CallOp>(op)) {
    SmallVector<AffineExprs> allExtents = call.getResultExtents(*this);
    for (auto [result, extents] : llvm::zip(call.getResults(), allExtents))
      define(result, extents);
  } else if (auto read = dyn_cast<bufferization::ToTensorOp>(op);
             read && isArrayType(read.getType()) &&
             isArrayType(read.getBuffer().getType())) {
    AffineExprs extents = getExtents(read.getBuffer());
    known[read] = std::move(extents);
  } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
    define(insert, getExtents(insert.getDest()));
  } else if (op->getNumResults() == 1 && op->getResult(0).getType().isIndex()) {
    AffineExpr index = deriveIndex(op);
    if (index && isSmall(index) && !hasBadDivisor(index))
      known[op->getResult(0)] = {normalize(index)};
  }
}

AffineExpr SymbolicShapes::deriveIndex(Operation *op) {
  if (std::optional<int64_t> constant = getConstantIntValue(op->getResult(0)))
    return getConstant(*constant);
  auto operand = [&](unsigned number) {
    return getIndex(op->getOperand(number));
  };
  return TypeSwitch<Operation *, AffineExpr>(op)
      .Case([&](arith::AddIOp) { return operand(0) + operand(1); })
      .Case([&](arith::SubIOp) { return operand(0) - operand(1); })
      .Case([&](arith::MulIOp) { return operand(0) * operand(1); })
      .Case([&](affine::AffineApplyOp apply) {
        auto values = llvm::map_to_vector(
            apply.getOperands(), [&](Value value) { return getIndex(value); });
        unsigned numDims = apply.getMap().getNumDims();
        return apply.getMap().getResult(0).replaceDimsAndSymbols(
            ArrayRef(values).take_front(numDims),
            ArrayRef(values).drop_front(numDims));
      })
      .Case([&](ShapedDimOpInterface dim) -> AffineExpr {
        std::optional<int64_t> axis = getConstantIntValue(dim.getDimension());
        auto type = cast<ShapedType>(dim.getShapedValue().getType());
        if (!axis || !type.hasRank() || *axis < 0 || *axis >= type.getRank())
          return {};
        return getExtent(dim.getShapedValue(), *axis);
      })
      .Default(AffineExpr());
}

AffineExpr SymbolicShapes::addSymbol(Symbol symbol) {
  symbols.push_back(symbol);
  return getAffineSymbolExpr(symbols.size() - 1, context);
}

AffineExprs SymbolicShapes::getExtents(Value array) {
  auto [entry, isNew] = known.try_emplace(array);
  if (isNew) {
    for (auto [axis, extent] : llvm::enumerate(getShape(array)))
      entry->second.push_back(ShapedType::isStatic(extent)
                                  ? getConstant(extent)
                                  : addSymbol({array, axis}));
  }
  return entry->second;
}

AffineExpr SymbolicShapes::getIndex(Value index) {
  auto [entry, isNew] = known.try_emplace(index);
  if (isNew)
    entry->second.push_back(addSymbol({index, std::nullopt}));
  return entry->second.front();
}

AffineExprs SymbolicShapes::getIndices(ArrayRef<int64_t> statics,
                                       ValueRange dynamics) {
  auto dynamic = dynamics.begin();
  return llvm::map_to_vector<4>(statics, [&](int64_t value) {
    return ShapedType::isStatic(value) ? getConstant(value)
                                       : getIndex(*dynamic++);
  });
}

void SymbolicShapes::assumeEqual(AffineExpr lhs, AffineExpr rhs) {
  if (lhs == rhs)
    return;
  // Solves for the latest symbol that it can, so that earlier ones name it.
  Polynomial difference(canonicalize(lhs - rhs));
  for (const Polynomial::Term &term : llvm::reverse(difference.getTerms())) {
    if (term.atoms.size() != 1 || !isa<AffineSymbolExpr>(term.atoms.front()))
      continue;
    auto symbol = cast<AffineSymbolExpr>(term.atoms.front());
    int64_t sign = term.coefficient < 0 ? -1 : 1;
    auto [solution, rest] = ((Polynomial(term) - difference) * sign)
                                .divide(Polynomial(term.coefficient) * sign);
    AffineExpr value = solution.toExpr(context);
    if (rest == 0 && isSmall(value) &&
        !value.isFunctionOfSymbol(symbol.getPosition())) {
      bindings[symbol] = value;
      return;
    }
  }
}

void SymbolicShapes::assume(ArrayRef<Requirement> requirements) {
  for (const Requirement &requirement : requirements) {
    if (requirement.relation == Requirement::Equal && !requirement.unlessZero)
      assumeEqual(requirement.lhs, requirement.rhs);
  }
}

AffineExpr SymbolicShapes::substituteBindings(AffineExpr expr) {
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(expr))
    return getAffineBinaryOpExpr(expr.getKind(),
                                 substituteBindings(binary.getLHS()),
                                 substituteBindings(binary.getRHS()));
  // Union-find with path compression.
  SmallVector<AffineExpr> path;
  while (AffineExpr bound = bindings.lookup(expr))
    path.push_back(std::exchange(expr, bound));
  if (isa<AffineBinaryOpExpr>(expr))
    expr = canonicalize(expr);
  for (AffineExpr symbol : path)
    bindings[symbol] = expr;
  return expr;
}

AffineExpr SymbolicShapes::canonicalize(AffineExpr expr) {
  return normalize(substituteBindings(expr));
}

OpFoldResult SymbolicShapes::materialize(OpBuilder &builder, Location loc,
                                         AffineExpr expr) {
  if (std::optional<int64_t> constant = mgb::getConstant(expr))
    return builder.getIndexAttr(*constant);

  DenseMap<AffineExpr, AffineExpr> renumbered;
  SmallVector<Value> operands;
  expr.walk([&](AffineExpr part) {
    auto used = dyn_cast<AffineSymbolExpr>(part);
    if (!used || renumbered.contains(used))
      return;
    renumbered[used] = getAffineSymbolExpr(operands.size(), context);
    auto [value, axis] = symbols[used.getPosition()];
    if (axis && isa<MemRefType>(value.getType()))
      value = memref::DimOp::create(builder, loc, value, *axis);
    else if (axis)
      value = tensor::DimOp::create(builder, loc, value, *axis);
    operands.push_back(value);
  });
  if (isa<AffineSymbolExpr>(expr))
    return operands.front();
  auto map = AffineMap::get(0, operands.size(), expr.replace(renumbered));
  return affine::AffineApplyOp::create(builder, loc, map, operands).getResult();
}

static std::string describeValue(Value value) {
  if (Operation *source = value.getDefiningOp())
    return llvm::formatv("the result of '{0}'", source->getName());
  auto argument = cast<BlockArgument>(value);
  bool isParameter =
      argument.getOwner()->isEntryBlock() &&
      isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return llvm::formatv("{0}argument {1}", isParameter ? "" : "block ",
                       argument.getArgNumber());
}

std::string SymbolicShapes::describe(AffineExpr expr) const {
  if (std::optional<int64_t> constant = mgb::getConstant(expr))
    return std::to_string(*constant);
  llvm::SetVector<unsigned> used;
  expr.walk([&](AffineExpr part) {
    if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
      used.insert(symbol.getPosition());
  });
  auto names = llvm::map_to_vector(used, [&](unsigned position) {
    auto [value, axis] = symbols[position];
    return (axis ? "axis " + std::to_string(*axis) + " of " : "") +
           describeValue(value);
  });
  if (isa<AffineSymbolExpr>(expr))
    return names.front();
  return "a number derived from " + llvm::join(names, " and ");
}
