"""The machine's copy bandwidth, measured in three ways."""

import ctypes
import statistics
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from ..suites.workload import Array
from .timing import take_samples

WORDS = 1 << 24  # Of 8 bytes. Both arrays together are as large as those of a·b·c.
LINE_WORDS = 8


@intrinsic
def _stream_line(_: Any, target: Any, source: Any) -> Any:
    """Copies a cache line between two addresses, with a non-temporal store."""

    def emit(_: Any, builder: Any, __: Any, addresses: Any) -> None:
        line = ir.VectorType(ir.IntType(64), LINE_WORDS).as_pointer()
        target, source = (builder.inttoptr(x, line) for x in addresses)
        store = builder.store(builder.load(source, align=64), target, align=64)
        marker = builder.module.add_metadata([ir.IntType(32)(1)])
        store.set_metadata("nontemporal", marker)

    return numba.void(numba.intp, numba.intp), emit


@numba.njit(parallel=True, cache=True)
def _threaded_loop(target: Array, source: Array) -> None:
    for i in numba.prange(target.size):
        target[i] = source[i]


@numba.njit(parallel=True, cache=True)
def _threaded_stream(target: int, source: int) -> None:
    for line in numba.prange(WORDS // LINE_WORDS):
        offset = 64 * np.intp(line)
        _stream_line(target + offset, source + offset)


def _aligned(array: Array) -> Array:
    return array[-array.ctypes.data % 64 // 8 :][:WORDS]


@cache
def _checked_copies() -> dict[str, Callable[[], object]]:
    source, target = (_aligned(np.arange(WORDS + LINE_WORDS)) for _ in range(2))
    addresses = target.ctypes.data, source.ctypes.data
    copies: dict[str, Callable[[], object]] = {
        "memcpy": partial(ctypes.memmove, *addresses, source.nbytes),
        "threaded loop": partial(_threaded_loop, target, source),  # Owns the arrays.
        "streaming stores": partial(_threaded_stream, *addresses),
    }
    for name, copy in copies.items():
        target.fill(-1)
        copy()
        if not np.array_equal(target, source):
            raise RuntimeError(f"the copy by {name} is wrong")
    return copies


def time_copies() -> dict[str, tuple[float, int]]:
    """The median seconds, and the bytes read plus written, of each kind of copy."""
    return {
        name: (statistics.median(take_samples(copy, 0.05)), 2 * 8 * WORDS)
        for name, copy in _checked_copies().items()
    }
