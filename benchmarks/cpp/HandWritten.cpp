//===- HandWritten.cpp - AVX-512 kernels to measure against ---------------===//
//
// What a careful programmer would write for these exact shapes: aligned, with
// no tails and no checks, but with true division, as mgb has.
//
//===----------------------------------------------------------------------===//

#include "HandWritten.h"

#include <immintrin.h>

#include <numbers>

using namespace mlir::mgb;
using bench::kRowLength;

constexpr size_t kLanes = 16;
/// Enough independent chains to hide the latency of an add or a max.
constexpr size_t kAccumulators = 4;

static __m512 splat(float value) { return _mm512_set1_ps(value); }

/// e^x as 2^n e^r, with |r| <= ln(2) / 2.
static __m512 exponential(__m512 x) {
  // Either bound already gives zero or infinity. A NaN passes through.
  x = _mm512_min_ps(splat(128), _mm512_max_ps(splat(-128), x));
  __m512 shift = splat(0x1.8p23F); // Adding it rounds to an integer.
  __m512 n = _mm512_fmadd_ps(x, splat(std::numbers::log2e_v<float>), shift);
  n -= shift;

  constexpr float ln2High = std::numbers::ln2_v<float>;
  constexpr auto ln2Low = float(std::numbers::ln2 - ln2High);
  __m512 r = _mm512_fnmadd_ps(n, splat(ln2High), x);
  r = _mm512_fnmadd_ps(n, splat(ln2Low), r);

  // mpmath.chebyfit(exp, [-ln(2) / 2, ln(2) / 2], 6), which is within 8e-8.
  __m512 sum = splat(0.008369149F);
  for (float term : {0.041917507F, 0.16666505F, 0.4999887F, 1.0F, 1.0000001F})
    sum = _mm512_fmadd_ps(sum, r, splat(term));
  return _mm512_scalef_ps(sum, n);
}

void bench::multiplyThree(const Operands &operands, size_t begin, size_t end) {
  auto [a, b, c] = operands.inputs;
  float *output = operands.output;
  for (size_t i = begin * kRowLength; i < end * kRowLength; i += kLanes)
    _mm512_store_ps(output + i, _mm512_load_ps(a + i) * _mm512_load_ps(b + i) *
                                    _mm512_load_ps(c + i));
}

void bench::swiglu(const Operands &operands, size_t begin, size_t end) {
  const float *a = operands.inputs[0], *b = operands.inputs[1];
  float *output = operands.output;
  for (size_t i = begin * kRowLength; i < end * kRowLength; i += kLanes) {
    __m512 x = _mm512_load_ps(a + i);
    __m512 gate = x / (splat(1) + exponential(-x));
    _mm512_store_ps(output + i, gate * _mm512_load_ps(b + i));
  }
}

static float rowMaximum(const float *row) {
  __m512 partial[kAccumulators];
  for (__m512 &maximum : partial)
    maximum = splat(row[0]);
  for (size_t i = 0; i < kRowLength;)
    for (__m512 &maximum : partial) {
      maximum = _mm512_max_ps(maximum, _mm512_load_ps(row + i));
      i += kLanes;
    }
  return _mm512_reduce_max_ps(
      _mm512_max_ps(_mm512_max_ps(partial[0], partial[1]),
                    _mm512_max_ps(partial[2], partial[3])));
}

void bench::softmax(const Operands &operands, size_t begin, size_t end) {
  for (size_t row = begin; row < end; ++row) {
    const float *input = operands.inputs[0] + row * kRowLength;
    float *output = operands.output + row * kRowLength;
    __m512 maximum = splat(rowMaximum(input));

    // This pass has the most arithmetic, so it hides fetching the next row.
    __m512 partial[kAccumulators] = {};
    for (size_t i = 0; i < kRowLength;)
      for (__m512 &sum : partial) {
        __builtin_prefetch(input + kRowLength + i);
        __builtin_prefetch(output + kRowLength + i, /*rw=*/1);
        __m512 power = exponential(_mm512_load_ps(input + i) - maximum);
        _mm512_store_ps(output + i, power);
        sum += power;
        i += kLanes;
      }

    __m512 sum = splat(_mm512_reduce_add_ps((partial[0] + partial[1]) +
                                            (partial[2] + partial[3])));
    for (size_t i = 0; i < kRowLength; i += kLanes)
      _mm512_store_ps(output + i, _mm512_load_ps(output + i) / sum);
  }
}
