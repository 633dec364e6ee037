//===- Quotients.cpp - Divisions that need no divider ---------------------===//

#include "Quotients.h"

#include "Expr.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace mlir::mgb;

/// The values that `dividend` can take, if it is a converted small integer.
static std::optional<llvm::iota_range<int>> getSmallRange(Value dividend) {
  Operation *cast = dividend.getDefiningOp();
  if (!isa_and_present<arith::SIToFPOp, arith::UIToFPOp>(cast))
    return std::nullopt;
  unsigned bits =
      getElementTypeOrSelf(cast->getOperand(0)).getIntOrFloatBitWidth();
  if (bits > 16)
    return std::nullopt;
  int least = isa<arith::SIToFPOp>(cast) ? -(1 << (bits - 1)) : 0;
  return llvm::seq(least, least + (1 << bits));
}

void mgb::replaceSmallQuotients(ModuleOp module) {
  module.walk([](arith::DivFOp op) {
    APFloat constant(0.0F);
    auto range = getSmallRange(op.getLhs());
    if (!range || !getElementTypeOrSelf(op.getType()).isF32() ||
        !matchPattern(op.getRhs(), m_ConstantFloat(&constant)) ||
        !constant.isNormal() || constant.getExactInverse(nullptr))
      return;
    float divisor = constant.convertToFloat();
    float high = 1 / divisor;
    auto low = static_cast<float>(1.0 / divisor - high);
    auto isExact = [&](int number) {
      auto x = static_cast<float>(number);
      return std::bit_cast<uint32_t>(std::fma(x, high, x * low)) ==
             std::bit_cast<uint32_t>(x / divisor);
    };
    if (!llvm::all_of(*range, isExact))
      return;
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    Expr x(builder, op.getLhs());
    op.replaceAllUsesWith(Value(mulAdd(x, high, x * low, Fma::Yes)));
    op.erase();
  });
}
