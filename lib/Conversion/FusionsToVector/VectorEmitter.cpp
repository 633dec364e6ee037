//===- VectorEmitter.cpp - A kernel in vector code ------------------------===//

#include "VectorEmitter.h"

#include "Mgb/Codegen/Branches.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::mgb;

/// The ends of a run are ordinary stores, and stall a line that is streamed in
/// part. Streaming pays where they are at least this many vectors apart.
static constexpr int64_t kMinStreamedVectors = 12;

VectorEmitter::VectorEmitter(const LoopPlan &plan,
                             ImplicitLocOpBuilder &builder, ValueRange operands)
    : KernelEmitter(plan.graph, builder, operands), plan(plan), index(builder),
      work(plan, index, symbols) {
  branchesOnGuards = true;
  maxCopies = 1;
  for (unsigned operand : llvm::seq<unsigned>(operands.size()))
    buffers.push_back(flatten(operand));
  llvm::fill(dims, index.constant(0));
  for (const LoopDims &loop : plan.rowLoops)
    rowLoops.push_back({loop.back(), graph.getSize(loop)});
  if (!plan.vectorLoop.empty())
    findCuts();
  isStreamed = emitIsStreamed();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value VectorEmitter::flatten(unsigned operand) {
  Value buffer = operands[operand];
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || (type.getRank() == 1 && type.getLayout().isIdentity()))
    return buffer;

  ArrayRef<AffineExpr> layout = graph.getLayout(operand);
  Value size = emitScalar(layout.front() + 1);
  for (auto [axis, stride] : llvm::enumerate(layout.drop_front())) {
    Value last = index.sub(builder.createOrFold<memref::DimOp>(buffer, axis),
                           index.constant(1));
    size = index.add(size, index.max(index.mul(last, emitScalar(stride)),
                                     index.constant(0)));
  }
  std::optional<int64_t> known = getConstantIntValue(size);
  auto flat = MemRefType::get(known.value_or(ShapedType::kDynamic),
                              type.getElementType(), AffineMap(),
                              type.getMemorySpace());
  return memref::ReinterpretCastOp::create(
      builder, flat, buffer, builder.getIndexAttr(0),
      ArrayRef(getAsOpFoldResult(size)), {builder.getIndexAttr(1)});
}

Value VectorEmitter::emitIndex(AffineExpr expr) {
  if (step.lanes == 0 || !expr.isFunctionOfDim(getVectorDim()))
    return emitScalar(expr);
  SmallVector<Value> laneDims = dims;
  laneDims[getVectorDim()] = index.add(
      dims[getVectorDim()],
      vector::StepOp::create(
          builder, VectorType::get(step.lanes, builder.getIndexType())));
  return index.expand(expr, laneDims, symbols);
}

Value VectorEmitter::emitGuardIndex(AffineExpr guard) {
  return step.isUniform && llvm::is_contained(cuts, guard) ? emitScalar(guard)
                                                           : emitIndex(guard);
}

VectorAccess VectorEmitter::locate(Value buffer, const Polynomial &address,
                                   Value mask) {
  std::optional<Polynomial> stride = address.getStride(getVectorDim());
  if (stride && stride->getConstant())
    return {buffer, step.lanes, stride->getConstant(), emitScalar(address),
            mask};
  return {buffer, step.lanes, std::nullopt,
          emitIndex(address.toExpr(builder.getContext())), mask};
}

/// What lies between two loads that always happen can be read too.
void VectorEmitter::allowNeighbours(const KernelNode &node,
                                    VectorAccess &access) const {
  int64_t least = 0;
  int64_t most = 0;
  Polynomial address = graph.getAddress(node);
  for (const KernelNode &other : graph.getNodes()) {
    if (other.kind != KernelNode::Load || other.buffer != node.buffer ||
        !other.access.guards.empty())
      continue;
    int64_t distance =
        (graph.getAddress(other) - address).getConstant().value_or(0);
    least = std::min(least, distance);
    most = std::max(most, distance);
  }
  int64_t stride = access.stride.value_or(1);
  access.before = -least % stride;
  access.after = std::min(stride - 1 - access.before, most);
}

Value VectorEmitter::emitLoad(const KernelNode &node) {
  auto [buffer, address] = getPlace(node);
  Value mask = emitGuards(node.access.guards);

  bool isScattered = llvm::any_of(lookups, getLanes);
  if (isScattered ||
      (step.lanes != 0 && address.getStride(getVectorDim()) != Polynomial(0))) {
    if (mask)
      mask = broadcast(mask, step.lanes);
    if (step.mask)
      mask = mask ? arith::AndIOp::create(builder, mask, step.mask) : step.mask;
    if (isScattered) {
      Value addresses = emitIndex(address.toExpr(builder.getContext()));
      return VectorAccess{buffer, step.lanes, std::nullopt,
                          broadcast(addresses, step.lanes), mask}
          .load(builder);
    }
    VectorAccess access = locate(buffer, address, mask);
    if (!mask && access.stride > 1 && !node.isGathered())
      allowNeighbours(node, access);
    return access.load(builder);
  }

  if (mask && isa<VectorType>(mask.getType()))
    mask =
        vector::ReductionOp::create(builder, vector::CombiningKind::OR, mask);
  return emitOrZero(builder, mask, getElementTypeOrSelf(buffer), [&] {
    return memref::LoadOp::create(builder, buffer, emitScalar(address));
  });
}

/// Whether a vector loop with no accumulators may start its steps anywhere, and
/// has runs that may start anywhere.
bool VectorEmitter::canAlignRuns() const {
  return (plan.is(ScheduleKind::Loop) || plan.isAlongRow()) &&
         (!plan.itemLoops.empty() || plan.rowLoops.size() > 1) &&
         !isMultipleOf(plan.schedule.getLanes());
}

Value VectorEmitter::emitIsStreamed() {
  std::optional<int64_t> size = plan.schedule.getStreamSize();
  if (!size)
    return {};
  Value run = emitScalar(graph.getSize(plan.vectorLoop));
  Value hasNoTail = index.isMultiple(run, plan.schedule.getLanes());
  bool hasOnlyEnds = canAlignRuns() && cuts.empty();
  Value hasRareTails = builder.createOrFold<arith::OrIOp>(
      hasNoTail, index.isAtMost(index.constant(kMinStreamedVectors *
                                               plan.schedule.getLanes() *
                                               (hasOnlyEnds ? 1 : 4)),
                                run));
  Value isLarge = index.isAtMost(index.constant(*size + 1),
                                 emitScalar(graph.getNumPoints()));
  Value both = builder.createOrFold<arith::AndIOp>(hasRareTails, isLarge);
  return matchPattern(both, m_Zero()) ? Value() : both;
}

/// The buffer that `operand` is a slice of, or else itself.
static Value getViewed(Value operand) {
  while (isa_and_present<memref::SubViewOp, memref::CastOp>(
      operand.getDefiningOp()))
    operand = operand.getDefiningOp()->getOperand(0);
  return operand;
}

Value VectorEmitter::wantsStreams(const KernelNode &store) const {
  FusionOp fusion = graph.getFusion();
  // What has just been read is in the cache anyway.
  Value output = getViewed(fusion->getOperand(store.buffer));
  bool isUpdated = llvm::any_of(fusion.getInputs(), [&](Value input) {
    return getViewed(input) == output;
  });
  bool isLarge = graph.getRowDims().empty() || graph.variesWithinRow(store);
  return isLarge && !isUpdated ? isStreamed : Value();
}

void VectorEmitter::emitStore(const KernelNode &node, Value value) {
  auto [buffer, address] = getPlace(node);
  if (!isVector(node.dims)) {
    memref::StoreOp::create(builder, value, buffer, emitScalar(address));
    return;
  }
  VectorAccess access = locate(buffer, address, step.mask);
  if (Value wanted = wantsStreams(node); wanted && !step.mask &&
                                         access.stride == 1 &&
                                         buffer == buffers[node.buffer]) {
    Value start =
        emitScalar(address - Polynomial(getDim(getVectorDim()) - firstStep));
    access.streams = emitStreamTest(builder, wanted, buffer, start);
  }
  access.store(builder, broadcast(value, step.lanes));
}

//===----------------------------------------------------------------------===//
// Items
//===----------------------------------------------------------------------===//

AffineExpr VectorEmitter::getExpr(Value value) {
  std::optional<int64_t> number = getConstantIntValue(value);
  return number ? builder.getAffineConstantExpr(*number)
                : getDim(addDim(value));
}

VectorEmitter::Loop VectorEmitter::getTiles(Value first, Value end) {
  AffineExpr size = graph.getSize(plan.vectorLoop);
  if (isConstantIntValue(work.numTiles, 1))
    return {getVectorDim(), size, getZero()};
  Value last = index.min(index.mul(end, work.tileLength), emitScalar(size));
  return {getVectorDim(), getExpr(last),
          getExpr(index.mul(first, work.tileLength))};
}

void VectorEmitter::enterItem(Value number) {
  // Peels the fastest-varying coordinate off the item's number.
  auto peel = [&](Value extent) {
    if (isConstantIntValue(extent, 1))
      return index.constant(0);
    Value rest = index.div(number, extent);
    return index.sub(std::exchange(number, rest), index.mul(rest, extent));
  };
  Value tile = peel(work.numTiles);
  if (!plan.isAlongRow() && !plan.vectorLoop.empty())
    item.tile = getTiles(tile, index.add(tile, index.constant(1)));

  Value block = peel(work.numBlocks);
  if (!plan.crossLoop.empty())
    item.block = {plan.crossLoop.back(), graph.getSize(plan.crossLoop),
                  getZero()};
  if (!isConstantIntValue(work.numBlocks, 1)) {
    Value size = index.constant(plan.schedule.getBlock().value_or(1));
    Value begin = index.mul(block, size);
    item.block.begin = getExpr(begin);
    item.block.end =
        getExpr(index.min(index.add(begin, size), emitScalar(item.block.end)));
  }

  for (const LoopDims &loop : llvm::reverse(plan.itemLoops))
    dims[loop.back()] = &loop == plan.itemLoops.begin()
                            ? number
                            : peel(emitScalar(graph.getSize(loop)));
}

//===----------------------------------------------------------------------===//
// The vector loop
//===----------------------------------------------------------------------===//

Operation *VectorEmitter::createLoop(const Range &range, ValueRange carried) {
  Value lower = emitScalar(range.lower);
  Value upper = emitScalar(range.upper.front());
  for (AffineExpr bound : llvm::drop_begin(range.upper))
    upper = index.min(upper, emitScalar(bound));
  return scf::ForOp::create(builder, lower, upper, index.constant(range.step),
                            carried);
}

void VectorEmitter::createYield(ValueRange carried) {
  scf::YieldOp::create(builder, carried);
}

void VectorEmitter::findCuts() {
  uint64_t innerDims = 0;
  if (plan.is(ScheduleKind::Column))
    innerDims = getDimMask(graph.getRowDims());
  else if (plan.is(ScheduleKind::Channel))
    innerDims = getDimMask(plan.crossLoop);
  for (const KernelNode &node : graph.getNodes()) {
    for (AffineExpr guard : node.access.guards) {
      std::optional<Polynomial> slope =
          Polynomial(guard).getStride(getVectorDim());
      if (slope && *slope != 0 && (getDimMask(guard) & innerDims) == 0 &&
          !llvm::is_contained(cuts, guard))
        cuts.push_back(guard);
    }
  }
}

/// Whether every cut is known to fall between two steps of `width`.
bool VectorEmitter::areCutsAligned(unsigned width) const {
  Polynomial position(getAffineDimExpr(getVectorDim(), builder.getContext()));
  return llvm::all_of(cuts, [&](AffineExpr guard) {
    std::optional<int64_t> cut = (position - Polynomial(guard)).getConstant();
    if (!cut)
      cut = (position + Polynomial(guard) + 1).getConstant();
    return cut && *cut % width == 0 && firstStep == 0;
  });
}

/// Whether the step that starts here is whole, and crosses no cut.
Value VectorEmitter::emitIsUniform(const Loop &loop, unsigned width) {
  AffineExpr first = getDim(getVectorDim());
  // The sign bit of this is set if it is not.
  Value signs = emitScalar(loop.end - first - width);
  if (firstStep != 0)
    signs =
        arith::OrIOp::create(builder, signs, emitScalar(first - loop.begin));
  for (auto [position, guard] : llvm::enumerate(cuts)) {
    if (llvm::is_contained(ArrayRef(cuts).take_front(position),
                           normalize(-guard - 1)))
      continue;
    Value atFirst = emitScalar(guard);
    Value atLast = emitScalar(guard.replace(first, first + (width - 1)));
    signs = builder.createOrFold<arith::OrIOp>(
        signs, builder.createOrFold<arith::XOrIOp>(atFirst, atLast));
  }
  return index.isAtMost(index.constant(0), signs);
}

void VectorEmitter::emitTail(const Loop &loop, MutableArrayRef<Value> carried,
                             function_ref<void()> body) {
  unsigned lanes = plan.schedule.getLanes();
  // The tail adds into the first vector of each accumulator.
  auto narrow = llvm::map_to_vector(carried, [&](Value wide) -> Value {
    return builder.createOrFold<vector::ExtractStridedSliceOp>(wide, 0, lanes,
                                                               1);
  });
  SmallVector<Value> wide(carried);
  llvm::copy(narrow, carried.begin());
  emitLoop(loop.dim, {loop.begin, {loop.end}, lanes}, carried, [&] {
    llvm::SaveAndRestore inTail(step, {lanes, {}, areCutsAligned(lanes)});
    if (!isMultipleOf(lanes))
      step.mask = emitPrefixMask(
          builder, emitScalar(loop.end - getDim(loop.dim)), lanes);
    body();
  });
  for (auto [value, whole] : llvm::zip_equal(carried, wide))
    value =
        builder.createOrFold<vector::InsertStridedSliceOp>(value, whole, 0, 1);
}

/// The store that a loop with no accumulators should align its steps for.
const KernelNode *VectorEmitter::findStoreToAlign(unsigned dim) const {
  if (!canAlignRuns())
    return nullptr;
  for (const KernelNode &node : graph.getNodes()) {
    if (node.kind == KernelNode::Store && wantsStreams(node) &&
        graph.getStep(node, dim) == 1)
      return &node;
  }
  return nullptr;
}

/// How far into `loop` a streamed `store` meets a cache line.
Value VectorEmitter::emitHead(const Loop &loop, const KernelNode &store) {
  dims[loop.dim] = emitScalar(loop.begin);
  Value head = emitDistanceToLine(builder, buffers[store.buffer],
                                  emitScalar(graph.getAddress(store)));
  return index.select(isStreamed, head, index.constant(0));
}

/// Starts the steps where `store` meets a cache line. The head before them and
/// the tail after them are two turns of one loop, so as to share their code.
void VectorEmitter::emitAlignedLoop(const Loop &loop, unsigned width,
                                    const KernelNode &store,
                                    function_ref<void()> fullStep,
                                    function_ref<void()> body) {
  Value zero = index.constant(0);
  Value begin = emitScalar(loop.begin);
  Value end = emitScalar(loop.end);
  Value first = index.min(index.add(begin, emitHead(loop, store)), end);
  Value size = index.constant(width);
  Value last =
      index.add(first, index.mul(index.div(index.sub(end, first), size), size));
  llvm::SaveAndRestore aligned(firstStep, getExpr(first));

  unsigned turn = addDim();
  Value firstTurn =
      index.select(index.isAtMost(first, begin), index.constant(1), zero);
  emitLoop(turn, {getExpr(firstTurn), {getZero() + 2}}, {}, [&] {
    Value isHead = index.isAtMost(dims[turn], zero);
    emitLoop(loop.dim,
             {firstStep, {getExpr(index.select(isHead, first, last))}, width},
             {}, fullStep);
    emitTail({loop.dim, getExpr(index.select(isHead, first, end)),
              getExpr(index.select(isHead, begin, last))},
             {}, body);
  });
}

void VectorEmitter::emitVectorLoop(const Loop &loop, unsigned width,
                                   Accumulators *accumulators,
                                   function_ref<void()> body) {
  MutableArrayRef<Value> carried;
  if (accumulators)
    carried = accumulators->getPartials();
  AffineExpr begin = loop.begin ? loop.begin : getZero();
  const Loop whole = {loop.dim, loop.end, begin};
  auto emitSteps = [&](AffineExpr end, function_ref<void()> eachStep) {
    if (accumulators)
      return emitBlockedLoop({loop.dim, end, begin}, width, *accumulators,
                             eachStep);
    emitLoop(loop.dim, {begin, {end}, width}, {}, eachStep);
  };
  auto emitFullStep = [&] {
    llvm::SaveAndRestore inMainLoop(step, {width, {}, /*isUniform=*/true});
    emitScope(body);
  };

  if (length && *length < width)
    return emitTail(whole, carried, body);
  const KernelNode *store =
      carried.empty() ? findStoreToAlign(loop.dim) : nullptr;
  if (store && cuts.empty())
    return emitAlignedLoop(whole, width, *store, emitFullStep, body);
  llvm::SaveAndRestore aligned(firstStep);
  if (store) {
    // The first step starts early, and so is cut short as one at a seam is.
    Value head = emitHead(whole, *store);
    Value early = index.sub(index.roundUp(head, index.constant(width)), head);
    firstStep = begin = getExpr(index.sub(emitScalar(begin), early));
  }
  if (areCutsAligned(width)) {
    if (isMultipleOf(width))
      return emitSteps(loop.end, emitFullStep);
    AffineExpr mainEnd = loop.end.floorDiv(width) * width;
    emitSteps(mainEnd, emitFullStep);
    return emitTail({loop.dim, loop.end, mainEnd}, carried, body);
  }

  // A step that a concat's seam runs through is done as a tail is.
  emitSteps(loop.end, [&] {
    SmallVector<Value> before(carried);
    Value start = dims[loop.dim];
    auto branch = scf::IfOp::create(
        builder, ValueRange(before).getTypes(), emitIsUniform(whole, width),
        /*addThenBlock=*/true, /*addElseBlock=*/true);
    builder.setInsertionPointToEnd(branch.thenBlock());
    emitFullStep();
    createYield(ArrayRef<Value>(carried));

    builder.setInsertionPointToEnd(branch.elseBlock());
    llvm::copy(before, carried.begin());
    Value end = index.min(index.add(start, index.constant(width)),
                          emitScalar(loop.end));
    if (store)
      start = index.max(start, emitScalar(whole.begin));
    emitTail({loop.dim, getExpr(end), getExpr(start)}, carried, body);
    createYield(ArrayRef<Value>(carried));

    builder.setInsertionPointAfter(branch);
    llvm::copy(branch.getResults(), carried.begin());
  });
}

std::pair<unsigned, bool> VectorEmitter::getAccumulatorLanes() {
  return {plan.isAlongRow() ? plan.getWidth() : step.lanes, plan.isAlongRow()};
}

void VectorEmitter::emitInnerLoop(const Loop &loop,
                                  Accumulators &accumulators) {
  if (!plan.isAlongRow())
    return emitBlockedLoop(loop, 1, accumulators, [&] {
      prefetch();
      emitStep(accumulators);
    });

  // Unrolling is for the sake of accumulators; without any it only adds code.
  unsigned width = accumulators.getPartials().empty() ? plan.schedule.getLanes()
                                                      : plan.getWidth();
  emitVectorLoop(loop, width, &accumulators, [&] {
    prefetch();
    emitStep(accumulators, step.mask);
  });
}
