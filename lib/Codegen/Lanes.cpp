//===- Lanes.cpp - Code that cares how many lanes a value has -------------===//

#include "Lanes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::mgb {

int64_t getLaneCount(Expr x) {
  auto vectorType = dyn_cast<VectorType>(x.getType());
  return vectorType ? vectorType.getNumElements() : 1;
}

/// `count` lanes of `x` from `first`. The last lane is repeated as padding,
/// since an arbitrary value could send a function down its slow path.
static Expr takeLanes(Expr x, int64_t first, int64_t count) {
  int64_t length = getLaneCount(x);
  if (first == 0 && count == length)
    return x;
  auto mask = llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) {
    return std::min(first + lane, length - 1);
  });
  return x.wrap(vector::ShuffleOp::create(x.getBuilder(), x, x, mask));
}

/// Joins vectors of one length. The result may have spare lanes at its end,
/// because LLVM shuffles only operands of equal length.
static Expr concatenate(ArrayRef<Expr> pieces) {
  if (pieces.size() == 1)
    return pieces.front();
  size_t half = llvm::bit_ceil(pieces.size()) / 2;
  Expr low = concatenate(pieces.take_front(half));
  int64_t length = getLaneCount(low);
  Expr high = takeLanes(concatenate(pieces.drop_front(half)), 0, length);
  return low.wrap(vector::ShuffleOp::create(
      low.getBuilder(), low, high, llvm::to_vector(llvm::seq(2 * length))));
}

static Expr mapScalars(ArrayRef<Expr> operands, int64_t lanes,
                       function_ref<Expr(ValueRange)> emit) {
  ImplicitLocOpBuilder &b = operands.front().getBuilder();
  Expr result = emit(llvm::map_to_vector(operands, [&](Expr x) -> Value {
    return vector::BroadcastOp::create(b, VectorType::get(lanes, x.getType()),
                                       x);
  }));
  return result.wrap(vector::ExtractOp::create(b, result, 0));
}

Expr mapInPieces(ArrayRef<Expr> operands, int64_t lanes,
                 function_ref<Expr(ValueRange)> emit) {
  if (!isa<VectorType>(operands.front().getType()))
    return mapScalars(operands, lanes, emit);
  int64_t length = getLaneCount(operands.front());
  SmallVector<Expr, 4> results;
  for (int64_t first = 0; first < length; first += lanes)
    results.push_back(emit(llvm::map_to_vector(operands, [&](Expr x) -> Value {
      return takeLanes(x, first, lanes);
    })));
  return takeLanes(concatenate(results), 0, length);
}

Expr selectRarely(Expr isRare, function_ref<Expr()> emitRare, Expr usual) {
  ImplicitLocOpBuilder &b = usual.getBuilder();
  Value anyIsRare = isRare;
  if (isa<VectorType>(isRare.getType()))
    anyIsRare =
        vector::ReductionOp::create(b, vector::CombiningKind::OR, anyIsRare);

  auto branch = scf::IfOp::create(b, usual.getType(), anyIsRare,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, Value(select(isRare, emitRare(), usual)));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, Value(usual));
  return usual.wrap(branch.getResult(0));
}

} // namespace mlir::mgb
