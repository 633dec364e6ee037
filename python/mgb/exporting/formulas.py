"""Finds the formula that gives a number from the dynamic sizes."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from .samples import Sizes

# The sizes that a term multiplies, by their indices.
Term = tuple[int, ...]

# Each remainder takes a trace to check.
_MAX_DIVISOR = 256


class Formula(NamedTuple):
    """A polynomial in the sizes, divided and rounded down."""

    coefficients: dict[Term, int]
    divisor: int

    def at(self, sizes: Sizes) -> int:
        terms = self.coefficients.items()
        return sum(c * _product(term, sizes) for term, c in terms) // self.divisor

    def affine_map(self, count: int) -> str:
        symbols = ", ".join(f"s{i}" for i in range(count))
        total = " + ".join(
            " * ".join([*(f"s{i}" for i in term), f"({coefficient})"])
            for term, coefficient in self.coefficients.items()
            if coefficient
        )
        return f"()[{symbols}] -> (({total or 0}) floordiv {self.divisor})"


class Grid:
    """Just enough points to tell apart all sums of products and squares of sizes."""

    def __init__(self, example: Sizes, period: int) -> None:
        indices = range(len(example))
        self._terms: list[Term] = [
            term
            for degree in range(len(example) + 1)
            for term in itertools.combinations(indices, degree)
        ]
        self._terms += [(i, i) for i in indices]
        # Each keeps the example's divisors and its remainders by `period`.
        self.points = [
            tuple(
                n + term.count(i) * math.lcm(n, period) for i, n in enumerate(example)
            )
            for term in self._terms
        ]

    def fit(self, values: Sequence[int]) -> list[Formula]:
        """The formulas that take these values at the points: one for each rounding."""
        rows = [
            [*(Fraction(_product(term, at)) for term in self._terms), Fraction(value)]
            for at, value in zip(self.points, values, strict=True)
        ]
        solution = _solve(rows)
        divisor = math.lcm(*(x.denominator for x in solution))
        if divisor > _MAX_DIVISOR:
            return []
        exact = {
            t: int(x * divisor) for t, x in zip(self._terms, solution, strict=True)
        }
        return [Formula(exact | {(): exact[()] + r}, divisor) for r in range(divisor)]


def _product(term: Term, sizes: Sizes) -> int:
    return math.prod(sizes[i] for i in term)


def _solve(rows: list[list[Fraction]]) -> list[Fraction]:
    """Gauss-Jordan elimination, which NumPy cannot do exactly."""
    for i in range(len(rows)):
        pivot = rows.pop(next(r for r in range(i, len(rows)) if rows[r][i]))
        pivot = [x / pivot[i] for x in pivot]
        rows = [
            [x - row[i] * p for x, p in zip(row, pivot, strict=True)] for row in rows
        ]
        rows.insert(i, pivot)
    return [row[-1] for row in rows]
