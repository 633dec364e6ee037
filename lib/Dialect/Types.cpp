//===- Types.cpp - Element and array types --------------------------------===//

#include "Mgb/Dialect/Types.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

bool mgb::isElementType(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  if (!integer)
    return isHalfFloat(type) || type.isF32() || type.isF64();
  return integer.isSignlessInteger(1) ||
         (!integer.isSigned() &&
          llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth()));
}

bool mgb::isArrayType(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return !tensor.getEncoding() && isElementType(tensor.getElementType());
  if (auto buffer = dyn_cast<MemRefType>(type))
    return buffer.isStrided() && isElementType(buffer.getElementType());
  return isElementType(type);
}

ArrayRef<int64_t> mgb::getShape(Value array) {
  auto shaped = dyn_cast<ShapedType>(array.getType());
  return shaped ? shaped.getShape() : ArrayRef<int64_t>();
}

Type mgb::withElementType(Type type, Type elementType) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(elementType) : elementType;
}

Type mgb::getValueType(Type type) {
  if (auto buffer = dyn_cast<MemRefType>(type))
    return RankedTensorType::get(buffer.getShape(), buffer.getElementType());
  return type;
}

std::string mgb::formatShape(ArrayRef<int64_t> shape) {
  if (shape.empty())
    return "scalar";
  auto format = [](int64_t extent) {
    return ShapedType::isStatic(extent) ? std::to_string(extent) : "?";
  };
  return llvm::join(llvm::map_range(shape, format), "x");
}
