// The inner loops of maths_errors.py, which compiles this for the host.

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 8
#elif defined(__AVX__)
#define LANES 4
#else
#define LANES 2
#endif

typedef double Doubles __attribute__((vector_size(8 * LANES), aligned(8)));

const int lanes = LANES;

/// `count` is a multiple of `lanes`.
void mapDoubles(Doubles (*function)(Doubles), Doubles *values, size_t count) {
  for (size_t i = 0; i < count / LANES; ++i)
    values[i] = function(values[i]);
}

void mapLongDoubles(long double (*function)(long double), long double *values,
                    size_t count) {
  for (size_t i = 0; i < count; ++i)
    values[i] = function(values[i]);
}

static int64_t toBits(double number) {
  int64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static double fromBits(int64_t bits) {
  double number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

static double clamp(double x, double low, double high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

/// In ulps of f32, where infinity stands for any number that overflows. A wrong
/// sign or special value is infinitely wrong.
static double errorOf(double actual, double expected) {
  double size = clamp(fabs(expected), 0x1p-126, 0x1p127);
  double perUlp =
      fromBits(toBits(0x1p23) + toBits(1) - (toBits(size) & toBits(INFINITY)));
  double error = perUlp * fabs(clamp(actual, -0x1p128, 0x1p128) -
                               clamp(expected, -0x1p128, 0x1p128));
  int isExact = (expected == 0) | (fabs(expected) == INFINITY);
  int isWrong = (actual != actual) | ((toBits(actual) ^ toBits(expected)) < 0) |
                (isExact & (actual != expected));
  if (expected != expected)
    return actual != actual ? 0 : INFINITY;
  return isWrong ? INFINITY : error;
}

/// The worst error of `actual`, which should be `sign` times `expected`.
double worstError(const float *actual, const double *expected, double sign,
                  size_t count) {
  int64_t worst = 0; // Integers have a maximum that vectorises.
  for (size_t i = 0; i < count; ++i) {
    int64_t error = toBits(errorOf(actual[i], sign * expected[i]));
    worst = error > worst ? error : worst;
  }
  return fromBits(worst);
}
