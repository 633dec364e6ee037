//===- LaunchPlan.cpp - A GPU schedule, worked out on the host ------------===//

#include "LaunchPlan.h"

#include "Mgb/Dialect/LoopLists.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::mgb;
using Kind = GpuScheduleKind;
using Predicate = arith::CmpIPredicate;

Axis::Axis(HostIndex &host, const KernelGraph &graph, ArrayRef<LoopDims> loops,
           unsigned lanes)
    : loops(loops), lanes(lanes), size(host.constant(1)) {
  for (const LoopDims &loop : loops) {
    Value extent = host.get(graph.getSize(loop));
    if (&loop == &loops.back() && lanes > 1)
      extent = host.ceilDiv(extent, host.constant(lanes));
    dims |= getDimMask(loop);
    extents.push_back(extent);
    size = host.mul(size, extent);
  }
}

LogicalResult LaunchPlan::check(const KernelGraph &graph,
                                GpuScheduleAttr schedule, TargetAttr device) {
  Kind kind = schedule.getKind();
  SmallVector<LoopDims> x = decodeLoops(schedule.getX());
  SmallVector<LoopDims> y = decodeLoops(schedule.getY());
  SmallVector<LoopDims> loops = kind == Kind::Row ? y : x;
  loops.append(kind == Kind::Row ? x : y);
  if (failed(verifyLoops(graph, loops)))
    return failure();

  size_t numInRow = llvm::count_if(loops, [&](const LoopDims &loop) {
    return llvm::is_contained(graph.getRowDims(), loop.front());
  });
  bool fits = kind == Kind::Loop ? y.empty() && numInRow == 0
              : kind == Kind::Row
                  ? !x.empty() && numInRow == x.size()
                  : !x.empty() && !y.empty() &&
                        numInRow == (kind == Kind::Column ? y.size() : 0);
  if (!fits || (x.empty() && schedule.getLanes() > 1))
    return emitScheduleError(graph)
           << "is of kind '" << stringifyGpuScheduleKind(kind) << "' with "
           << schedule.getLanes() << " lanes, but has " << x.size()
           << " loops in x and " << y.size() << " in y, of which " << numInRow
           << " are within a row";

  unsigned warp = device.getWarpSize();
  unsigned maxTeam = kind == Kind::Row
                         ? std::min(warp * warp, device.getMaxThreads())
                         : device.getMaxThreads();
  if (schedule.getThreads() < warp ||
      schedule.getThreads() > device.getMaxThreads() ||
      schedule.getTeam() > maxTeam)
    return emitScheduleError(graph)
           << "has " << schedule.getThreads() << " threads and a team of "
           << schedule.getTeam() << ", but the device takes " << warp << " to "
           << device.getMaxThreads() << " threads and a team of up to "
           << maxTeam;
  return success();
}

LaunchPlan::LaunchPlan(const KernelGraph &graph, GpuScheduleAttr schedule,
                       TargetAttr device, HostIndex &host, ValueRange operands)
    : graph(graph), schedule(schedule), device(device), host(host),
      x(host, graph, decodeLoops(schedule.getX()), schedule.getLanes()),
      y(host, graph, decodeLoops(schedule.getY()), 1),
      applies(arith::ConstantOp::create(host.builder,
                                        host.builder.getBoolAttr(true))) {
  planThreads();
  if (hasRows())
    planRows();
  numBlocks = host.mul(across().numTiles, numSplits);
  planAccesses(operands);
  planIndices(operands.size());
}

void LaunchPlan::require(Predicate predicate, Value lhs, int64_t rhs) {
  Value holds = host.builder.createOrFold<arith::CmpIOp>(predicate, lhs,
                                                         host.constant(rhs));
  applies = host.builder.createOrFold<arith::AndIOp>(applies, holds);
}

void LaunchPlan::requireMultiple(Value value, int64_t factor) {
  require(Predicate::eq,
          host.builder.createOrFold<arith::AndIOp>(value,
                                                   host.constant(factor - 1)),
          0);
}

//===----------------------------------------------------------------------===//
// Geometry
//===----------------------------------------------------------------------===//

void LaunchPlan::planThreads() {
  BlockAxis &team = unrollsX() ? x : y;
  BlockAxis &other = unrollsX() ? y : x;
  team.unroll = schedule.getUnroll();
  team.threads = host.constant(schedule.getTeam());
  if (hasRows() && !schedule.getBlocks()) {
    Value needed = host.ceilDiv(team.size, host.constant(team.unroll));
    team.threads = host.builder.createOrFold<arith::ShLIOp>(
        host.constant(1), host.ceilLog2(host.min(needed, team.threads)));
  }
  threads = host.constant(schedule.getThreads());
  if (schedule.getTeam() > schedule.getThreads())
    threads = host.max(threads, team.threads);
  other.threads = host.div(threads, team.threads);
  for (BlockAxis *axis : {&x, &y})
    axis->numTiles = host.ceilDiv(
        axis->size, host.mul(axis->threads, host.constant(axis->unroll)));
  numSplits = team.numTiles;
  stepsPerSplit = host.constant(1);
}

void LaunchPlan::planRows() {
  const BlockAxis &row = along();
  Value length = host.mul(row.size, host.constant(row.lanes));
  if (std::optional<int64_t> least = schedule.getMinRow())
    require(Predicate::sge, length, *least);
  if (std::optional<int64_t> most = schedule.getMaxRow()) {
    require(Predicate::ult, host.sub(length, host.constant(1)), *most);
    isResident = *most <= int64_t{schedule.getTeam()} * row.unroll * row.lanes;
  }
  isResident |= isOneInteger(row.numTiles);

  numSplits = host.constant(1);
  stepsPerSplit = row.numTiles;
  if (std::optional<int64_t> blocks = schedule.getBlocks()) {
    Value share = host.div(host.constant(*blocks), across().numTiles);
    require(Predicate::sge, host.min(share, row.numTiles),
            GpuScheduleAttr::kMinSplits);
    stepsPerSplit = host.ceilDiv(row.numTiles, share);
    numSplits = host.ceilDiv(row.numTiles, stepsPerSplit);
    isResident = false;
  }
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

void LaunchPlan::requireAligned(const KernelNode &node,
                                const WideAccess &access, unsigned width,
                                Value buffer) {
  for (AffineExpr stride : access.strides)
    requireMultiple(host.get(stride), width);
  int64_t bytes = node.getBytes();
  Value base =
      memref::ExtractAlignedPointerAsIndexOp::create(host.builder, buffer);
  requireMultiple(
      host.add(base, host.mul(host.get(access.offset), host.constant(bytes))),
      bytes * width);
}

void LaunchPlan::planAccesses(ValueRange operands) {
  SmallVector<LoopDims> loops = x.loops;
  loops.append(y.loops);
  if (x.lanes > 1) {
    Value inner = host.get(graph.getSize(x.loops.back()));
    if (schedule.getAligned() && !isFlat(graph, loops))
      requireMultiple(inner, x.lanes);
    else
      isPadded = getConstantIntValue(inner).value_or(1) % x.lanes != 0;
  }

  int64_t sharedLeft = device.getCacheBytes();
  for (const KernelNode &node : graph.getNodes()) {
    AccessPlan &access = accesses.emplace_back();
    if (!node.accessesMemory() || x.loops.empty())
      continue;
    unsigned bytes = node.getBytes();
    unsigned width = std::min(x.lanes, device.getVectorBits() / 8 / bytes);
    if (schedule.getKind() == Kind::Transpose && schedule.getTeam() > 1 &&
        needsTile(graph, node, x.loops.back(), y.loops.back())) {
      sharedLeft -= static_cast<int64_t>(
          llvm::alignTo(getTilePitch() * getTileHeight() * bytes, 8));
      access.isTiled = sharedLeft >= 0;
    }
    if (access.isTiled)
      width = std::min(width, schedule.getTeam());

    const LoopDims &loop = (access.isTiled ? y : x).loops.back();
    std::optional<WideAccess> wide =
        findWideAccess(graph, node, loops, loop, width);
    if (!wide || !schedule.getAligned())
      continue;
    access.width = width;
    if (access.isTiled)
      requireMultiple(host.get(graph.getSize(loop)), width);
    requireAligned(node, *wide, width, operands[node.buffer]);
  }
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

/// A bound on the magnitude of `expr`. Sums and products may wrap on the way,
/// but what enters a division must not, so bounds on that join `intermediates`.
Value LaunchPlan::bound(const Polynomial &expr, ArrayRef<AffineExpr> extents,
                        SmallVectorImpl<Value> &intermediates) {
  auto magnitude = [&](Value value) {
    return host.max(value, host.sub(host.constant(0), value));
  };
  auto boundAtom = [&](AffineExpr atom) -> Value {
    if (getDimMask(atom) == 0)
      return magnitude(host.get(atom));
    if (auto dim = dyn_cast<AffineDimExpr>(atom))
      return host.sub(host.get(extents[dim.getPosition()]), host.constant(1));
    auto quotient = cast<AffineBinaryOpExpr>(atom);
    Value dividend =
        bound(Polynomial(quotient.getLHS()), extents, intermediates);
    Value divisor = host.get(quotient.getRHS());
    intermediates.append({dividend, divisor});
    return host.ceilDiv(dividend, divisor);
  };
  Value sum = host.constant(0);
  for (const Polynomial::Term &term : expr.getTerms()) {
    Value product = magnitude(host.constant(term.coefficient));
    for (AffineExpr atom : term.atoms)
      product = host.mul(product, host.max(boundAtom(atom), host.constant(0)));
    sum = host.add(sum, product);
  }
  return sum;
}

void LaunchPlan::planIndices(size_t numOperands) {
  SmallVector<Value> bounds{host.mul(numBlocks, threads)};
  for (const BlockAxis *axis : {&x, &y})
    bounds.push_back(
        host.mul(host.mul(axis->numTiles, axis->threads),
                 host.constant(int64_t{axis->unroll} * axis->lanes)));

  spans.assign(numOperands, host.constant(0));
  for (const KernelNode &node : graph.getNodes()) {
    AffineExprs extents = graph.getAccessExtents(node);
    AffineExprs computed = node.access.guards;
    if (!node.accessesMemory())
      computed.append(node.access.index);
    for (AffineExpr expr : computed)
      bounds.push_back(bound(Polynomial(expr), extents, bounds));
    if (node.accessesMemory())
      spans[node.buffer] =
          host.max(spans[node.buffer],
                   host.add(bound(graph.getAddress(node), extents, bounds),
                            host.constant(1)));
  }
  bounds.append(spans);

  // The bits of all bounds together.
  Value all = host.constant(0);
  for (Value each : bounds)
    all = host.builder.createOrFold<arith::OrIOp>(all, each);
  if (schedule.getNarrow())
    require(Predicate::ule, all, INT32_MAX);
  std::optional<int64_t> known = getConstantIntValue(all);
  isNarrow = schedule.getNarrow() || (known && llvm::isUInt<31>(*known));
}
