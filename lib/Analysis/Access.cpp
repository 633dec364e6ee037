//===- Access.cpp - Which element an iteration reads ----------------------===//

#include "Mgb/Analysis/Access.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

static void walk(const Access &access, function_ref<void(AffineExpr)> visit) {
  for (AffineExpr expr :
       llvm::concat<const AffineExpr>(access.index, access.guards))
    expr.walk(visit);
}

Access Access::map(function_ref<AffineExpr(AffineExpr)> function) const {
  return {llvm::map_to_vector<4>(index, function),
          llvm::map_to_vector<4>(guards, function)};
}

uint64_t Access::getDims() const {
  uint64_t dims = 0;
  for (AffineExpr expr : llvm::concat<const AffineExpr>(index, guards))
    dims |= getDimMask(expr);
  return dims;
}

bool Access::hasDivision() const {
  bool found = false;
  walk(*this, [&](AffineExpr expr) { found |= isDivision(expr); });
  return found;
}

bool Access::hasSymbols() const {
  bool found = false;
  walk(*this, [&](AffineExpr expr) { found |= isa<AffineSymbolExpr>(expr); });
  return found;
}

size_t Access::getSize() const {
  size_t size = 0;
  walk(*this, [&](AffineExpr) { ++size; });
  return size;
}

uint64_t mgb::getDimMask(AffineExpr expr) {
  uint64_t mask = 0;
  expr.walk([&](AffineExpr part) {
    if (auto dim = dyn_cast<AffineDimExpr>(part))
      mask |= uint64_t{1} << dim.getPosition();
  });
  return mask;
}

uint64_t mgb::getDimMask(ArrayRef<unsigned> dims) {
  uint64_t mask = 0;
  for (unsigned dim : dims)
    mask |= uint64_t{1} << dim;
  return mask;
}

Access mgb::getOperandAccess(Operator op, unsigned operand,
                             const Access &access,
                             ArrayRef<AffineExpr> rowIndex,
                             SymbolicShapes &shapes) {
  AffineExprs index = access.index;
  if (getRowReduction(op))
    llvm::append_range(index, rowIndex);
  if (isGatheredOperand(op, operand))
    index.append(op->getNumOperands() - 1, shapes.getConstant(0));

  Access result{op.getOperandIndex(operand, index, shapes), access.guards};
  for (auto [coordinate, extent] :
       llvm::zip_equal(result.index, getShape(op->getOperand(operand))))
    coordinate = extent == 1 ? shapes.getConstant(0) : coordinate;
  // One layer of a stack is in range everywhere, so layers can share inputs.
  auto concat = dyn_cast<ConcatOp>(op.getOperation());
  if (!concat || getShape(op->getOperand(operand))[concat.getAxis()] != 1)
    result.guards.append(op.getOperandGuards(operand, index, shapes));
  if (isa<ApplyOp, ElemwiseOp, TypeCvtOp>(op))
    return result;
  return result.map([&](AffineExpr expr) { return shapes.canonicalize(expr); });
}

std::string mgb::describeIndexCheck(OpOperand &indices, StringRef place) {
  auto op = cast<GatherOp>(indices.getOwner());
  int64_t extent =
      getShape(op.getInput())[op.getAxes()[indices.getOperandNumber() - 1]];
  std::string range =
      ShapedType::isDynamic(extent)
          ? "within its operand"
          : llvm::formatv("from {0} to {1}", -extent, extent - 1).str();
  return llvm::formatv("'{0}'{1} requires indices {2}", op->getName(), place,
                       range);
}

ReduceOp mgb::getRowReduction(Operation *op) {
  auto reduce = dyn_cast<ReduceOp>(op);
  return reduce && !reduce.getLoopAxes().empty() ? reduce : ReduceOp();
}

Mode mgb::getCombiner(ReduceMode mode) {
  switch (mode) {
  case ReduceMode::PRODUCT:
    return Mode::MUL;
  case ReduceMode::MIN:
  case ReduceMode::ARGMIN:
    return Mode::MIN;
  case ReduceMode::MAX:
  case ReduceMode::ARGMAX:
    return Mode::MAX;
  default:
    return Mode::ADD;
  }
}

unsigned mgb::getElementCost(Operation *op) {
  if (auto elemwise = dyn_cast<ElemwiseOp>(op))
    return elemwise.getModeInfo().cost;
  if (auto apply = dyn_cast<ApplyOp>(op))
    return apply.getPrototype().getCost();
  if (isa<GatherOp>(op))
    return 4;
  return isa<TypeCvtOp, ReduceOp, ConcatOp, SetSubtensorOp>(op) ? 1 : 0;
}

double mgb::estimate(const Polynomial &expr) {
  constexpr double kLarge = 1024;
  double sum = 0;
  for (const Polynomial::Term &term : expr.getTerms())
    sum += static_cast<double>(term.coefficient) *
           std::pow(kLarge, term.atoms.size());
  // A difference of unknowns, such as n - m, is an unknown too.
  return expr.getConstant() || std::abs(sum) >= 2 ? std::abs(sum) : kLarge;
}
