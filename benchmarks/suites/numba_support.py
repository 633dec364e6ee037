"""Shared by the Numba versions.

Each of those is a loop that takes the arguments and then the results. NumPy
allocates the results, as it asks for huge pages and Numba does not. Constants are
wrapped in `f32`, or Numba would compute in f64. It has no f16, so such arrays come as
their bits.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from .workload import Array

f32 = np.float32

# Python's error model would test each divisor, and so stop vectorisation.
helper = numba.njit(error_model="numpy", forceinline=True)


@helper
def total(x: Array) -> Array:
    """In four chains, since Numba may not reassociate one."""
    a = b = c = d = f32(0)
    for i in range(x.size // 4):
        a += x[4 * i]
        b += x[4 * i + 1]
        c += x[4 * i + 2]
        d += x[4 * i + 3]
    for i in range(x.size // 4 * 4, x.size):
        a += x[i]
    return (a + b) + (c + d)


@helper
def count_parts(rows: int) -> int:
    """How many partial results a reduction over rows keeps, for threads to share."""
    return min(1 + rows // 64, 64)


@helper
def share(part: int, parts: int, count: int) -> tuple[Any, Any]:
    """The bounds of one of `parts` even pieces of `range(count)`."""
    return np.int64(part) * count // parts, (np.int64(part) + 1) * count // parts


@intrinsic
def from_half(_: Any, bits: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, operands: Any) -> Any:
        half = builder.bitcast(operands[0], ir.HalfType())
        return builder.fpext(half, ir.FloatType())

    return numba.float32(numba.uint16), emit


@intrinsic
def to_half(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, operands: Any) -> Any:
        half = builder.fptrunc(operands[0], ir.HalfType())
        return builder.bitcast(half, ir.IntType(16))

    return numba.uint16(numba.float32), emit
