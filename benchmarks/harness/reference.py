"""The right answers, and the comparison with them."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ..suites import SIZES
from ..suites.workload import Array, Workload

BLOCK = 1 << 15  # Elements compared at a time, so that temporaries stay in cache.


class WrongResult(Exception):
    pass


class Expected(NamedTuple):
    values: Array
    dtype: np.dtype[Any]
    relative_error: float
    absolute_error: float


def as_tuple(results: Any) -> tuple[Array, ...]:
    return results if isinstance(results, tuple) else (results,)


def reference(workload: Workload, arguments: list[Array]) -> list[Expected]:
    """What the source gives when every float in it is an f64."""
    wide = SimpleNamespace(**vars(np) | {"float16": np.float64, "float32": np.float64})
    arguments = [x.astype(np.float64) if x.dtype.kind == "f" else x for x in arguments]
    results = as_tuple(workload.source_with(np=wide)(*arguments))
    narrow = as_tuple(workload.source(*workload.inputs(SIZES[0])))

    def expect(values: Array, dtype: np.dtype[Any]) -> Expected:
        limit = workload.tolerance
        if dtype.kind != "f":
            return Expected(values, dtype, 0, limit)
        return Expected(values, dtype, limit, limit * np.abs(values).mean())

    pairs = zip(results, narrow, strict=True)
    return [expect(np.asarray(values), example.dtype) for values, example in pairs]


def check(results: Any, expected: list[Expected]) -> None:
    for result, wanted in zip(as_tuple(results), expected, strict=True):
        _check_array(np.asarray(result), wanted)


def _check_array(result: Array, expected: Expected) -> None:
    if (result.dtype, result.shape) != (expected.dtype, expected.values.shape):
        raise WrongResult(
            f"the result is {result.dtype}{list(result.shape)}, "
            f"not {expected.dtype}{list(expected.values.shape)}"
        )
    if not result.flags.c_contiguous:
        raise WrongResult("the result is not C-contiguous")

    found, wanted = result.ravel(), expected.values.ravel()
    for start in range(0, found.size, BLOCK):
        block = slice(start, start + BLOCK)
        error = np.abs(np.subtract(found[block], wanted[block], dtype=np.float64))
        limit = expected.relative_error * np.abs(wanted[block])
        is_close = error <= limit + expected.absolute_error
        if not is_close.all():
            i = start + is_close.argmin()
            raise WrongResult(f"element {i} is {found[i]}, not {wanted[i]}")
