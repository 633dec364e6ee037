"""Interval arithmetic: the values that a correct implementation may give.

Rounding is monotonic, so an IEEE operation on the ends of its operands' intervals
bounds its result with no slack. Only maths functions and float sums widen one.
"""

import itertools
import math
from dataclasses import dataclass

import ml_dtypes
import numpy as np

from . import exact, maths
from .dtypes import FLOATS, compute_type, f64, i1, round_to, ulp, widen

# Monotonic in each operand, on either side of zero.
_MONOTONIC = {
    *("abs", "add", "ceil", "floor", "max", "min", "mul", "negate", "sqrt", "sub"),
    *("true_div", "and", "or", "not", "lt", "leq", "gt", "geq"),
    *("asinh", "atan", "cbrt", "cosh", "erf", "erfc", "exp", "exp2", "expm1"),
    *("hypot", "log", "log10", "log1p", "log2", "sinh", "tanh"),
}

# Sums are blocked, so no term goes through more roundings than this.
_SUM_DEPTH = 128

# How far NumPy's and the C library's f64 functions may be from the truth.
_ESTIMATE_ULPS = 8


@dataclass(frozen=True)
class Bounds:
    """An interval for each element. One between two NaNs admits anything.

    When `low` is `high`, they are instead the only right answer, bit for bit.
    """

    low: np.ndarray
    high: np.ndarray

    @staticmethod
    def exactly(array):
        array = np.asarray(array)
        return Bounds(array, array)

    @staticmethod
    def between(low, high, valid=True):
        """Gives up where not `valid`, and at infinities, which may turn into NaN."""
        if low.dtype == i1:
            return Bounds(np.asarray(low & valid), np.asarray(high | ~np.bool(valid)))
        valid = valid & np.isfinite(low) & np.isfinite(high)
        nan = np.array(np.nan, low.dtype)
        return Bounds(np.where(valid, low, nan), np.where(valid, high, nan))

    @property
    def is_exact(self):
        return self.low is self.high

    @property
    def dtype(self):
        return self.low.dtype

    def admits(self, array):
        return np.isnan(self.low) | ((self.low <= array) & (array <= self.high))


def monotonic(function, *operands):
    """Applies a function that moves elements, or never falls as one of them rises."""
    low = np.asarray(function(*(operand.low for operand in operands)))
    if all(operand.is_exact for operand in operands):
        return Bounds.exactly(low)
    return Bounds(low, np.array(function(*(operand.high for operand in operands))))


def cast(operand, dtype):
    assert operand.is_exact or dtype in FLOATS, "only floats can be inexact"
    return monotonic(lambda array: exact.cast(array, dtype), operand)


def primitive(mode, *operands):
    dtype = operands[-1].dtype
    if exact.covers(mode, dtype) and all(operand.is_exact for operand in operands):
        return Bounds.exactly(exact.apply(mode, *(x.low for x in operands)))
    if mode == "select":
        return _select(*operands)

    valid = True
    for operand in operands:
        tractable = operand.is_exact or mode in _MONOTONIC
        valid = valid & (operand.low == operand.low) & tractable
    corners = itertools.product(*map(_turning_points, operands))
    lows, highs = zip(*(_at_point(mode, corner) for corner in corners), strict=True)
    low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    return Bounds.between(low, high, valid)


def _turning_points(operand):
    if operand.is_exact:
        return [operand.low]
    zero = np.zeros((), operand.dtype)
    nearest_zero = np.minimum(np.maximum(zero, operand.low), operand.high)
    return [operand.low, nearest_zero, operand.high]


def _at_point(mode, operands):
    dtype = operands[-1].dtype
    if exact.covers(mode, dtype):
        return (exact.apply(mode, *operands),) * 2
    value = maths.estimate(mode, *operands)
    slack = maths.allowed_ulps(mode, dtype) * ulp(value, dtype)
    slack += _ESTIMATE_ULPS * ulp(value, f64)
    slack *= 2  # Inside the interval, the ulp may be that of the next binade.
    return round_to(value - slack, dtype), round_to(value + slack, dtype)


def _select(condition, x, y):
    def choose(hull, if_true, if_false):
        unless_true = np.where(condition.high, hull(if_true, if_false), if_false)
        return np.where(condition.low, if_true, unless_true)

    low, high = choose(np.minimum, x.low, y.low), choose(np.maximum, x.high, y.high)
    return Bounds.between(low, high)


def float_reduction(mode, operand):
    """A sum, sum of squares, mean or product over the last axis, in any order."""
    info = ml_dtypes.finfo(compute_type(operand.dtype))
    count, roundoff = operand.low.shape[-1], float(info.eps) / 2
    low, high = widen(operand.low), widen(operand.high)
    magnitude = np.maximum(np.abs(low), np.abs(high))

    if mode == "product":
        assert operand.is_exact, "a product needs exact factors"
        low = high = low.prod(axis=-1)
        slack = math.expm1((count + 1) * roundoff) * np.abs(low)
        valid = (np.maximum(magnitude, 1).prod(axis=-1) < info.max / 2) & (
            np.minimum(magnitude, 1).prod(axis=-1) > info.smallest_normal * 2
        )
    else:
        if mode == "sum_sqr":
            low, high = np.clip(0, low, high) ** 2, magnitude**2
            magnitude = high
        low, high, magnitude = (x.sum(axis=-1) for x in (low, high, magnitude))
        slack = (min(count, _SUM_DEPTH) + 3) * roundoff * magnitude
        slack += count * widen(info.smallest_subnormal)
        valid = magnitude < info.max / 2

    divisor = widen(count if mode == "mean" else 1)
    ends = (low - slack) / divisor, (high + slack) / divisor
    return Bounds.between(*(round_to(end, operand.dtype) for end in ends), valid)
