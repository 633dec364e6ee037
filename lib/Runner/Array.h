//===- Array.h - A dense array that owns its elements -----------*- C++ -*-===//

#ifndef MGB_LIB_RUNNER_ARRAY_H
#define MGB_LIB_RUNNER_ARRAY_H

#include "Mgb/Runtime/Runtime.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

enum class Order : uint8_t { RowMajor, ColumnMajor };

/// Elements are numbered as they lie in memory, from a 64-byte boundary.
class Array {
public:
  /// How many bytes such an array has, unless that overflows.
  static std::optional<size_t> countBytes(DLDataType type,
                                          ArrayRef<int64_t> shape);

  static llvm::Expected<Array> zeros(DLDataType type, ArrayRef<int64_t> shape,
                                     Order order = Order::RowMajor);

  llvm::Expected<Array> clone() const;

  DLDataType getType() const { return type; }
  ArrayRef<int64_t> getShape() const { return shape; }
  Order getOrder() const { return order; }
  size_t getElementBytes() const { return type.bits / 8; }
  size_t size() const { return numBytes / getElementBytes(); }
  MutableArrayRef<char> getBytes() const { return {memory.get(), numBytes}; }

  /// Valid for as long as the array is, even if it moves.
  DLTensor getTensor() const;

  /// Null unless the elements are floats.
  const llvm::fltSemantics *getFloatSemantics() const;

  llvm::APSInt getBits(size_t index) const;
  void setBits(size_t index, const APInt &bits);
  double getAsDouble(size_t index) const;
  std::string formatElement(size_t index) const;

  /// Such as "8x5xf32".
  std::string formatType() const;

private:
  DLDataType type = {};
  Order order = Order::RowMajor;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  size_t numBytes = 0;
  std::unique_ptr<char, llvm::FreeDeleter> memory;
};

/// The type, the least, greatest and mean element, and how many are NaN.
std::string summarize(const Array &array);

} // namespace mlir::mgb

#endif // MGB_LIB_RUNNER_ARRAY_H
