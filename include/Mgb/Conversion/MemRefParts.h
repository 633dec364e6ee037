//===- MemRefParts.h - Memrefs as pointers and integers ---------*- C++ -*-===//
//
// The runtime knows nothing of memref descriptors, so a memref crosses it as
// only what its type leaves open. The casts that these functions build vanish
// in the conversion to LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CONVERSION_MEMREFPARTS_H
#define MGB_CONVERSION_MEMREFPARTS_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/IR/Builders.h"

namespace mlir::mgb {

struct MemRefParts {
  /// Points to the element at index zero.
  Value data;
  /// The dynamic extents and dynamic strides, as i64.
  SmallVector<Value> extents;
  SmallVector<Value> strides;
};

/// `memref` must have a strided layout.
MemRefParts splitMemRef(ImplicitLocOpBuilder &builder,
                        const LLVMTypeConverter &converter, Value memref);

Value joinMemRef(ImplicitLocOpBuilder &builder,
                 const LLVMTypeConverter &converter, MemRefType type,
                 const MemRefParts &parts);

} // namespace mlir::mgb

#endif // MGB_CONVERSION_MEMREFPARTS_H
