//===- Storage.cpp - How kernels see a fusion's operands ------------------===//

#include "Mgb/Codegen/Storage.h"

#include "Mgb/Codegen/ElementBody.h"
#include "Mgb/Transforms/Rewrites.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::mgb;

Type mgb::getRegisterType(Type elementType) {
  if (!elementType.isUnsignedInteger())
    return elementType;
  return IntegerType::get(elementType.getContext(),
                          elementType.getIntOrFloatBitWidth());
}

Type mgb::getStorageType(Type type) {
  Type element = getRegisterType(getElementTypeOrSelf(type));
  if (isa<MemRefType>(type) && element.isInteger(1))
    element = IntegerType::get(type.getContext(), 8);
  return withElementType(type, element);
}

SmallVector<Value> mgb::castToStorage(ImplicitLocOpBuilder &builder,
                                      ValueRange operands) {
  return llvm::map_to_vector(operands, [&](Value operand) {
    return castTo(builder, getStorageType(operand.getType()), operand);
  });
}

Value mgb::fromMemory(ImplicitLocOpBuilder &builder, Value value,
                      Type elementType) {
  if (!elementType.isInteger(1))
    return value;
  return emitCast(builder, value, builder.getI8Type(), elementType);
}

Value mgb::toMemory(ImplicitLocOpBuilder &builder, Value value) {
  if (!getElementTypeOrSelf(value).isInteger(1))
    return value;
  return emitCast(builder, value, builder.getI1Type(), builder.getI8Type());
}

SmallVector<Value> mgb::materializeSymbols(ImplicitLocOpBuilder &builder,
                                           const KernelGraph &graph,
                                           ValueRange operands) {
  return llvm::map_to_vector(
      graph.getSymbols(), [&](const KernelSymbol &symbol) -> Value {
        Value operand = operands[symbol.operand];
        if (symbol.kind == KernelSymbol::Index)
          return operand;
        if (isa<TensorType>(operand.getType()))
          return tensor::DimOp::create(builder, operand, symbol.axis);
        if (symbol.kind == KernelSymbol::Extent)
          return memref::DimOp::create(builder, operand, symbol.axis);
        auto layout =
            memref::ExtractStridedMetadataOp::create(builder, operand);
        return symbol.kind == KernelSymbol::Offset
                   ? Value(layout.getOffset())
                   : layout.getStrides()[symbol.axis];
      });
}
