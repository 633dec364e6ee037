//===- HandWritten.h - AVX-512 kernels to measure against -------*- C++ -*-===//

#ifndef MGB_BENCHMARKS_HANDWRITTEN_H
#define MGB_BENCHMARKS_HANDWRITTEN_H

#include <array>
#include <cstddef>

namespace mlir::mgb::bench {

constexpr size_t kRowLength = 1024;

/// Matrices with rows of `kRowLength`, aligned to 64 bytes.
struct Operands {
  std::array<float *, 3> inputs;
  float *output;
};

/// Computes the rows in [begin, end).
using Kernel = void(const Operands &operands, size_t begin, size_t end);

Kernel multiplyThree;
Kernel swiglu;
Kernel softmax;

} // namespace mlir::mgb::bench

#endif // MGB_BENCHMARKS_HANDWRITTEN_H
