//===- TileEmitter.cpp - A thread's elements of one tile ------------------===//

#include "TileEmitter.h"

#include "Mgb/Codegen/Branches.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::mgb;

/// Either may be null, for true.
static Value both(ImplicitLocOpBuilder &builder, Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return builder.createOrFold<arith::AndIOp>(lhs, rhs);
}

TileEmitter::TileEmitter(const LaunchPlan &plan, ImplicitLocOpBuilder &builder,
                         ValueRange operands, ValueRange buffers)
    : KernelEmitter(plan.graph, builder, operands), plan(plan),
      index(builder, plan.host, plan.isNarrow ? 32 : 64),
      block(plan, builder, index), buffers(buffers),
      threadInBlock(index.split(block.getThread(), plan.x.threads)) {
  llvm::fill(dims, index.get(0));
  if (isConstantIntValue(plan.y.threads, 1))
    threadInBlock = {index.get(0), block.getThread()};
}

Operation *TileEmitter::createLoop(const Range &range, ValueRange carried) {
  Value lower = index.expand(Polynomial(range.lower), dims);
  Value upper = index.expand(Polynomial(range.upper.front()), dims);
  for (AffineExpr bound : llvm::drop_begin(range.upper))
    upper = index.min(upper, index.expand(Polynomial(bound), dims));
  return scf::ForOp::create(builder, lower, upper, index.get(range.step),
                            carried);
}

void TileEmitter::createYield(ValueRange carried) {
  scf::YieldOp::create(builder, carried);
}

Value TileEmitter::emitIndex(AffineExpr expr) {
  return index.toIndex(index.expand(Polynomial(expr), dims));
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

TileEmitter::Place TileEmitter::locate(const Axis &axis, Value position,
                                       bool isInBounds) {
  Place place{SmallVector<Value>(axis.loops.size()), {}};
  if (!isInBounds) {
    place.exists = index.less(position, axis.size);
    position = index.min(position, index.sub(axis.size, 1));
  }
  if (axis.loops.empty())
    return place;
  for (size_t loop = axis.loops.size() - 1; loop > 0; --loop) {
    auto [quotient, remainder] = index.divide(position, axis.extents[loop]);
    place.coordinates[loop] = remainder;
    position = quotient;
  }
  place.coordinates.front() = position;
  place.coordinates.back() = index.mul(place.coordinates.back(), axis.lanes);
  return place;
}

void TileEmitter::placeTile(const BlockAxis &axis, Value tile) {
  std::optional<int64_t> size = getConstantIntValue(axis.size);
  std::optional<int64_t> threads = getConstantIntValue(axis.threads);
  auto isInBounds = [&](int64_t piece) {
    if (isInWholeTile)
      return true;
    if (!size || !threads)
      return threads == 1 && axis.unroll == 1;
    int64_t rest = *size % (*threads * axis.unroll);
    return rest == 0 || (piece + 1) * *threads <= rest;
  };

  size_t number = &axis == &plan.x ? 0 : 1;
  tiles[number] = tile;
  places[number].clear();
  Value first = index.mulAdd(tile, index.mul(axis.threads, axis.unroll),
                             getThreadAlong(axis));
  for (unsigned piece : llvm::seq(axis.unroll))
    places[number].push_back(locate(
        axis, index.mulAdd(axis.threads, piece, first), isInBounds(piece)));
}

/// Null if the axis is a row's, and the current code is outside the row.
const TileEmitter::Place *TileEmitter::getPlace(const BlockAxis &axis) const {
  const auto &pieces = places[&axis == &plan.x ? 0 : 1];
  if (pieces.empty())
    return nullptr;
  return &pieces[&axis == &plan.along() ? currentPiece : 0];
}

void TileEmitter::setDims(const Axis &axis, const Place &place) {
  for (auto [loop, coordinate] : llvm::zip_equal(axis.loops, place.coordinates))
    dims[loop.back()] = coordinate;
}

Value TileEmitter::getLaneExtent() {
  return plan.host.get(graph.getSize(plan.x.loops.back()));
}

void TileEmitter::visit(unsigned piece, unsigned lane,
                        function_ref<void()> body) {
  currentPiece = piece;
  currentLane = lane;
  for (const BlockAxis *axis : {&plan.x, &plan.y}) {
    if (const Place *place = getPlace(*axis))
      setDims(*axis, *place);
  }
  if (lane > 0) {
    Value &coordinate = dims[plan.x.loops.back().back()];
    coordinate = index.add(coordinate, lane);
    if (mayBeShort())
      coordinate = index.min(coordinate, index.sub(getLaneExtent(), 1));
  }
  emitScope(body);
}

void TileEmitter::forEachElement(function_ref<void(unsigned)> body) {
  for (unsigned piece : llvm::seq(plan.along().unroll)) {
    for (unsigned lane : llvm::seq(plan.x.lanes))
      visit(piece, lane, [&] { body(plan.unrollsX() ? 0 : lane); });
  }
}

void TileEmitter::forEachRow(function_ref<void(unsigned)> body) {
  for (unsigned row : llvm::seq(getNumRows()))
    visit(0, row, [&] { body(row); });
}

Value TileEmitter::getMask(const BlockAxis &axis) {
  const Place &place = *getPlace(axis);
  if (&axis != &plan.x || !mayBeShort() || currentLane == 0)
    return place.exists;
  Value coordinate = index.add(place.coordinates.back(), currentLane);
  return both(builder, place.exists, index.less(coordinate, getLaneExtent()));
}

/// Elements that differ only where a node does not vary share its value.
TileEmitter::Key TileEmitter::getKey(NodeId id) const {
  uint64_t varies = graph.getNodes()[id].dims;
  bool variesByLane =
      currentLane > 0 && (varies & getDimMask(plan.x.loops.back())) != 0;
  return {id, (varies & plan.along().dims) != 0 ? currentPiece : 0,
          variesByLane ? currentLane : 0};
}

void TileEmitter::branchOnWholeTile(Value tile, function_ref<void()> body) {
  int64_t length =
      int64_t{plan.schedule.getTeam()} * plan.x.unroll * plan.x.lanes;
  Value numWhole = plan.host.div(getLaneExtent(), plan.host.constant(length));
  auto branch = scf::IfOp::create(builder, index.less(tile, numWhole),
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  for (bool isWhole : {true, false}) {
    llvm::SaveAndRestore outside(isInWholeTile, isWhole);
    builder.setInsertionPointToStart(isWhole ? branch.thenBlock()
                                             : branch.elseBlock());
    emitRegion(body);
  }
}

void TileEmitter::emitRegion(function_ref<void()> body) {
  llvm::SaveAndRestore keptOutside(kept);
  llvm::SaveAndRestore placesOutside(places);
  body();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value TileEmitter::emitAddress(const KernelNode &node) {
  return index.toIndex(index.expand(graph.getAddress(node), dims));
}

Value TileEmitter::load(const KernelNode &node, unsigned width) {
  Value buffer = buffers[node.buffer];
  Type type = getElementTypeOrSelf(buffer);
  if (width > 1)
    type = VectorType::get(width, type);
  auto access = [&]() -> Value {
    if (width == 1)
      return memref::LoadOp::create(builder, buffer, emitAddress(node));
    return vector::LoadOp::create(builder, cast<VectorType>(type), buffer,
                                  emitAddress(node));
  };
  return emitOrZero(builder, emitGuards(node.access.guards), type, access);
}

Value TileEmitter::emitLoad(const KernelNode &node) {
  NodeId id = getId(node);
  if (plan.accesses[id].isTiled) {
    Value row =
        index.mulAdd(plan.y.threads, currentPiece, getThreadAlong(plan.y));
    Value column =
        index.mulAdd(getThreadAlong(plan.x), plan.x.lanes, currentLane);
    return memref::LoadOp::create(
        builder, sharedTiles[id],
        index.toIndex(index.mulAdd(row, plan.getTilePitch(), column)));
  }
  unsigned width = getWidth(id);
  if (width == 1)
    return load(node, 1);
  if (currentLane % width == 0)
    wides[id].loaded = load(node, width);
  return vector::ExtractOp::create(builder, wides[id].loaded,
                                   currentLane % width);
}

Value TileEmitter::getStoreMask(const KernelNode &node) {
  bool isWholeTeams = plan.hasRows() && !graph.variesWithinRow(node);
  Value along = isWholeTeams ? index.isZero(getThreadAlong(plan.along()))
                             : getMask(plan.along());
  return both(builder, along, getMask(plan.across()));
}

void TileEmitter::emitStore(const KernelNode &node, Value value) {
  Value buffer = buffers[node.buffer];
  unsigned width = getWidth(getId(node));
  Wide &wide = wides[getId(node)];
  if (currentLane % width == 0)
    wide = {.address = emitAddress(node)};
  wide.toStore.push_back(value);
  if (wide.toStore.size() < width)
    return;

  emitIf(builder, getStoreMask(node), [&] {
    if (width == 1) {
      memref::StoreOp::create(builder, value, buffer, wide.address);
      return;
    }
    Value all = vector::FromElementsOp::create(
        builder, VectorType::get(width, value.getType()), wide.toStore);
    vector::StoreOp::create(builder, all, buffer, wide.address);
  });
}

/// Copies a load's part of the tile to shared memory, with neighbouring threads
/// along y.
void TileEmitter::fillTile(NodeId id) {
  unsigned width = plan.accesses[id].width;
  Axis x(plan.host, graph, plan.x.loops, 1);
  Axis y(plan.host, graph, plan.y.loops, width);
  int64_t height = plan.getTileHeight() / width;
  auto divides = [](int64_t length, const Axis &axis) {
    std::optional<int64_t> size = getConstantIntValue(axis.size);
    return size && *size % length == 0;
  };

  SmallVector<std::pair<Value, Value>> pieces;
  unsigned threads = plan.schedule.getThreads();
  for (unsigned first = 0; first < height * plan.getTileWidth();
       first += threads) {
    auto [column, row] = index.divide(index.add(block.getThread(), first),
                                      plan.host.constant(height));
    setDims(x, locate(x, index.mulAdd(tiles[0], plan.getTileWidth(), column),
                      divides(plan.getTileWidth(), x)));
    setDims(y,
            locate(y, index.mulAdd(tiles[1], height, row), divides(height, y)));
    pieces.emplace_back(
        load(graph.getNodes()[id], width),
        index.mulAdd(row, int64_t{width} * plan.getTilePitch(), column));
  }
  for (auto [piece, slot] : pieces) {
    for (unsigned lane : llvm::seq(width))
      memref::StoreOp::create(
          builder,
          width == 1 ? piece : vector::ExtractOp::create(builder, piece, lane),
          sharedTiles[id],
          index.toIndex(index.add(slot, int64_t{lane} * plan.getTilePitch())));
  }
}

void TileEmitter::preload(ArrayRef<NodeId> loads) {
  SmallVector<NodeId> direct, tiled;
  for (NodeId id : loads)
    (plan.accesses[id].isTiled ? tiled : direct).push_back(id);
  // The indices of a gather may be in a tile, which is not filled yet.
  if (!tiled.empty())
    llvm::erase_if(
        direct, [&](NodeId id) { return graph.getNodes()[id].isGathered(); });
  forEachElement([&](unsigned) { emitNodes(direct); });
  if (tiled.empty())
    return;

  auto types = llvm::map_to_vector(tiled, [&](NodeId id) {
    return getElementTypeOrSelf(buffers[graph.getNodes()[id].buffer]);
  });
  SmallVector<Value> arrays = block.takeShared(
      types, int64_t{plan.getTilePitch()} * plan.getTileHeight());
  for (auto [id, array] : llvm::zip_equal(tiled, arrays)) {
    sharedTiles[id] = array;
    fillTile(id);
  }
  block.synchronize();
}
