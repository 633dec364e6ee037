"""Assertions on arrays. A failure lists the first wrong elements and their inputs."""

import ml_dtypes
import numpy as np

from .dtypes import FLOATS, bits_of, round_to, ulp, widen

_SHOWN = 6


def assert_all(right, label, **columns):
    """Asserts an array of truths, showing `columns` where it is false."""
    right = np.asarray(right)
    if right.all():
        return
    wrong = np.argwhere(~right)
    lines = [f"{label}: {len(wrong)} of {right.size} elements are wrong"]
    for index in map(tuple, wrong[:_SHOWN].tolist()):
        cells = (
            f"{name}={np.broadcast_to(column, right.shape)[index]!s}"
            for name, column in columns.items()
        )
        lines.append(f"  at {list(index)}: {' '.join(cells)}")
    raise AssertionError("\n".join(lines))


def name_operands(operands):
    return dict(zip("xyzw", operands, strict=False))


def identical(actual, expected):
    """Which elements have the same bits, or are both NaN."""
    same = bits_of(actual) == bits_of(expected)
    if actual.dtype in FLOATS:
        same |= np.isnan(actual) & np.isnan(expected)
    return same


def assert_identical(actual, expected, label="result", operands=()):
    expected = np.asarray(expected)
    _assert_same_type(actual, expected, label)
    columns = name_operands(operands) | {"actual": actual, "expected": expected}
    assert_all(identical(actual, expected), label, **columns)


def assert_within(actual, bounds, label="result"):
    if bounds.is_exact:
        return assert_identical(actual, bounds.low, label)
    _assert_same_type(actual, bounds.low, label)
    columns = {"actual": actual, "low": bounds.low, "high": bounds.high}
    return assert_all(bounds.admits(actual), label, **columns)


def distance(actual, expected):
    """How far floats are from long doubles. Infinity is any number that overflows."""
    overflow = np.ldexp(np.longdouble(1), ml_dtypes.finfo(actual.dtype).maxexp)
    wide = widen(actual)
    beyond = np.maximum(overflow - np.sign(wide) * expected, 0)
    return np.where(np.isinf(wide), beyond, np.abs(wide - expected))


def assert_ulps(actual, expected, limit, label, operands):
    """Checks a maths function against long doubles, with C99's special cases."""
    rounded = round_to(expected, actual.dtype)
    error = distance(actual, expected) / ulp(expected, actual.dtype)
    close = (error <= limit) & (np.signbit(widen(actual)) == np.signbit(expected))

    special = ~np.isfinite(expected) | (expected == 0)
    for operand in operands:
        special |= (~np.isfinite(operand) | (operand == 0)) & (
            widen(rounded) == expected
        )
    right = np.where(special, identical(actual, rounded), close)
    columns = {"actual": actual, "expected": expected, "ulps": error.astype(np.float32)}
    assert_all(right, label, **name_operands(operands), **columns)


def _assert_same_type(actual, expected, label):
    found, wanted = ((array.dtype, array.shape) for array in (actual, expected))
    assert found == wanted, f"{label}: expected {wanted}, found {found}"
