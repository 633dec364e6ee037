//===- MemRefParts.cpp - Memrefs as pointers and integers -----------------===//

#include "Mgb/Conversion/MemRefParts.h"

#include "Mgb/Transforms/Rewrites.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::mgb;

MemRefParts mlir::mgb::splitMemRef(ImplicitLocOpBuilder &builder,
                                   const LLVMTypeConverter &converter,
                                   Value memref) {
  Location loc = builder.getLoc();
  auto type = cast<MemRefType>(memref.getType());
  MemRefDescriptor descriptor(
      castTo(builder, converter.convertType(type), memref));
  MemRefParts parts;
  parts.data = descriptor.bufferPtr(builder, loc, converter, type);
  for (auto [axis, stride] :
       llvm::enumerate(type.getStridesAndOffset().first)) {
    if (type.isDynamicDim(axis))
      parts.extents.push_back(descriptor.size(builder, loc, axis));
    if (ShapedType::isDynamic(stride))
      parts.strides.push_back(descriptor.stride(builder, loc, axis));
  }
  return parts;
}

Value mlir::mgb::joinMemRef(ImplicitLocOpBuilder &builder,
                            const LLVMTypeConverter &converter, MemRefType type,
                            const MemRefParts &parts) {
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    offset = 0;
  auto constant = [&](int64_t value) -> Value {
    return LLVM::ConstantOp::create(builder, builder.getI64Type(), value);
  };
  Value base = parts.data;
  if (offset != 0)
    base = LLVM::GEPOp::create(builder, base.getType(),
                               converter.convertType(type.getElementType()),
                               base, constant(-offset));

  SmallVector<Value> fields = {base, base, constant(offset)};
  auto append = [&](ArrayRef<int64_t> statics, ArrayRef<Value> dynamics) {
    for (int64_t value : statics)
      fields.push_back(ShapedType::isDynamic(value) ? dynamics.consume_front()
                                                    : constant(value));
  };
  append(type.getShape(), parts.extents);
  append(strides, parts.strides);
  return castTo(builder, type,
                MemRefDescriptor::pack(builder, builder.getLoc(), converter,
                                       type, fields));
}
