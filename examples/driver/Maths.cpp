//===- Maths.cpp - OpenCL C's maths functions -----------------------------===//
//
// Kernels call overloads, as C++ names them. Including <cmath> here would give
// the ones on doubles C's names instead.
//
//===----------------------------------------------------------------------===//

// NOLINTBEGIN(misc-use-internal-linkage)

#define DEFINE_UNARY(name)                                                     \
  float name(float x) { return float(__builtin_##name(x)); }                   \
  double name(double x) { return double(__builtin_##name##l(x)); }

#define DEFINE_BINARY(name)                                                    \
  float name(float x, float y) { return float(__builtin_##name(x, y)); }       \
  double name(double x, double y) { return double(__builtin_##name##l(x, y)); }

DEFINE_UNARY(acos)
DEFINE_UNARY(acosh)
DEFINE_UNARY(asin)
DEFINE_UNARY(asinh)
DEFINE_UNARY(atan)
DEFINE_UNARY(atanh)
DEFINE_UNARY(cbrt)
DEFINE_UNARY(cos)
DEFINE_UNARY(cosh)
DEFINE_UNARY(erf)
DEFINE_UNARY(erfc)
DEFINE_UNARY(exp)
DEFINE_UNARY(exp2)
DEFINE_UNARY(expm1)
DEFINE_UNARY(log)
DEFINE_UNARY(log10)
DEFINE_UNARY(log1p)
DEFINE_UNARY(log2)
DEFINE_UNARY(sin)
DEFINE_UNARY(sinh)
DEFINE_UNARY(tan)
DEFINE_UNARY(tanh)
DEFINE_BINARY(atan2)
DEFINE_BINARY(fmod)
DEFINE_BINARY(pow)

float rsqrt(float x) { return float(1 / __builtin_sqrt(x)); }
double rsqrt(double x) { return double(1 / __builtin_sqrtl(x)); }

// NOLINTEND(misc-use-internal-linkage)
