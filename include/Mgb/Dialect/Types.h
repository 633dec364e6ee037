//===- Types.h - Element and array types ------------------------*- C++ -*-===//

#ifndef MGB_DIALECT_TYPES_H
#define MGB_DIALECT_TYPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace mlir::mgb {

inline constexpr size_t kMaxRank = 16;

/// f16, bf16, f32, f64, i1, i8 to i64, or ui8 to ui64.
bool isElementType(Type type);

/// An element, or a ranked tensor or strided memref of elements.
bool isArrayType(Type type);

/// f16 and bf16, which compute in f32.
inline bool isHalfFloat(Type type) { return type.isF16() || type.isBF16(); }

/// The static shape of an array; a scalar has rank 0.
ArrayRef<int64_t> getShape(Value array);

/// The array type `type` with other elements.
Type withElementType(Type type, Type elementType);

/// The tensor that stands for a memref; any other type as it is.
Type getValueType(Type type);

/// "8x?x5", or "scalar" for rank 0.
std::string formatShape(ArrayRef<int64_t> shape);

} // namespace mlir::mgb

#endif // MGB_DIALECT_TYPES_H
