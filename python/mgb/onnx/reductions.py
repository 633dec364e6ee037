"""Reductions, positions of extremes, softmaxes and global pools."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dtypes import I64
from ..graph import Value
from .elementwise import divide, is_integer
from .graph import ModelGraph
from .registry import converts
from .shapes import flatten

Axes = Sequence[int]
# Keeps the reduced axes, and may give a wider type.
Reduction = Callable[[ModelGraph, Value, Axes], Value]


def reduce(mode: str, g: ModelGraph, x: Value, axes: Axes) -> Value:
    """Unlike mgb's own, an extreme of no elements is the other end of the type."""
    if not axes:
        return g.elemwise("square", x) if mode == "sum_sqr" else x
    if mode not in ("min", "max") or g.count(x, axes) != 0:
        return g.reduce(mode, x, sorted(axes))
    ends: Any = (False, True) if x.dtype == bool else (-math.inf, math.inf)
    if is_integer(x):
        ends = np.iinfo(x.dtype).min, np.iinfo(x.dtype).max
    shape = tuple(1 if axis in axes else n for axis, n in enumerate(x.shape))
    return g.full(shape, ends[mode == "min"], x.dtype)


def mean(g: ModelGraph, x: Value, axes: Axes) -> Value:
    if not is_integer(x):
        return reduce("mean", g, x, axes)
    wide = np.dtype(f"{x.dtype.kind}8")
    total = reduce("sum", g, g.cast(x, wide), axes)
    return divide(g, total, g.constant(g.count(x, axes), wide))


def norm(p: float, g: ModelGraph, x: Value, axes: Axes) -> Value:
    if p == 1:
        return reduce("sum", g, g.elemwise("abs", x), axes)
    if p == 2:
        return g.elemwise("sqrt", reduce("sum_sqr", g, g.widen(x), axes))
    powers = g.elemwise("pow", g.elemwise("abs", g.widen(x)), p)
    return g.elemwise("pow", reduce("sum", g, powers, axes), 1 / p)


def _log_sum(g: ModelGraph, x: Value, axes: Axes) -> Value:
    return g.elemwise("log", reduce("sum", g, g.widen(x), axes))


def _log_sum_exp(g: ModelGraph, x: Value, axes: Axes) -> Value:
    x = g.widen(x)
    top = reduce("max", g, x, axes)
    shift = g.elemwise("select", g.elemwise("isfinite", top), top, 0)
    powers = g.elemwise("exp", g.elemwise("sub", x, shift))
    return g.elemwise("add", _log_sum(g, powers, axes), shift)


def _reduce_node(
    reduction: Reduction,
    g: ModelGraph,
    x: Value,
    axes: Any = None,
    *,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Value:
    axes = () if axes is None else g.axes(axes, len(x.shape))
    if not axes and not noop_with_empty_axes:
        axes = range(len(x.shape))
    result = g.cast(reduction(g, x, axes), x.dtype)
    return result if keepdims else g.squeeze(result, axes)


_REDUCTIONS: dict[str, Reduction] = {
    "L1": functools.partial(norm, 1),
    "L2": functools.partial(norm, 2),
    "LogSum": _log_sum,
    "LogSumExp": _log_sum_exp,
    "Max": functools.partial(reduce, "max"),
    "Mean": mean,
    "Min": functools.partial(reduce, "min"),
    "Prod": functools.partial(reduce, "product"),
    "Sum": functools.partial(reduce, "sum"),
    "SumSquare": functools.partial(reduce, "sum_sqr"),
}
for _name, _reduction in _REDUCTIONS.items():
    converts(f"Reduce{_name}")(functools.partial(_reduce_node, _reduction))


def _find(
    mode: str,
    g: ModelGraph,
    x: Value,
    *,
    axis: int = 0,
    keepdims: int = 1,
    select_last_index: int = 0,
) -> Value:
    axis = g.axis(axis, len(x.shape))
    if select_last_index:
        n = x.shape[axis]
        from_end = g.reduce(mode, g.cut(x, axis, n - 1, n, -1), [axis])
        position = g.elemwise("sub", g.constant(n - 1, I64), from_end)
    else:
        position = g.reduce(mode, x, [axis])
    return position if keepdims else g.squeeze(position, [axis])


converts("ArgMax")(functools.partial(_find, "argmax"))
converts("ArgMin")(functools.partial(_find, "argmin"))


@converts("GlobalAveragePool")
def _average_pool(g: ModelGraph, x: Value) -> Value:
    return mean(g, x, range(2, len(x.shape)))


@converts("GlobalMaxPool")
def _max_pool(g: ModelGraph, x: Value) -> Value:
    return reduce("max", g, x, range(2, len(x.shape)))


@converts("GlobalLpPool")
def _lp_pool(g: ModelGraph, x: Value, *, p: int = 2) -> Value:
    if p <= 0:
        raise ValueError(f"p is {p}, but must be positive")
    return g.cast(norm(p, g, x, range(2, len(x.shape))), x.dtype)


def _shifted(g: ModelGraph, x: Value, axes: Axes) -> Value:
    x = g.widen(x)
    return g.elemwise("sub", x, reduce("max", g, x, axes))


def _softmax(g: ModelGraph, x: Value, axes: Axes) -> Value:
    powers = g.elemwise("exp", _shifted(g, x, axes))
    return g.elemwise("true_div", powers, reduce("sum", g, powers, axes))


def _log_softmax(g: ModelGraph, x: Value, axes: Axes) -> Value:
    # The 1 of the largest term stays out of the sum, where it would swamp the others.
    x = _shifted(g, x, axes)
    is_top = g.elemwise("eq", x, 0)
    ties = g.elemwise("sub", reduce("sum", g, g.cast(is_top, x.dtype), axes), 1)
    others = reduce(
        "sum", g, g.elemwise("select", is_top, 0, g.elemwise("exp", x)), axes
    )
    return g.elemwise("sub", x, g.elemwise("log1p", g.elemwise("add", others, ties)))


def _hardmax(g: ModelGraph, x: Value, axes: Axes) -> Value:
    if g.count(x, axes) == 0:
        return x
    return g.elemwise("eq", g.positions(x.shape, axes[0]), g.reduce("argmax", x, axes))


def _along_axis(
    function: Reduction, g: ModelGraph, x: Value, *, axis: Any = None, opset: int
) -> Value:
    if opset >= 13:
        axis = g.axis(-1 if axis is None else axis, len(x.shape))
        return g.cast(function(g, x, [axis]), x.dtype)
    # Earlier opsets take all axes from `axis` on as one.
    axis = g.axis(1 if axis is None else axis, len(x.shape))
    if axis == len(x.shape) - 1:
        return g.cast(function(g, x, [axis]), x.dtype)
    rows = function(g, flatten(g, x, axis=axis), [1])
    return g.reshape(g.cast(rows, x.dtype), x.shape)


converts("Softmax")(functools.partial(_along_axis, _softmax))
converts("LogSoftmax")(functools.partial(_along_axis, _log_softmax))
converts("Hardmax")(functools.partial(_along_axis, _hardmax))
