//===- DLPack.cpp - Element types as the runtime knows them ---------------===//

#include "Mgb/Conversion/DLPack.h"

std::optional<DLDataType> mlir::mgb::getDLDataType(Type type) {
  if (type.isIndex())
    return DLDataType{kDLInt, 64, 1};
  if (type.isInteger(1))
    return DLDataType{MGB_DL_BOOL, 8, 1};
  if (type.isBF16())
    return DLDataType{kDLBfloat, 16, 1};
  if (type.isF16() || type.isF32() || type.isF64())
    return DLDataType{kDLFloat, uint8_t(type.getIntOrFloatBitWidth()), 1};
  for (uint8_t bits : {8, 16, 32, 64})
    if (type.isInteger(bits))
      return DLDataType{uint8_t(type.isUnsignedInteger() ? kDLUInt : kDLInt),
                        bits, 1};
  return std::nullopt;
}
