"""Prints lib/Codegen/Coefficients.h, the numbers of the inline maths functions.

Usage: python utils/generate_coefficients.py > lib/Codegen/Coefficients.h
"""

import re
import textwrap
from collections.abc import Callable, Iterable
from itertools import chain, pairwise
from typing import NamedTuple

import approximations as formula
from minimax import Sample, chebyshev_points, errors, fit
from mpmath import mp, mpf

SAMPLE_COUNT = 400
PRECISION = {"F32": 24, "F64": 53}


def rounded(number: mpf, bits: int) -> mpf:
    return mp.fadd(number, 0, prec=bits)


def literal(number: mpf) -> str:
    return re.sub(r"\.?0*p", "p", float(number).hex())


def array(comment: str, name: str, numbers: Iterable[mpf]) -> str:
    lines = textwrap.wrap(", ".join(map(literal, numbers)) + ",", 76)
    body = "".join(f"    {line}\n" for line in lines)
    return f"/// {comment}.\ninline constexpr double {name}[] = {{\n{body}}};\n"


def fit_with_error(
    samples: list[Sample], terms: int, precision: int
) -> tuple[list[mpf], float]:
    coefficients = fit(samples, terms, precision)
    worst = max(map(abs, errors(coefficients, samples)))
    return coefficients, float(worst * 2**precision)


class Constant(NamedTuple):
    """A number as a sum. A part with spare bits has exact products with integers."""

    name: str
    type: str
    text: str
    value: mpf
    spare_bits: tuple[int, ...] = (0, 0)

    def definition(self) -> str:
        parts: list[mpf] = []
        for spare in self.spare_bits:
            parts.append(rounded(self.value - sum(parts), PRECISION[self.type] - spare))
        comment = f"{self.text}, as a sum"
        if any(self.spare_bits):
            comment += f" of parts with {self.spare_bits} bits to spare"
        return array(comment, self.name + self.type, parts)


class Polynomial(NamedTuple):
    """`sample` is one of the formulas, which holds from `low` to `high`."""

    name: str
    type: str
    terms: int
    sample: Callable[[mpf], Sample]
    low: float
    high: float

    def definition(self) -> str:
        points = chebyshev_points(mpf(self.low), mpf(self.high), SAMPLE_COUNT)
        samples = sorted(map(self.sample, points))
        coefficients, ulps = fit_with_error(samples, self.terms, PRECISION[self.type])
        comment = f"{self.sample.__doc__}; {ulps:.2f} ulp"
        return array(comment, self.name + self.type, coefficients)


class Pieces(NamedTuple):
    """A function from 0 to `limit`, in the form of `Pieces` in Avx512.h."""

    name: str
    text: str
    terms: int
    function: Callable[[mpf], mpf]
    limit: float

    def _rounding_error(self, point: mpf) -> mpf:
        value = self.function(point)
        return abs(rounded(value, PRECISION["F32"]) / value - 1)

    def _centre(self, low: mpf, high: mpf) -> mpf:
        """A point at which the function's value is almost exactly an f32."""
        if low == 0:
            return low
        if high > self.limit and rounded(self.function(high), PRECISION["F32"]) == 1:
            return mpf(self.limit)  # So that all larger arguments give exactly 1.
        near_middle = mp.linspace(0.55 * low + 0.45 * high, (low + high) / 2, 100)
        candidates = (rounded(point, PRECISION["F32"]) for point in near_middle)
        return min(candidates, key=self._rounding_error)

    def _piece(self, low: mpf, high: mpf) -> tuple[list[mpf], float]:
        centre = self._centre(low, high)
        base = self.function(centre)
        samples = []
        for point in chebyshev_points(low, high, SAMPLE_COUNT // 4):
            r, value = point - centre, self.function(point)
            samples.append(Sample(r, (value - base) / r, abs(r) / value))
        slope, ulps = fit_with_error(samples, self.terms - 1, PRECISION["F32"])
        return [centre, rounded(base, PRECISION["F32"]), *slope], ulps

    def definition(self) -> str:
        scale = rounded(mpf(29.999) / self.limit, PRECISION["F32"])
        edges = [(2 ** (i // 4) * (2 + i % 4 / 2) - 2) / scale for i in range(17)]
        pieces, ulps = zip(
            *(self._piece(*each) for each in pairwise(edges)), strict=True
        )
        table = chain(*zip(*pieces, strict=True))
        return (
            array(f"{self.text}; {max(ulps):.2f} ulp", f"{self.name}Table", table)
            + f"inline constexpr Pieces {self.name}Pieces = {{\n    {self.name}Table, "
            + f"{literal(self.limit)}, {literal(scale)}}};\n"
        )


def constants() -> list[Constant]:
    in_both_types = [
        ("kLn2", "ln 2", mp.ln2),
        ("kLog2e", "log2(e)", 1 / mp.ln2),
        ("kLog10e", "log10(e)", 1 / mp.ln10),
        ("kLog10Of2", "log10(2)", mp.log10(2)),
        ("kThird", "1 / 3", 1 / mpf(3)),
        ("kHalfPi", "pi / 2", mp.pi / 2),
    ]
    return [
        *(
            Constant(name, type_name, text, value)
            for name, text, value in in_both_types
            for type_name in PRECISION
        ),
        Constant("kShortLn2", "F32", "ln 2", mp.ln2, (8, 0)),
        Constant("kShortLn2", "F64", "ln 2", mp.ln2, (11, 0)),
        Constant("kHalfTurn", "F32", "pi", mp.pi, (0, 0, 0)),
        Constant("kQuarterTurn", "F32", "pi / 2", mp.pi / 2, (0, 12, 0)),
        Constant("kQuarterTurn", "F64", "pi / 2", mp.pi / 2, (0, 20, 0)),
    ]


POLYNOMIALS = [
    Polynomial("kExpShort", "F32", 5, formula.exp_f32, -0.3467, 0.3467),
    Polynomial("kExp", "F32", 6, formula.exp_f32, -0.3467, 0.3467),
    Polynomial("kExp", "F64", 10, formula.exp_f64, -0.3467, 0.3467),
    Polynomial("kExp2", "F32", 6, formula.exp2_f32, -0.5, 0.5),
    Polynomial("kExp2", "F64", 11, formula.exp2_f64, -0.5, 0.5),
    Polynomial("kExpm1", "F32", 4, formula.expm1, -0.3467, 0.3467),
    Polynomial("kExpm1", "F64", 10, formula.expm1, -0.3467, 0.3467),
    Polynomial("kTanh", "F32", 5, formula.tanh, 0, 0.69),
    Polynomial("kLog", "F32", 8, formula.log_f32, -0.293, 0.4143),
    Polynomial("kLog", "F64", 7, formula.log_f64, 0, 0.1716),
    Polynomial("kAtanh", "F32", 3, formula.atanh, 0, 0.1716),
    Polynomial("kAtanh", "F64", 7, formula.atanh, 0, 0.1716),
    # Past pi / 2, since the count of half turns is only nearly the nearest.
    Polynomial("kSin", "F32", 4, formula.sin, 0, 1.59),
    Polynomial("kSin", "F64", 6, formula.sin, 0, 0.7854),
    Polynomial("kCos", "F64", 7, formula.cos, 0, 0.7854),
    Polynomial("kTan", "F32", 6, formula.tan, 0, 0.79),
    Polynomial("kAsin", "F32", 5, formula.asin, 0, 0.5),
    Polynomial("kAsin", "F64", 12, formula.asin, 0, 0.5),
    Polynomial("kAtan", "F32", 5, formula.atan, 0, 0.5),
    Polynomial("kAtan", "F64", 12, formula.atan, 0, 0.5),
    Polynomial("kErf", "F32", 8, formula.erf, 0, 4),
    Polynomial("kErf", "F64", 12, formula.erf_near_zero, 0, 1),
    Polynomial("kErfc", "F32", 9, formula.erfc, 0, 10.1),
    Polynomial("kErfc", "F64", 25, formula.erfc, 0, 27.3),
    # The two pieces meet at w = 6, where erfinv is 2.28.
    Polynomial("kErfinvCentre", "F32", 11, formula.erfinv_centre, 0, 2.29),
    Polynomial("kErfinvCentre", "F64", 24, formula.erfinv_centre, 0, 2.29),
    Polynomial("kErfinvTail", "F32", 9, formula.erfinv_tail, 1 / 10.1, 1 / 2.27),
    Polynomial("kErfinvTail", "F64", 40, formula.erfinv_tail, 1 / 27.3, 1 / 2.27),
]

# At its limit, each of tanh, erf and erfc has reached its last f32 value.
PIECES = [
    Pieces("kTanh", "tanh(a)", 6, mp.tanh, 9.125),
    Pieces("kErf", "erf(a)", 6, mp.erf, 4),
    Pieces("kErfcx", "exp(a^2) erfc(a)", 7, formula.erfcx, 10.125),
]

HEADER = """\
//===- Coefficients.h - Numbers of the inline maths functions -------------===//
//
// Written by utils/generate_coefficients.py; do not edit. The constant term
// comes first. Errors are those of the fit, before any rounding in evaluation.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_CODEGEN_COEFFICIENTS_H
#define MGB_LIB_CODEGEN_COEFFICIENTS_H

#include "Avx512.h"

namespace mlir::mgb {
// clang-format off
"""

FOOTER = """\
// clang-format on
} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_COEFFICIENTS_H"""


def main() -> None:
    with mp.workprec(256):
        entries: list[Constant | Polynomial | Pieces]
        entries = [*constants(), *POLYNOMIALS, *PIECES]
        print(HEADER, *(entry.definition() for entry in entries), FOOTER, sep="\n")


if __name__ == "__main__":
    main()
