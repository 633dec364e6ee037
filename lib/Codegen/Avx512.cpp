//===- Avx512.cpp - Instructions that LLVM has no portable form of --------===//

#include "Avx512.h"

#include "Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::mgb {

static Expr callIntrinsic(Expr like, const Twine &name, ValueRange arguments) {
  ImplicitLocOpBuilder &b = like.getBuilder();
  return like.wrap(LLVM::CallIntrinsicOp::create(
                       b, like.getType(),
                       b.getStringAttr("llvm.x86.avx512." + name), arguments)
                       .getResult(0));
}

/// Applies an instruction that has a masked form for each register width.
static Expr emitInstruction(StringRef name, ArrayRef<Expr> operands,
                            std::optional<int> immediate = {}) {
  constexpr int kCurrentRoundingMode = 4;
  Expr x = operands.front();
  ImplicitLocOpBuilder &b = x.getBuilder();
  int64_t bits = std::clamp<int64_t>(
      llvm::PowerOf2Ceil(getLaneCount(x) * x.getBitWidth()), 128, 512);
  int64_t lanes = bits / x.getBitWidth();
  std::string intrinsic =
      llvm::formatv("mask.{0}.p{1}.{2}", name, x.isF64() ? 'd' : 's', bits);

  return mapInPieces(operands, lanes, [&](ValueRange piece) {
    SmallVector<Value> arguments(piece);
    auto addInteger = [&](int64_t value, int64_t width) {
      arguments.push_back(arith::ConstantIntOp::create(b, value, width));
    };
    if (immediate)
      addInteger(*immediate, 32);
    arguments.push_back(piece.front());
    addInteger(/*all lanes*/ -1, std::max<int64_t>(lanes, 8));
    if (bits == 512)
      addInteger(kCurrentRoundingMode, 32);
    return callIntrinsic(x.wrap(piece.front()), intrinsic, arguments);
  });
}

Expr avx512::scale(Expr x, Expr n) { return emitInstruction("scalef", {x, n}); }

Expr avx512::getExponent(Expr x) { return emitInstruction("getexp", x); }

Expr avx512::getMantissa(Expr x) {
  constexpr int kUnsignedOrNan = 0b1100;
  return emitInstruction("getmant", x, kUnsignedOrNan);
}

Expr avx512::maxNumber(Expr x, Expr y) {
  constexpr int kLargerWithItsSign = 0b0101;
  return emitInstruction("range", {x, y}, kLargerWithItsSign);
}

Expr avx512::minNumber(Expr x, Expr y) {
  constexpr int kSmallerWithItsSign = 0b0100;
  return emitInstruction("range", {x, y}, kSmallerWithItsSign);
}

Expr avx512::evaluate(const Pieces &pieces, Expr a) {
  constexpr size_t kCount = 16;
  constexpr int kBitsBelowIndex = 21;
  return mapInPieces(a, kCount, [&](ValueRange piece) {
    Expr x = a.wrap(piece.front());
    Expr index =
        mulAdd(x, pieces.scale, 2, Fma::Yes).toBits() >> kBitsBelowIndex;
    auto read = [&](size_t row) {
      auto entries =
          llvm::to_vector_of<float>(pieces.table.slice(row * kCount, kCount));
      Value table = arith::ConstantOp::create(
          x.getBuilder(), DenseElementsAttr::get(cast<VectorType>(x.getType()),
                                                 ArrayRef(entries)));
      return callIntrinsic(x, "permvar.sf.512", {table, Value(index)});
    };

    Expr r = x - read(0);
    size_t row = pieces.table.size() / kCount - 1;
    Expr sum = read(row);
    while (--row > 0)
      sum = mulAdd(sum, r, read(row), Fma::Yes);
    return sum;
  });
}

} // namespace mlir::mgb
