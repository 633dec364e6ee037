//===- MaskedMoves.cpp - Masked accesses that LLVM does badly -------------===//

#include "MaskedMoves.h"

#include "Mgb/Dialect/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;

/// Up to here, a branch for each lane is the smaller code.
static constexpr int64_t kMaxBranchedLanes = 4;

/// A run of at least this many lanes is copied so many at a time.
static constexpr int64_t kPieceLanes = 8;

namespace {

/// A masked load, store, gather or scatter.
struct MaskedMove {
  Operation *op;
  Value base;
  ValueRange indices;
  /// Each lane's distance from the indices; null if the lanes are contiguous.
  Value offsets;
  Value mask;
  /// What is stored, or what the masked lanes load as.
  Value value;

  bool isLoad() const { return op->getNumResults() == 1; }
  VectorType getType() const { return cast<VectorType>(value.getType()); }
};

class MoveExpander {
public:
  MoveExpander(func::FuncOp function, TargetAttr target)
      : function(function), target(target),
        builder(function.getLoc(), function.getContext()) {}

  void expand(const MaskedMove &move);

private:
  enum Role : unsigned { Values, Mask, Offsets };

  bool isNative(const MaskedMove &move) const;
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(builder, value);
  }
  Value spill(Value vector, Role role);
  Value moveWhole(const MaskedMove &move);
  void copy(const MaskedMove &move, Value values, Value lane, Value offset,
            int64_t count);
  void copySetLanes(const MaskedMove &move, Value values, Value first,
                    Value end);
  void copyRunOrLanes(const MaskedMove &move, Value values);
  Value moveInParts(const MaskedMove &move);
  Value moveByTest(const MaskedMove &move);

  func::FuncOp function;
  TargetAttr target;
  ImplicitLocOpBuilder builder;
  DenseMap<std::pair<Type, unsigned>, Value> buffers;
};

} // namespace

static std::optional<MaskedMove> matchMove(Operation *operation) {
  return TypeSwitch<Operation *, std::optional<MaskedMove>>(operation)
      .Case([](vector::MaskedLoadOp op) {
        return MaskedMove{op, op.getBase(), op.getIndices(),
                          {}, op.getMask(), op.getPassThru()};
      })
      .Case([](vector::MaskedStoreOp op) {
        return MaskedMove{op, op.getBase(), op.getIndices(),
                          {}, op.getMask(), op.getValueToStore()};
      })
      .Case([](vector::GatherOp op) {
        return MaskedMove{
            op,           op.getBase(),    op.getOffsets(), op.getIndices(),
            op.getMask(), op.getPassThru()};
      })
      .Case([](vector::ScatterOp op) {
        return MaskedMove{
            op,           op.getBase(),        op.getOffsets(), op.getIndices(),
            op.getMask(), op.getValueToStore()};
      })
      .Default(std::nullopt);
}

bool MoveExpander::isNative(const MaskedMove &move) const {
  bool isWide = move.getType().getElementTypeBitWidth() >= 32;
  if (move.offsets)
    return isWide && target.hasFeature("avx512f");
  return target.hasFeature(isWide ? "avx" : "avx512bw");
}

Value MoveExpander::spill(Value vector, Role role) {
  auto type = cast<VectorType>(vector.getType());
  Value &buffer = buffers[{type, role}];
  if (!buffer) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&function.front());
    buffer = memref::AllocaOp::create(
        builder, MemRefType::get(type.getShape(), type.getElementType()));
  }
  vector::StoreOp::create(builder, vector, buffer, constant(0));
  return buffer;
}

/// These give what is loaded, or null.
Value MoveExpander::moveWhole(const MaskedMove &move) {
  if (move.isLoad())
    return vector::LoadOp::create(builder, move.getType(), move.base,
                                  move.indices);
  vector::StoreOp::create(builder, move.value, move.base, move.indices);
  return {};
}

/// Copies `count` lanes between memory and the spilled `values`.
void MoveExpander::copy(const MaskedMove &move, Value values, Value lane,
                        Value offset, int64_t count) {
  std::pair source(values, lane);
  std::pair<Value, Value> destination(
      move.base, arith::AddIOp::create(builder, move.indices.front(), offset));
  if (move.isLoad())
    std::swap(source, destination);
  auto type = VectorType::get(count, move.getType().getElementType());
  vector::StoreOp::create(
      builder,
      vector::LoadOp::create(builder, type, source.first, source.second),
      destination.first, destination.second);
}

void MoveExpander::copySetLanes(const MaskedMove &move, Value values,
                                Value first, Value end) {
  OpBuilder::InsertionGuard guard(builder);
  Value flags =
      spill(arith::ExtUIOp::create(
                builder, move.getType().clone(builder.getI8Type()), move.mask),
            Mask);
  Value offsets = move.offsets ? spill(move.offsets, Offsets) : Value();

  auto loop = scf::ForOp::create(builder, first, end, constant(1));
  builder.setInsertionPointToStart(loop.getBody());
  Value lane = loop.getInductionVar();
  Value isSet =
      arith::TruncIOp::create(builder, builder.getI1Type(),
                              memref::LoadOp::create(builder, flags, lane));
  builder.setInsertionPointToStart(
      scf::IfOp::create(builder, isSet).thenBlock());
  Value offset =
      offsets ? memref::LoadOp::create(builder, offsets, lane) : lane;
  if (!offset.getType().isIndex())
    offset =
        arith::IndexCastOp::create(builder, builder.getIndexType(), offset);
  copy(move, values, lane, offset, 1);
}

/// The masks of tails and of concats are runs. A run's last piece overlaps the
/// one before it.
void MoveExpander::copyRunOrLanes(const MaskedMove &move, Value values) {
  OpBuilder::InsertionGuard guard(builder);
  int64_t lanes = move.getType().getNumElements();
  Value bits = vector::ExtractOp::create(
      builder,
      vector::BitCastOp::create(
          builder, VectorType::get(1, builder.getIntegerType(lanes)),
          move.mask),
      0);
  auto toIndex = [&](Value count) -> Value {
    return arith::IndexCastUIOp::create(builder, builder.getIndexType(), count);
  };
  Value first = toIndex(LLVM::CountTrailingZerosOp::create(
      builder, bits.getType(), bits, /*is_zero_poison=*/false));
  Value end = arith::SubIOp::create(
      builder, constant(lanes),
      toIndex(LLVM::CountLeadingZerosOp::create(builder, bits.getType(), bits,
                                                /*is_zero_poison=*/false)));
  Value count = toIndex(LLVM::CtPopOp::create(builder, bits));
  Value isLongRun = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::eq, count,
      arith::MaxSIOp::create(builder,
                             arith::SubIOp::create(builder, end, first),
                             constant(kPieceLanes)));

  auto branch = scf::IfOp::create(builder, isLongRun, /*withElseRegion=*/true);
  builder.setInsertionPointToStart(branch.elseBlock());
  copySetLanes(move, values, first, end);

  builder.setInsertionPointToStart(branch.thenBlock());
  Value last = arith::SubIOp::create(builder, end, constant(kPieceLanes));
  auto loop = scf::ForOp::create(builder, first, end, constant(kPieceLanes));
  builder.setInsertionPointToStart(loop.getBody());
  Value lane = arith::MinSIOp::create(builder, loop.getInductionVar(), last);
  copy(move, values, lane, lane, kPieceLanes);
}

Value MoveExpander::moveInParts(const MaskedMove &move) {
  VectorType type = move.getType();
  Value values = spill(move.value, Values);
  if (!move.offsets && type.getNumElements() > kPieceLanes)
    copyRunOrLanes(move, values);
  else
    copySetLanes(move, values, constant(0), constant(type.getNumElements()));
  return move.isLoad()
             ? vector::LoadOp::create(builder, type, values, constant(0))
             : Value();
}

Value MoveExpander::moveByTest(const MaskedMove &move) {
  Value isFull = vector::ReductionOp::create(
      builder, vector::CombiningKind::AND, move.mask);
  auto branch = scf::IfOp::create(builder, move.op->getResultTypes(), isFull,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (bool whole : {true, false}) {
    builder.setInsertionPointToEnd(whole ? branch.thenBlock()
                                         : branch.elseBlock());
    Value loaded = whole ? moveWhole(move) : moveInParts(move);
    scf::YieldOp::create(builder, ArrayRef(loaded).take_front(loaded ? 1 : 0));
  }
  return move.isLoad() ? branch.getResult(0) : Value();
}

void MoveExpander::expand(const MaskedMove &move) {
  VectorType type = move.getType();
  if (type.getRank() != 1 || type.isScalable() ||
      type.getElementType().isIndex() ||
      type.getElementTypeBitWidth() % 8 != 0 ||
      !isa<MemRefType>(move.base.getType()) || move.indices.size() != 1)
    return;
  builder.setLoc(move.op->getLoc());
  builder.setInsertionPoint(move.op);

  if (DenseElementsAttr known; matchPattern(move.mask, m_Constant(&known))) {
    auto flags = known.getValues<bool>();
    if (move.isLoad() || move.offsets || llvm::count(flags, true) != 1)
      return;
    int64_t lane = llvm::find(flags, true) - flags.begin();
    Value address =
        arith::AddIOp::create(builder, move.indices.front(), constant(lane));
    memref::StoreOp::create(
        builder, vector::ExtractOp::create(builder, move.value, lane),
        move.base, address);
  } else if (isNative(move) || type.getNumElements() <= kMaxBranchedLanes) {
    return;
  } else if (Value loaded =
                 move.offsets ? moveInParts(move) : moveByTest(move)) {
    move.op->getResult(0).replaceAllUsesWith(loaded);
  }
  move.op->erase();
}

void mgb::expandMaskedMoves(ModuleOp module) {
  TargetAttr target = getOrSetTarget(module);
  for (auto function : module.getOps<func::FuncOp>()) {
    MoveExpander expander(function, target);
    function.walk([&](Operation *op) {
      if (std::optional<MaskedMove> move = matchMove(op))
        expander.expand(*move);
    });
  }
}
