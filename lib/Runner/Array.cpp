//===- Array.cpp - A dense array that owns its elements -------------------===//

#include "Array.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cmath>

using namespace mlir;
using namespace mlir::mgb;

std::optional<size_t> Array::countBytes(DLDataType type,
                                        ArrayRef<int64_t> shape) {
  int64_t bytes = type.bits / 8;
  for (int64_t extent : shape)
    if (extent != 0 && llvm::MulOverflow(bytes, extent, bytes))
      return std::nullopt;
  return llvm::is_contained(shape, 0) ? 0 : bytes;
}

llvm::Expected<Array> Array::zeros(DLDataType type, ArrayRef<int64_t> shape,
                                   Order order) {
  Array array;
  array.type = type;
  array.order = order;
  array.shape = shape;
  if (std::optional<size_t> bytes = countBytes(type, shape)) {
    array.numBytes = *bytes;
    array.memory.reset(static_cast<char *>(std::aligned_alloc(
        MGB_WORKSPACE_ALIGNMENT,
        llvm::alignTo(*bytes + 1, MGB_WORKSPACE_ALIGNMENT))));
  }
  if (!array.memory)
    return llvm::createStringError("cannot allocate an array of type " +
                                   array.formatType());
  llvm::fill(array.getBytes(), 0);

  array.strides.resize(shape.size());
  int64_t stride = 1;
  for (size_t i : llvm::seq(shape.size())) {
    size_t axis = order == Order::ColumnMajor ? i : shape.size() - 1 - i;
    array.strides[axis] = stride;
    stride *= shape[axis];
  }
  return array;
}

llvm::Expected<Array> Array::clone() const {
  llvm::Expected<Array> copy = zeros(type, shape, order);
  if (copy)
    llvm::copy(getBytes(), copy->getBytes().begin());
  return copy;
}

DLTensor Array::getTensor() const {
  return {.data = memory.get(),
          .device = {kDLCPU, 0},
          .ndim = int(shape.size()),
          .dtype = type,
          .shape = const_cast<int64_t *>(shape.data()),
          .strides = const_cast<int64_t *>(strides.data()),
          .byte_offset = 0};
}

const llvm::fltSemantics *Array::getFloatSemantics() const {
  if (type.code == kDLBfloat)
    return &APFloat::BFloat();
  if (type.code != kDLFloat)
    return nullptr;
  return type.bits == 16   ? &APFloat::IEEEhalf()
         : type.bits == 32 ? &APFloat::IEEEsingle()
                           : &APFloat::IEEEdouble();
}

llvm::APSInt Array::getBits(size_t index) const {
  llvm::APSInt bits(type.bits, /*isUnsigned=*/type.code != kDLInt);
  auto *bytes = reinterpret_cast<const uint8_t *>(memory.get());
  llvm::LoadIntFromMemory(bits, bytes + index * getElementBytes(),
                          getElementBytes());
  return bits;
}

void Array::setBits(size_t index, const APInt &bits) {
  auto *bytes = reinterpret_cast<uint8_t *>(memory.get());
  llvm::StoreIntToMemory(bits, bytes + index * getElementBytes(),
                         getElementBytes());
}

double Array::getAsDouble(size_t index) const {
  llvm::APSInt bits = getBits(index);
  if (const llvm::fltSemantics *semantics = getFloatSemantics())
    return APFloat(*semantics, bits).convertToDouble();
  return bits.roundToDouble(bits.isSigned());
}

std::string Array::formatElement(size_t index) const {
  if (type.code == MGB_DL_BOOL)
    return llvm::toStringRef(!getBits(index).isZero()).str();
  if (!getFloatSemantics())
    return toString(getBits(index), /*Radix=*/10);
  double value = getAsDouble(index);
  return type.bits == 64 ? llvm::to_string(llvm::format("%.17g", value))
                         : llvm::to_string(llvm::format("%.9g", value));
}

std::string Array::formatType() const {
  std::string text;
  for (int64_t extent : shape)
    text += std::to_string(extent) + "x";
  return text + mgbGetTypeName(type);
}

std::string mgb::summarize(const Array &array) {
  if (array.size() == 0)
    return array.formatType() + ", empty";
  if (array.size() == 1)
    return array.formatType() + " = " + array.formatElement(0);

  auto isLess = [&](size_t a, size_t b) {
    return array.getFloatSemantics()
               ? array.getAsDouble(a) < array.getAsDouble(b)
               : array.getBits(a) < array.getBits(b);
  };
  size_t numNumbers = 0, least = 0, greatest = 0;
  double sum = 0;
  for (size_t i : llvm::seq(array.size())) {
    double value = array.getAsDouble(i);
    if (std::isnan(value))
      continue;
    sum += value;
    least = numNumbers == 0 || isLess(i, least) ? i : least;
    greatest = numNumbers == 0 || isLess(greatest, i) ? i : greatest;
    ++numNumbers;
  }
  std::string text = array.formatType();
  llvm::raw_string_ostream stream(text);
  if (numNumbers > 0)
    stream << ", min " << array.formatElement(least) << ", max "
           << array.formatElement(greatest)
           << llvm::format(", mean %g", sum / double(numNumbers));
  if (numNumbers < array.size())
    stream << ", " << array.size() - numNumbers << " NaN";
  return text;
}
