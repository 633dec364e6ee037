"""Slices, pads, gathers, and masks that follow from positions."""

from typing import Any

from ..dtypes import I64
from ..formulas import diagonals, pad
from ..graph import Value
from ..layout import replaced
from .elementwise import choose
from .errors import UnsupportedError
from .extents import Extent, as_size
from .graph import ModelGraph
from .registry import converts, dtype_of

# Exporters write a bound at least this far out for "to the end".
_ENDLESS = 2**31 - 1


def _place(bound: Any, extent: Any, first: Any, last: Any) -> Any:
    """A slice's bound, counted from the start and held between `first` and `last`.

    Where that depends on a symbolic size, the bound is taken to be in range, and the
    slice checks it at run time.
    """
    if isinstance(bound, Extent):
        if (-bound).least() is not None:
            raise UnsupportedError(f"cannot tell whether the bound {bound} is negative")
        return bound
    if not isinstance(extent, Extent):
        return min(max(bound + extent if bound < 0 else bound, first), last)
    if abs(bound) >= _ENDLESS:
        return last if bound > 0 else first
    return bound + extent if bound < 0 else bound


@converts("Slice")
def _slice(
    g: ModelGraph, x: Value, starts: Any, ends: Any, axes: Any = None, steps: Any = None
) -> Value:
    starts, ends = g.numbers(starts), g.numbers(ends)
    axes = g.axes(range(len(starts)) if axes is None else axes, len(x.shape))
    steps = [1] * len(starts) if steps is None else map(int, g.numbers(steps))
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        n = x.shape[axis]
        # A bound at the wrong end leaves nothing, even if the size is symbolic.
        if step > 0:
            start, end = _place(start, n, 0, n), _place(end, n, 0, n)
            size = 0 if end == 0 or start == n else (end - start + step - 1) // step
        elif step < 0:
            start, end = _place(start, n, 0, n - 1), _place(end, n, -1, n - 1)
            size = 0 if end == n - 1 else (start - end - step - 1) // -step
        else:
            raise ValueError("a step is 0")
        x = g.cut(x, axis, start, as_size(size), step)
    return x


def _pad_with_slices(
    g: ModelGraph, x: Value, axis: int, before: int, after: int, mode: str
) -> Value:
    """For borders shorter than the axis. Unlike a gather, this reads whole vectors."""
    n = x.shape[axis]

    def border(start: int, size: int) -> list[Value]:
        if size == 0:
            return []
        if mode != "edge":
            return [g.cut(x, axis, start, size, 1 if mode == "wrap" else -1)]
        shape = replaced(x.shape, axis, size)
        return [g.broadcast(g.cut(x, axis, start, 1), shape)]

    starts = {"edge": (0, n - 1), "wrap": (n - before, 0), "reflect": (before, n - 2)}
    first, last = starts[mode]
    return g.concat([*border(first, before), x, *border(last, after)], axis)


def _pad_from(
    g: ModelGraph, x: Value, axis: int, before: int, after: int, mode: str
) -> Value:
    """Pads with elements of `x` itself."""
    n = x.shape[axis]
    if all(isinstance(size, int) for size in (n, before, after)) and (
        max(before, after) < n
    ):
        return _pad_with_slices(g, x, axis, before, after, mode)
    shape = replaced(x.shape, axis, before + n + after)
    index = g.elemwise("sub", g.positions(shape, axis), before)
    if mode == "edge":
        index = g.elemwise("clip", index, 0, n - 1)
    elif mode == "wrap":
        index = g.elemwise("mod", index, n)
    else:
        index = g.elemwise("mod", index, 2 * n - 2)
        index = g.elemwise("min", index, g.elemwise("sub", 2 * n - 2, index))
    return g.gather(x, [index], [axis])


@converts("Pad")
def _pad(
    g: ModelGraph,
    x: Value,
    pads: Any,
    constant_value: Value | None = None,
    axes: Any = None,
    *,
    mode: str = "constant",
    value: float = 0,
) -> Value:
    choose(dict.fromkeys(("constant", "reflect", "edge", "wrap")), mode)
    rank = len(x.shape)
    axes, pads = g.axes(range(rank) if axes is None else axes, rank), g.numbers(pads)
    if len(pads) != 2 * len(axes):
        raise ValueError(f"has {len(pads)} pads for {len(axes)} axes")
    fill = g.reshape(constant_value or g.constant(value, x.dtype), ())
    for axis, *sides in zip(axes, pads, pads[len(axes) :], strict=False):
        # A negative pad cuts. A symbolic one must not be negative.
        front, back = (0 if isinstance(n, Extent) else max(-n, 0) for n in sides)
        before, after = sides[0] + front, sides[1] + back
        if mode == "constant":
            x = pad(g, x, axis, before, after, fill)
        x = g.cut(x, axis, front, x.shape[axis] - front - back)
        if mode != "constant" and (before, after) != (0, 0):
            x = _pad_from(g, x, axis, before, after, mode)
    return x


@converts("Gather")
def _gather(g: ModelGraph, x: Value, indices: Value, *, axis: int = 0) -> Value:
    return g.take(x, [indices], g.axis(axis, len(x.shape)))


@converts("GatherElements")
def _gather_elements(
    g: ModelGraph, x: Value, indices: Value, *, axis: int = 0
) -> Value:
    axis = g.axis(axis, len(x.shape))
    if len(indices.shape) != len(x.shape):
        raise ValueError(f"indices of shape {indices.shape} do not suit {x.shape}")
    # The indices do not broadcast: they may cover only part of the other axes.
    for other, size in enumerate(indices.shape):
        x = x if other == axis else g.cut(x, other, 0, size)
    return g.gather(x, [indices], [axis])


@converts("GatherND")
def _gather_nd(
    g: ModelGraph, x: Value, indices: Value, *, batch_dims: int = 0
) -> Value:
    last = len(indices.shape) - 1
    batch = [g.positions(indices.shape[:last], axis) for axis in range(batch_dims)]
    columns = [
        g.squeeze(g.cut(indices, last, i, 1), [last]) for i in range(indices.shape[-1])
    ]
    if not batch + columns:
        return g.broadcast(x, (*indices.shape[:last], *x.shape))
    return g.take(x, batch + columns, 0)


def _diagonals(g: ModelGraph, x: Value) -> Value:
    if len(x.shape) < 2:
        raise ValueError(f"needs a matrix, but has shape {x.shape}")
    return diagonals(g, *x.shape[-2:])


@converts("Trilu")
def _trilu(g: ModelGraph, x: Value, k: Value | None = None, *, upper: int = 1) -> Value:
    is_kept = g.elemwise("geq" if upper else "leq", _diagonals(g, x), k or 0)
    return g.elemwise("select", is_kept, x, 0)


@converts("EyeLike")
def _eye_like(
    g: ModelGraph, x: Value, *, dtype: int | None = None, k: int = 0
) -> Value:
    is_one = g.elemwise("eq", _diagonals(g, x), k)
    return g.cast(is_one, x.dtype if dtype is None else dtype_of(dtype))


@converts("OneHot")
def _one_hot(
    g: ModelGraph,
    indices: Value,
    depth: Value,
    values: Value,
    *,
    axis: int = -1,
    opset: int,
) -> Value:
    axis, size = g.axis(axis, len(indices.shape) + 1), g.number(g.cast(depth, I64))
    index = g.unsqueeze(g.cast(indices, I64), [axis])
    if opset >= 11:
        wrapped = g.elemwise("add", index, size)
        index = g.elemwise("select", g.elemwise("lt", index, 0), wrapped, index)
    classes = g.positions(replaced(index.shape, axis, size), axis)
    off, on = (g.cut(values, 0, i, 1) for i in (0, 1))
    return g.elemwise("select", g.elemwise("eq", classes, index), on, off)
