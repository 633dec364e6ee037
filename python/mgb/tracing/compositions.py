"""Functions that are a few traced ones, and so fuse as those do."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..formulas import diagonals, tile
from ..layout import Layout, replaced, result_layout
from .array import NO_VALUE, Tracer, new_array
from .known import is_known
from .manipulation import as_shape
from .operands import as_array
from .registry import implements
from .trace import OUTSIDE, Trace
from .unfused import call_in_library


def _along(x: Any, axis: int, *bounds: Any) -> Any:
    return x[(*[slice(None)] * axis, slice(*bounds))]


def _laid_out_like(model: Tracer, x: Tracer, order: str = "K") -> Tracer:
    """A copy of `x`."""
    axes = result_layout(model.shape, [model._layout], order).order
    layout = Layout.dense(x.shape, axes)
    return new_array(x._trace, x._read(), layout, may_be_scalar=False)


@implements(np.outer, np.linalg.outer)
def _outer(trace: Trace, a: Any, b: Any, out: Any = None) -> Any:
    left, right = (np.ravel(as_array(trace, x)) for x in (a, b))
    return np.multiply(left[:, None], right[None], out)


@implements(np.ufunc.outer)
def _ufunc_outer(trace: Trace, ufunc: np.ufunc, a: Any, b: Any, **kwargs: Any) -> Any:
    left, right = as_array(trace, a), as_array(trace, b)
    return ufunc(left[(..., *[None] * right.ndim)], right, **kwargs)


@implements(np.flip)
def _flip(trace: Trace, m: Tracer, axis: Any = None) -> Any:
    axes = range(m.ndim) if axis is None else normalize_axis_tuple(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if a in axes else None) for a in range(m.ndim))]


@implements(np.flipud)
def _flipud(trace: Trace, m: Tracer) -> Any:
    return _flip(trace, m, 0)


@implements(np.fliplr)
def _fliplr(trace: Trace, m: Tracer) -> Any:
    return _flip(trace, m, 1)


@implements(np.roll)
def _roll(trace: Trace, a: Any, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return _roll(trace, np.ravel(a), shift, 0).reshape(a.shape)
    shifts = dict.fromkeys(range(a.ndim), 0)
    axes = normalize_axis_tuple(axis, a.ndim, allow_duplicate=True)
    for count, each in np.broadcast(np.asarray(shift), axes):
        shifts[each] += int(count)
    rolled = a
    for each, count in shifts.items():
        if count and a.size:
            trace.tape.rely_on(count, abs(count) // a.shape[each])
            seam = -count % a.shape[each]
            halves = [_along(rolled, each, seam, None), _along(rolled, each, 0, seam)]
            rolled = np.concatenate(halves, each)
    return _laid_out_like(a, rolled)


@implements(np.tile)
def _tile(trace: Trace, A: Any, reps: Any) -> Any:
    x, counts = as_array(trace, A), as_shape(reps)
    value = tile(trace.graph, x._read(), (1,) * (x.ndim - len(counts)) + counts)
    return new_array(trace, value, Layout.dense(value.shape), may_be_scalar=False)


@implements(np.repeat)
def _repeat(trace: Trace, a: Tracer, repeats: Any, axis: Any = None) -> Any:
    x: Any = np.ravel(a) if axis is None else a
    axis = normalize_axis_index(axis or 0, x.ndim)
    if not is_known(repeats):
        raise trace.refuse("np.repeat gives a shape that depends on values", OUTSIDE)
    if np.ndim(repeats):
        return np.take(x, np.arange(x.shape[axis]).repeat(repeats), axis)
    before, (extent, *after) = x.shape[:axis], x.shape[axis:]
    count = operator.index(repeats)
    copies = np.broadcast_to(
        np.expand_dims(x, axis + 1), (*before, extent, count, *after)
    )
    return copies.reshape((*before, extent * count, *after), copy=True)


def _border(x: Any, axis: int, width: int, mode: str) -> Any:
    """What `np.pad` puts before `x`."""
    if mode == "edge":
        shape = replaced(x.shape, axis, width)
        return np.broadcast_to(_along(x, axis, 1), shape)
    if mode == "wrap":
        return _along(x, axis, x.shape[axis] - width, None)
    skipped = int(mode == "reflect")
    return np.flip(_along(x, axis, skipped, skipped + width), axis)


@implements(np.pad)
def _pad(
    trace: Trace, array: Tracer, pad_width: Any, mode: Any = "constant", **kwargs: Any
) -> Any:
    def in_library() -> Any:
        return call_in_library(
            trace, np.pad, "numpy.pad", array, pad_width, mode, **kwargs
        )

    allowed = {"constant_values"} if mode == "constant" else set()
    is_simple = mode in ("constant", "edge", "wrap", "reflect", "symmetric")
    if not is_simple or kwargs.keys() - allowed or type(pad_width) is dict:
        return in_library()
    widths = np.asarray(pad_width)
    if widths.dtype.kind != "i" or (widths < 0).any() or not array.size:
        return in_library()
    widths = np.broadcast_to(widths, (array.ndim, 2))
    # Beyond this, the pattern repeats.
    if mode not in ("constant", "edge") and (widths.max(1) >= array.shape).any():
        return in_library()

    x: Any = array
    fills = kwargs.get("constant_values", 0)
    if np.ndim(fills):
        fills = np.broadcast_to(as_array(trace, fills), (array.ndim, 2))
    for axis, pair in enumerate(widths.tolist()):
        parts = [x]
        for side, width in enumerate(pair):
            if width and mode == "constant":
                shape = replaced(x.shape, axis, width)
                fill = fills[axis, side] if np.ndim(fills) else fills
                parts.insert(side * 2, np.full_like(x, fill, shape=shape))
            elif width:
                turn = functools.partial(np.flip, axis=axis if side else ())
                parts.insert(side * 2, turn(_border(turn(x), axis, width, mode)))
        x = np.concatenate(parts, axis) if len(parts) > 1 else x
    return _laid_out_like(array, x, "A")


@implements(np.diff)
def _diff(
    trace: Trace,
    a: Any,
    n: Any = 1,
    axis: Any = -1,
    prepend: Any = NO_VALUE,
    append: Any = NO_VALUE,
) -> Any:
    if n == 0:
        return a
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    x: Any = as_array(trace, a)
    axis = normalize_axis_index(axis, x.ndim)
    slab = replaced(x.shape, axis, 1)
    parts = [as_array(trace, y) for y in (prepend, x, append) if y is not NO_VALUE]
    if len(parts) > 1:
        x = np.concatenate(
            [y if y.ndim else np.broadcast_to(y, slab) for y in parts], axis
        )
    subtract = np.not_equal if x.dtype == bool else np.subtract
    for _ in range(n):
        x = subtract(_along(x, axis, 1, None), _along(x, axis, -1))
    return x


def _define_at_least(function: Any, expand: dict[int, Any]) -> None:
    """`expand` has the index that adds axes to an array of each rank."""

    @implements(function)
    def at_least(trace: Trace, *arys: Any) -> Any:
        arrays = [x if isinstance(x, np.ndarray) else as_array(trace, x) for x in arys]
        results = tuple(x[expand[x.ndim]] if x.ndim in expand else x for x in arrays)
        return results[0] if len(results) == 1 else results


_define_at_least(np.atleast_1d, {0: None})
_define_at_least(np.atleast_2d, {0: (None, None), 1: None})
_define_at_least(np.atleast_3d, {0: (None,) * 3, 1: (None, ..., None), 2: (..., None)})


def _define_stack(function: Any, expand: Callable[[Any], Any], axis: int) -> None:
    @implements(function)
    def stack(trace: Trace, tup: Any, **kwargs: Any) -> Any:
        parts = [expand(as_array(trace, x)) for x in tup]
        return np.concatenate(parts, min(axis, parts[0].ndim - 1), **kwargs)


_define_stack(np.vstack, np.atleast_2d, 0)
_define_stack(np.hstack, np.atleast_1d, 1)
_define_stack(np.dstack, np.atleast_3d, 2)
_define_stack(np.column_stack, lambda x: x if x.ndim > 1 else x.reshape(-1, 1), 1)


@implements(np.append)
def _append(trace: Trace, arr: Any, values: Any, axis: Any = None) -> Any:
    return np.concatenate([as_array(trace, arr), as_array(trace, values)], axis)


@implements(np.meshgrid)
def _meshgrid(
    trace: Trace,
    *xi: Any,
    copy: bool = True,
    sparse: bool = False,
    indexing: str = "xy",
) -> tuple[Any, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids: Any = [
        as_array(trace, x).reshape([-1 if a == axis else 1 for a in range(len(xi))])
        for x, axis in zip(xi, axes, strict=True)
    ]
    grids = grids if sparse else np.broadcast_arrays(*grids)
    return tuple(x.copy() if copy else x for x in grids)


def _define_triangle(function: Any, mode: str) -> None:
    @implements(function)
    def triangle(trace: Trace, m: Tracer, k: Any = 0) -> Any:
        if not m.ndim:
            raise TypeError(f"{function.__name__} needs an array of rank 1 or more")
        shape = (m.shape * 2)[-2:]
        graph = trace.graph
        kept = graph.elemwise(mode, diagonals(graph, *shape), operator.index(k))
        return np.where(new_array(trace, kept, Layout.dense(shape)), m, m.dtype.type(0))


_define_triangle(np.triu, "geq")
_define_triangle(np.tril, "leq")
