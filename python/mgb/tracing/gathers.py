"""Reads at positions that arrays hold."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..graph import Value
from ..layout import Layout
from .array import Tracer, new_array
from .masks import Selection
from .operands import as_array, converted, deliver
from .registry import implements
from .trace import Trace


def _positions(x: Tracer, axis: int, indices: Tracer) -> Value:
    if 0 not in indices._layout.shape and not x._layout.shape[axis]:
        raise IndexError(f"every index is out of bounds for axis {axis} with size 0")
    # As in NumPy, the largest of these are negative, and count from the end.
    is_wrapped = indices.dtype == np.uint64
    return converted(
        x._trace, indices, np.dtype(np.intp) if is_wrapped else indices.dtype
    )


def take(x: Tracer, indices: list[Any], axis: int) -> Tracer:
    trace = x._trace
    if isinstance(first := indices[0], Selection) and axis == 0 and len(indices) == 1:
        return first.look_up(x)
    operands = [as_array(trace, index) for index in indices]
    try:
        shape = np.broadcast_shapes(*(index.shape for index in operands))
    except ValueError:
        shapes = " ".join(str(index.shape) for index in operands)
        raise IndexError(f"indexing arrays of shapes {shapes} do not match") from None
    positions = [_positions(x, axis + i, index) for i, index in enumerate(operands)]
    value = trace.graph.take(x._read(), positions, axis)
    # NumPy lays the indices' axes outermost, and keeps the order of the others.
    added = range(axis, axis + len(shape))
    rest = [a for a in x._layout.order if not axis <= a < axis + len(indices)]
    order = [*added, *(a if a < axis else a - len(indices) + len(shape) for a in rest)]
    return new_array(trace, value, Layout.dense(value.shape, order))


def _as_indices(trace: Trace, indices: Any) -> Tracer:
    array = as_array(trace, indices)
    if array.dtype.kind not in "iu" and array.size:
        return array.astype(np.intp, casting="same_kind")  # type: ignore[no-any-return]
    return array if array.size else array.astype(np.intp)


@implements(np.take)
def _take_function(
    trace: Trace,
    a: Any,
    indices: Any,
    axis: Any = None,
    out: Any = None,
    mode: str = "raise",
) -> Tracer:
    x: Any = as_array(trace, a)
    x, axis = (
        (x.ravel(), 0) if axis is None else (x, normalize_axis_index(axis, x.ndim))
    )
    positions: Any = _as_indices(trace, indices)
    if mode == "wrap":
        positions = positions.astype(np.intp) % x.shape[axis]
    elif mode == "clip":
        positions = positions.astype(np.intp).clip(0, x.shape[axis] - 1)
    elif mode != "raise":
        raise ValueError(f"mode must be 'clip', 'raise' or 'wrap', not {mode!r}")
    return deliver(trace, take(x, [positions], axis).copy(), out)


@implements(np.take_along_axis)
def _take_along_axis(trace: Trace, arr: Any, indices: Any, axis: Any = -1) -> Tracer:
    x: Any = as_array(trace, arr)
    x, axis = (
        (x.ravel(), 0) if axis is None else (x, normalize_axis_index(axis, x.ndim))
    )
    positions = as_array(trace, indices)
    if positions.dtype.kind not in "iu":
        raise IndexError("`indices` must be an integer array")
    if positions.ndim != x.ndim:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    value = trace.graph.gather(x._read(), [_positions(x, axis, positions)], [axis])
    return new_array(trace, value, Layout.dense(value.shape))
