//===- SpirvTypes.cpp - Types that SPIR-V handles only in part ------------===//

#include "SpirvTypes.h"

#include "Mgb/Dialect/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::mgb;

/// After `mgb-lower-device-math`, SPIR-V kernels only move f16 and bf16.
static void keepHalvesAsBits(ModuleOp kernels) {
  Type bits = IntegerType::get(kernels.getContext(), 16);
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](FloatType type) -> Type { return isHalfFloat(type) ? bits : type; });
  replacer.addReplacement([&](FloatAttr number) -> Attribute {
    if (!isHalfFloat(number.getType()))
      return number;
    return IntegerAttr::get(bits, number.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr numbers) -> Attribute {
    return isHalfFloat(numbers.getElementType()) ? numbers.bitcast(bits)
                                                 : Attribute(numbers);
  });
  replacer.recursivelyReplaceElementsIn(kernels, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Bodies take a bool to be unsigned.
static void orderBoolsAsIntegers(Operation *op) {
  if (!isa<arith::CmpIOp, arith::MaxUIOp, arith::MinUIOp>(op) ||
      !op->getOperand(0).getType().isInteger(1))
    return;
  IRRewriter rewriter(op);
  if (isa<arith::MaxUIOp>(op)) {
    rewriter.replaceOpWithNewOp<arith::OrIOp>(op, op->getOperands());
  } else if (isa<arith::MinUIOp>(op)) {
    rewriter.replaceOpWithNewOp<arith::AndIOp>(op, op->getOperands());
  } else {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(arith::ExtUIOp::create(rewriter, op->getLoc(),
                                         rewriter.getI32Type(), operand.get()));
  }
}

void mgb::fitTypesToSpirv(ModuleOp kernels) {
  keepHalvesAsBits(kernels);
  kernels.walk(orderBoolsAsIntegers);
}
