"""Prints lib/Codegen/Coefficients.h, the polynomials of the inline maths functions.

Usage: python utils/generate_coefficients.py > lib/Codegen/Coefficients.h
"""

from collections.abc import Callable
from typing import NamedTuple

from minimax import Sample, chebyshev_points, errors, fit
from mpmath import mp, mpf

SAMPLE_COUNT = 400
PRECISION = {"F32": 24, "F64": 53}


class Polynomial(NamedTuple):
    """`sample` maps a point of [low, high] to a sample; its docstring is the formula.

    A sample's weight turns the polynomial's error into the function's, in units
    of 2^-precision of the result. That is one ulp at most.
    """

    name: str
    type: str
    terms: int
    sample: Callable[[mpf], Sample]
    low: float
    high: float


def exp_f32(r: mpf) -> Sample:
    """exp(r) = 1 + r P(r)"""
    # An ulp doubles at 1, and five terms suffice only if the fit knows.
    return Sample(r, mp.expm1(r) / r, abs(r) / (2 if r > 0 else 1))


def exp_f64(r: mpf) -> Sample:
    """exp(r) = 1 + r + r^2 P(r)"""
    return Sample(r, (mp.expm1(r) - r) / r**2, r**2 / mp.exp(r))


def log_f32(f: mpf) -> Sample:
    """log(1 + f) = f + f^2 P(f)"""
    return Sample(f, (mp.log1p(f) - f) / f**2, f**2 / abs(mp.log1p(f)))


def log_f64(s: mpf) -> Sample:
    """2 atanh(s) = 2 s + s^3 P(s^2)"""
    return Sample(s**2, 2 * (mp.atanh(s) - s) / s**3, s**3 / (2 * mp.atanh(s)))


def tanh(r: mpf) -> Sample:
    """tanh(r) = r + r^3 P(r^2)"""
    return Sample(r**2, (mp.tanh(r) - r) / r**3, r**3 / mp.tanh(r))


def erf(a: mpf) -> Sample:
    """8 (1 - erfc(a)^(1/8)) = a + a P(a)"""
    root = mp.root(mp.erfc(a), 8)
    return Sample(a, 8 * (1 - root) / a - 1, a * root**7 / mp.erf(a))


def erfc(a: mpf) -> Sample:
    """(1 + 2 a) exp(a^2) erfc(a) = 1 + q P(q - 1/2), q = a / (a + 2)"""
    q = a / (a + 2)
    scaled = (1 + 2 * a) * mp.exp(a**2) * mp.erfc(a)
    return Sample(q - 0.5, (scaled - 1) / q, q / scaled)


def _erfinv_variable(y: mpf) -> mpf:
    """-log(1 - erf(y)^2), without cancellation."""
    return -mp.log(mp.erfc(y) * (1 + mp.erf(y)))


def erfinv_centre(y: mpf) -> Sample:
    """erfinv(x) = x + x P(w - 2), w = -log(1 - x^2)"""
    x = mp.erf(y)
    return Sample(_erfinv_variable(y) - 2, y / x - 1, x / y)


def erfinv_tail(reciprocal: mpf) -> Sample:
    """erfinv(x) = w^(1/2) + P(w^(-1/4) - 7/16)"""
    y = 1 / reciprocal
    s = mp.sqrt(_erfinv_variable(y))
    return Sample(1 / mp.sqrt(s) - 7 / 16, y - s, 1 / y)


POLYNOMIALS = [
    Polynomial("kExpShort", "F32", 5, exp_f32, -0.3467, 0.3467),
    Polynomial("kExp", "F32", 6, exp_f32, -0.3467, 0.3467),
    Polynomial("kExp", "F64", 10, exp_f64, -0.3467, 0.3467),
    Polynomial("kLog", "F32", 8, log_f32, -0.293, 0.4143),
    Polynomial("kLog", "F64", 7, log_f64, 0, 0.1716),
    Polynomial("kTanh", "F32", 5, tanh, 0, 0.69),
    Polynomial("kErf", "F32", 8, erf, 0, 4),
    Polynomial("kErfc", "F32", 9, erfc, 0, 10.1),
    # The two pieces meet at w = 6, where erfinv is 2.28.
    Polynomial("kErfinvCentre", "F32", 11, erfinv_centre, 0, 2.29),
    Polynomial("kErfinvCentre", "F64", 24, erfinv_centre, 0, 2.29),
    Polynomial("kErfinvTail", "F32", 9, erfinv_tail, 1 / 10.1, 1 / 2.27),
    Polynomial("kErfinvTail", "F64", 40, erfinv_tail, 1 / 27.3, 1 / 2.27),
]

HEADER = """\
//===- Coefficients.h - Polynomials of the inline maths functions ---------===//
//
// Written by utils/generate_coefficients.py; do not edit. The constant term
// comes first. Errors are those of the fit, before any rounding in evaluation.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_CODEGEN_COEFFICIENTS_H
#define MGB_LIB_CODEGEN_COEFFICIENTS_H

namespace mlir::mgb {
// clang-format off
"""

FOOTER = """\
// clang-format on
} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_COEFFICIENTS_H"""


def definition(polynomial: Polynomial) -> str:
    """The C++ array of one polynomial, under its formula and its error."""
    precision = PRECISION[polynomial.type]
    points = chebyshev_points(mpf(polynomial.low), mpf(polynomial.high), SAMPLE_COUNT)
    samples = sorted(map(polynomial.sample, points))
    coefficients = fit(samples, polynomial.terms, precision)
    ulps = float(max(map(abs, errors(coefficients, samples))) * 2**precision)
    return (
        f"/// {polynomial.sample.__doc__}; {ulps:.2f} ulp.\n"
        f"inline constexpr double {polynomial.name}{polynomial.type}[] = {{\n"
        + "".join(f"    {float(coefficient).hex()},\n" for coefficient in coefficients)
        + "};\n"
    )


def split_ln2(type_name: str, exponent_bits: int) -> str:
    """ln 2 as two C++ constants, the first short enough to multiply exactly."""
    precision = PRECISION[type_name]
    high = mp.fadd(mp.log(2), 0, prec=precision - exponent_bits)
    low = mp.fsub(mp.log(2), high, prec=precision)
    return (
        f"/// ln 2 = high + low; high times {exponent_bits}-bit integers is exact.\n"
        f"inline constexpr double kLn2High{type_name} = {float(high).hex()};\n"
        f"inline constexpr double kLn2Low{type_name} = {float(low).hex()};\n"
    )


def main() -> None:
    with mp.workprec(256):
        constants = [split_ln2("F32", 8), split_ln2("F64", 11)]
        print(HEADER, *constants, *map(definition, POLYNOMIALS), FOOTER, sep="\n")


if __name__ == "__main__":
    main()
