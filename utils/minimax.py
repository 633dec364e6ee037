"""Weighted minimax polynomials whose coefficients are machine numbers."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from mpmath import mp, mpf


class Sample(NamedTuple):
    """At `x` the polynomial should be `y`; an error there counts `weight` times."""

    x: mpf
    y: mpf
    weight: mpf


def chebyshev_points(low: mpf, high: mpf, count: int) -> list[mpf]:
    """Ascending points of (low, high), denser towards the ends."""
    cosines = (mp.cospi((i + mpf(0.5)) / count) for i in range(count))
    return [(low + high) / 2 - (high - low) / 2 * cosine for cosine in cosines]


def errors(coefficients: Sequence[mpf], samples: Sequence[Sample]) -> list[mpf]:
    """The weighted error at each sample. The constant term comes first."""
    descending = list(reversed(coefficients))
    return [(mp.polyval(descending, x) - y) * weight for x, y, weight in samples]


def _level(reference: Sequence[Sample]) -> list[mpf]:
    """The polynomial whose errors on `reference` are equal and alternate."""
    terms = len(reference) - 1
    rows = [
        [weight * x**k for k in range(terms)] + [(-1) ** i]
        for i, (x, _, weight) in enumerate(reference)
    ]
    return list(mp.lu_solve(rows, [weight * y for _, y, weight in reference]))[:terms]


def _exchange(error: Sequence[mpf], reference: Sequence[int]) -> list[int]:
    """As many peaks as `reference` has: alternating, no lower, and with the highest."""

    def height(position: int) -> mpf:
        return abs(error[position])

    level = min(map(height, reference))
    high = (position for position in range(len(error)) if height(position) >= level)
    runs = groupby(high, key=lambda position: error[position] > 0)
    peaks = [max(run, key=height) for _, run in runs]
    while len(peaks) > len(reference):
        peaks.remove(min(peaks[0], peaks[-1], key=height))
    return peaks


def _remez(samples: Sequence[Sample], terms: int) -> list[mpf]:
    reference = [i * (len(samples) - 1) // terms for i in range(terms + 1)]
    while True:
        coefficients = _level([samples[i] for i in reference])
        peaks = _exchange(errors(coefficients, samples), reference)
        if peaks == reference:
            return coefficients
        reference = peaks


def fit(
    samples: Sequence[Sample], terms: int, precision: int, refits: int = 4
) -> list[mpf]:
    """A polynomial with `precision`-bit coefficients, the constant term first.

    The first coefficients, whose rounding matters most, are rounded one at a
    time, and the others are fitted again to make up for it.
    """
    exact = _remez(samples, terms)
    with mp.workprec(precision):
        rounded = [+coefficient for coefficient in exact]
    if refits == 0 or terms == 1:
        return rounded
    constant = rounded[0]
    rest = [Sample(x, (y - constant) / x, weight * abs(x)) for x, y, weight in samples]
    return [constant, *fit(rest, terms - 1, precision, refits - 1)]
