//===- Group.cpp - What may share a kernel --------------------------------===//

#include "Group.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::mgb;

// These keep the size of a kernel, and so its compile time, linear in the
// graph.
static constexpr size_t kMaxSize = 1024;
static constexpr size_t kMaxFormulaCost = 512;
static constexpr size_t kMaxAccesses = 9;
static constexpr size_t kMaxAccessSize = 256;
static constexpr size_t kMaxReductions = 8;
static constexpr size_t kMaxInputs = 64;
static constexpr size_t kMaxOutputs = 32;

/// Writing a value and reading it back costs about this many instructions, so
/// computing it again is cheaper up to here.
static constexpr double kMaxWaste = 8;

/// For an array that outgrows the caches it costs several times as much, which
/// pays for a stencil of stencils to repeat its arithmetic.
static constexpr double kUncachedElements = 1 << 16;
static constexpr double kUncachedDiscount = 4;

/// A value hoisted out of the inner loop takes the time of a whole vector.
static constexpr double kTypicalLanes = 16;

static constexpr StringLiteral kTooLarge = "the kernel is large enough already";
static constexpr StringLiteral kTooManyInputs =
    "the kernel has enough inputs already";
static constexpr StringLiteral kTooManyOutputs =
    "the kernel has enough outputs already";

/// The instructions of an operator that becomes a formula, which is inlined.
static size_t getFormulaCost(Operator op) {
  return isa<ElemwiseOp>(op) && getElementCost(op) > 1 ? getElementCost(op) : 0;
}

Group::Values Group::getInputs(Operator op) {
  Values values;
  for (Value array : op.getArrays()) {
    if (!array.getDefiningOp<SconstOp>())
      values.insert(array);
  }
  return values;
}

Group::Group(Operator root, size_t position, size_t firstUse,
             FusionLimits limits, SymbolicShapes &shapes)
    : members{root}, position(position), firstUse(firstUse), limits(limits),
      inputs(getInputs(root)) {
  Value result = root.getResult();
  AffineExprs index;
  for (auto [axis, extent] : llvm::enumerate(shapes.getExtents(result))) {
    if (getShape(result)[axis] == 1) {
      index.push_back(shapes.getConstant(0));
      continue;
    }
    index.push_back(getAffineDimExpr(extents.size(), root.getContext()));
    extents.push_back(shapes.canonicalize(extent));
  }
  outputs.push_back({result, index});
  if (ReduceOp reduce = getRowReduction(root))
    placeReduction(reduce, Access{index, {}}, shapes);
}

AffineExprs Group::getRowIndex(MLIRContext *context) const {
  return llvm::map_to_vector<4>(
      rowDims, [&](unsigned dim) { return getAffineDimExpr(dim, context); });
}

double Group::estimatePoints(uint64_t dims) const {
  double points = 1;
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    if (dims >> dim & 1)
      points *= estimate(Polynomial(extent));
  }
  return points;
}

bool Group::lacksOnlyChannels(uint64_t dims) const {
  uint64_t missing = getAllDims() & ~dims;
  return llvm::has_single_bit(missing) &&
         estimatePoints(missing) <= kMaxChannels;
}

/// The instructions for each point of the group that computing the candidate
/// here adds to computing each of its elements once.
double Group::estimateWaste(const Candidate &candidate,
                            SymbolicShapes &shapes) const {
  Operator op = candidate.op;
  double points = estimatePoints(getAllDims());
  if (getElementCost(op) == 0 || candidate.isAsCheapAsLoad || points == 0)
    return 0;
  double elements = estimate(Polynomial(shapes.canonicalize(
      multiply(shapes.getExtents(op.getResult()), op.getContext()))));

  uint64_t row = getDimMask(rowDims);
  double evaluations = 0;
  for (const Access &access : candidate.accesses) {
    uint64_t dims = access.getDims();
    if (dims == 0)
      continue;
    if (!access.guards.empty())
      evaluations += std::min(elements, points);
    else if (row != 0 && (dims & row) == 0)
      evaluations += estimatePoints(getAllDims() & ~row);
    else if (row == 0 &&
             (candidate.followsReduction || lacksOnlyChannels(dims)))
      evaluations += estimatePoints(dims);
    else
      evaluations += std::min(
          points, kTypicalLanes * estimatePoints(llvm::NextPowerOf2(dims) - 1));
  }
  double repeats = std::max(evaluations - elements, 0.0) / points;
  bool isLargeStencil = getElementCost(op) == 1 && elements >= points &&
                        elements >= kUncachedElements;
  return getElementCost(op) * repeats /
         (isLargeStencil ? kUncachedDiscount : 1);
}

/// Whether an output can range over just `dims`: all of them, or those outside
/// a row. A value that follows a reduction foretells what the rows will be.
bool Group::canSpan(uint64_t dims, bool followsReduction) const {
  uint64_t missing = getAllDims() & ~dims;
  return missing == 0 ||
         (rowDims.empty() ? followsReduction : missing == getDimMask(rowDims));
}

void Group::span(uint64_t dims) {
  if (!rowDims.empty())
    return;
  for (unsigned dim : llvm::seq<unsigned>(extents.size())) {
    if ((dims >> dim & 1) == 0)
      rowDims.push_back(dim);
  }
}

/// An access that visits each element of the candidate once, so can write it.
const Access *Group::findWholeAccess(const Candidate &candidate,
                                     SymbolicShapes &shapes) const {
  Value result = Operator(candidate.op).getResult();
  auto isWhole = [&](const Access &access) {
    int axes = 0;
    for (auto [axis, coordinate] : llvm::enumerate(access.index)) {
      if (getShape(result)[axis] == 1)
        continue;
      auto dim = dyn_cast<AffineDimExpr>(coordinate);
      if (!dim || extents[dim.getPosition()] !=
                      shapes.canonicalize(shapes.getExtent(result, axis)))
        return false;
      ++axes;
    }
    return access.guards.empty() && llvm::popcount(access.getDims()) == axes &&
           canSpan(access.getDims(), candidate.followsReduction);
  };
  const Access *found = llvm::find_if(candidate.accesses, isWhole);
  return found == candidate.accesses.end() ? nullptr : found;
}

/// Makes the reduced axes the group's row, or checks that they are.
Refusal Group::placeReduction(ReduceOp reduce, ArrayRef<Access> accesses,
                              SymbolicShapes &shapes) {
  if (numReductions == kMaxReductions)
    return "the kernel holds enough reductions already";
  const Access &access = accesses.front();
  if (accesses.size() > 1 || !access.guards.empty())
    return "the reduction is read at several places, or through a concat, and "
           "would be repeated";

  uint64_t dims = access.getDims();
  AffineExprs spanned;
  SmallVector<unsigned> others;
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    if (dims >> dim & 1)
      spanned.push_back(extent);
    else
      others.push_back(dim);
  }
  MLIRContext *context = reduce.getContext();
  if (access.hasDivision() &&
      multiply(spanned, context) !=
          shapes.canonicalize(multiply(shapes.getExtents(reduce), context)))
    return "the reduction is read through a reshape, and would be repeated";

  constexpr StringLiteral kOtherAxes =
      "the reduced axes are not those along which the result is broadcast";
  auto reduced = llvm::map_to_vector(reduce.getLoopAxes(), [&](unsigned axis) {
    return shapes.canonicalize(shapes.getExtent(reduce.getInput(), axis));
  });
  auto matches = [&](ArrayRef<unsigned> row) {
    return llvm::equal(reduced, llvm::map_range(row, [&](unsigned dim) {
                         return extents[dim];
                       }));
  };
  if (!rowDims.empty()) {
    if (getDimMask(others) != getDimMask(rowDims) || !matches(rowDims))
      return "the kernel reduces along other axes";
  } else if (!others.empty()) {
    if (!matches(others))
      return kOtherAxes;
    rowDims = others;
  } else {
    for (AffineExpr extent : reduced) {
      rowDims.push_back(extents.size());
      extents.push_back(extent);
    }
  }
  ++numReductions;
  return std::nullopt;
}

static size_t getMaxOutputs(FusionLimits limits) {
  return limits.maxOutputs == 0
             ? kMaxOutputs
             : std::min<size_t>(limits.maxOutputs, kMaxOutputs);
}

Refusal Group::checkLimits(size_t numInputs, bool addsReduction) const {
  if (!limits.reductions && (addsReduction || numReductions > 0))
    return "the backend does not fuse reductions";
  if (limits.maxInputs != 0 && numInputs > limits.maxInputs)
    return "the backend's kernels take no more inputs";

  return std::nullopt;
}

Refusal Group::admit(const Candidate &candidate, SymbolicShapes &shapes) {
  Operator op = candidate.op;
  ArrayRef<Access> accesses = candidate.accesses;
  if (isWideConcat(op))
    return "a concat of this many operands is copied piece by piece";
  size_t addedCost = getFormulaCost(op) * accesses.size();
  if (size + accesses.size() > kMaxSize ||
      formulaCost + addedCost > kMaxFormulaCost)
    return kTooLarge;
  if (getElementCost(op) > 0 && accesses.size() > kMaxAccesses)
    return "the result is read at too many different places";
  if (llvm::any_of(accesses, [](const Access &access) {
        return access.getSize() > kMaxAccessSize;
      }))
    return "the index into the result has grown too complex";

  // Room is kept for operators on arrays that are in memory anyway: cutting one
  // of those off would only add a temporary.
  Values newInputs = llvm::set_difference(getInputs(op), inputs);
  bool leadsOn = llvm::any_of(
      newInputs, [](Value input) { return input.getDefiningOp<Operator>(); });
  if (newInputs.size() > 1 && inputs.size() + newInputs.size() - 1 >
                                  (leadsOn ? kMaxInputs / 2 : kMaxInputs))
    return kTooManyInputs;
  if (Refusal refusal = checkLimits(inputs.size() + newInputs.size() -
                                        inputs.count(op.getResult()),
                                    bool(getRowReduction(op))))
    return refusal;

  const Access *whole = nullptr;
  if (candidate.firstOtherUse) {
    if (*candidate.firstOtherUse < position)
      return "the result is needed before the kernel runs";
    if (outputs.size() == getMaxOutputs(limits))
      return kTooManyOutputs;
    whole = findWholeAccess(candidate, shapes);
    if (!whole)
      return "the result is needed elsewhere, and the kernel does not visit "
             "each of its elements once";
  }

  if (ReduceOp reduce = getRowReduction(op)) {
    if (Refusal refusal = placeReduction(reduce, accesses, shapes))
      return refusal;
  } else {
    double added = estimateWaste(candidate, shapes);
    if (waste + added > kMaxWaste)
      return "costly work would be repeated under a broadcast or a slice";
    waste += added;
  }

  if (whole) {
    span(whole->getDims());
    outputs.push_back({op.getResult(), whole->index});
    firstUse = std::min(firstUse, *candidate.firstOtherUse);
  }
  members.push_back(op);
  inputs.erase(op.getResult());
  inputs.insert_range(newInputs);
  size += accesses.size();
  formulaCost += addedCost;
  return std::nullopt;
}

/// Groups that share a row's result line up only outside the row. If what is
/// left of one is its row, and what is left of the other fits that, pairs them.
void Group::matchRows(const Group &other, AffineExprs &otherDims,
                      uint64_t &dims) const {
  auto ours = llvm::filter_to_vector(
      llvm::seq<unsigned>(extents.size()),
      [&](unsigned dim) { return (dims >> dim & 1) == 0; });
  auto theirs =
      llvm::filter_to_vector(llvm::seq<unsigned>(otherDims.size()),
                             [&](unsigned dim) { return !otherDims[dim]; });
  auto haveEqualExtents = [&](unsigned here, unsigned there) {
    return extents[here] == other.extents[there];
  };
  if ((ArrayRef(ours) != ArrayRef(rowDims) &&
       ArrayRef(theirs) != ArrayRef(other.rowDims)) ||
      !llvm::equal(ours, theirs, haveEqualExtents))
    return;
  for (auto [here, there] : llvm::zip_equal(ours, theirs))
    otherDims[there] = getAffineDimExpr(here, extents[here].getContext());
  dims = getAllDims();
}

Refusal Group::absorb(Group &other, const Access &access,
                      const Access &otherAccess, bool followsReduction,
                      AffineExprs &otherDims) {
  if (std::min(firstUse, other.firstUse) <= std::max(position, other.position))
    return "a result of one is needed before the other runs";
  if (size + other.size > kMaxSize ||
      formulaCost + other.formulaCost > kMaxFormulaCost ||
      numReductions + other.numReductions > kMaxReductions)
    return kTooLarge;
  if (outputs.size() + other.outputs.size() > getMaxOutputs(limits))
    return kTooManyOutputs;
  Values newInputs = llvm::set_difference(other.inputs, inputs);
  if (inputs.size() + newInputs.size() > kMaxInputs)
    return kTooManyInputs;
  if (Refusal refusal = checkLimits(inputs.size() + newInputs.size(),
                                    other.numReductions > 0))
    return refusal;

  constexpr StringLiteral kOtherSpace = "they range over different shapes";
  otherDims.assign(other.extents.size(), AffineExpr());
  uint64_t dims = 0;
  for (auto [here, there] : llvm::zip_equal(access.index, otherAccess.index)) {
    auto dim = dyn_cast<AffineDimExpr>(here);
    auto otherDim = dyn_cast<AffineDimExpr>(there);
    if (!dim || !otherDim || otherDims[otherDim.getPosition()] ||
        (dims & getDimMask(dim)) != 0 ||
        extents[dim.getPosition()] != other.extents[otherDim.getPosition()])
      continue;
    otherDims[otherDim.getPosition()] = dim;
    dims |= getDimMask(dim);
  }
  if (followsReduction)
    matchRows(other, otherDims, dims);
  if (llvm::is_contained(otherDims, AffineExpr()))
    return kOtherSpace;

  auto otherRow = llvm::map_to_vector(other.rowDims, [&](unsigned dim) {
    return cast<AffineDimExpr>(otherDims[dim]).getPosition();
  });
  if (otherRow.empty()) {
    if (!canSpan(dims, followsReduction))
      return kOtherSpace;
    span(dims);
  } else {
    if (dims != getAllDims() || (!rowDims.empty() && rowDims != otherRow))
      return "they reduce along different axes";
    rowDims = otherRow;
  }

  for (Output &output : other.outputs) {
    for (AffineExpr &coordinate : output.index)
      coordinate = coordinate.replaceDims(otherDims);
  }
  outputs.append(std::exchange(other.outputs, {}));
  members.append(std::exchange(other.members, {}));
  inputs.insert_range(newInputs);
  position = std::max(position, other.position);
  firstUse = std::min(firstUse, other.firstUse);
  size += other.size;
  formulaCost += other.formulaCost;
  numReductions += other.numReductions;
  waste += other.waste;
  return std::nullopt;
}
