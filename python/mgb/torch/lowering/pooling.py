"""Max pooling and its gradient, from a few shifted slices."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...graph import NEW_AXIS, Value
from .op import I32, I64, Op, UnsupportedError, is_float, lowers
from .views import pad_with

# Each element of a window is a copy of the kernel's body.
_MAX_WINDOW = 16


@dataclass(frozen=True)
class _Axis:
    extent: int
    window: int
    stride: int
    padding: int

    @property
    def count(self) -> int:
        return (self.extent + 2 * self.padding - self.window) // self.stride + 1

    def read(self, offset: int) -> tuple[range, tuple[int, int]]:
        """The elements at `offset` in each window, and the pads before and after."""
        start = offset - self.padding
        positions = range(start, start + self.count * self.stride, self.stride)
        before = min(len(range(start, 0, self.stride)), self.count)
        inside = positions[before : len(range(start, self.extent, self.stride))]
        return inside, (before, self.count - before - len(inside))

    def shifts(self) -> list[tuple[int, int]]:
        """Pads that bring each element under the windows that may hold it, once each
        window has been repeated `stride` times."""
        starts = range(-self.padding, self.window - self.padding, self.stride)
        return [(x, self.extent - x - self.count * self.stride) for x in starts]


def _axes_of(
    x: Value,
    kernel_size: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (0,),
    dilation: Sequence[int] = (1,),
    ceil_mode: bool = False,
) -> tuple[_Axis, _Axis]:
    is_plain = is_float(x.dtype) and not ceil_mode and set(dilation) == {1}
    if not is_plain or kernel_size[0] * kernel_size[-1] > _MAX_WINDOW:
        raise UnsupportedError("the window is large, dilated or ragged, or on integers")
    rows, columns = (
        _Axis(extent, kernel_size[i], (stride or kernel_size)[i], padding[i])
        for extent, i in zip(x.shape[-2:], (0, -1), strict=True)
    )
    return rows, columns


def _flatten(op: Op, row: Value, column: Value, width: int) -> Value:
    return op.apply("add", op.apply("mul", row, width), column)


def _window_starts(op: Op, axis: _Axis, *unit_axes: int) -> Value:
    counter = op.graph.iota((axis.count, *unit_axes), 0, I64)
    return op.apply("sub", op.apply("mul", counter, axis.stride), axis.padding)


@lowers("max_pool2d_with_indices")
def _max_pool(op: Op, x: Value, *settings: Any) -> list[Value]:
    """As in PyTorch, the index is that of the first maximum, or of the last NaN."""
    rows, columns = _axes_of(x, *settings)
    planes = [range(extent) for extent in x.shape[:-2]]
    greatest, place = op.convert(-math.inf, x.dtype), op.convert(-1, I32)
    for i, j in itertools.product(range(rows.window), range(columns.window)):
        (down, vertical), (across, horizontal) = rows.read(i), columns.read(j)
        inside = op.graph.subtensor(x, [*planes, down, across])
        element = pad_with(op, inside, (*horizontal, *vertical), -math.inf)
        is_greater = op.apply("gt", element, greatest)
        wins = op.apply("or", is_greater, op.apply("isnan", element))
        greatest = op.apply("select", wins, element, greatest)
        place = op.apply("select", wins, i * columns.extent + j, place)

    top, left = _window_starts(op, rows, 1), _window_starts(op, columns)
    corner = _flatten(op, top, left, columns.extent)
    found = op.apply("add", corner, op.convert(place, I64))
    # If nothing beats -inf, the window's first real element wins.
    top, left = (op.apply("max", start, 0) for start in (top, left))
    first = _flatten(op, top, left, columns.extent)
    return [greatest, op.apply("select", op.apply("lt", place, 0), first, found)]


def _repeat_windows(op: Op, x: Value, rows: _Axis, columns: _Axis) -> Value:
    *planes, down, across = range(len(x.shape))
    spaced = op.graph.dimshuffle(x, [*planes, down, NEW_AXIS, across, NEW_AXIS])
    counts = rows.count, rows.stride, columns.count, columns.stride
    repeated = op.graph.broadcast(spaced, (*x.shape[:-2], *counts))
    extents = rows.count * rows.stride, columns.count * columns.stride
    return op.graph.reshape(repeated, (*x.shape[:-2], *extents))


@lowers("max_pool2d_with_indices_backward")
def _max_pool_gradient(op: Op, gradient: Value, x: Value, *settings: Any) -> Value:
    """Each element sums the gradients of the windows that chose it."""
    rows, columns = _axes_of(x, *settings[:-1])
    gradients, chosen = (
        _repeat_windows(op, y, rows, columns) for y in (gradient, settings[-1])
    )
    row = op.graph.iota((rows.extent, 1), 0, I64)
    column = op.graph.iota((columns.extent,), 0, I64)
    position = _flatten(op, row, column, columns.extent)
    terms = []
    for vertical, horizontal in itertools.product(rows.shifts(), columns.shifts()):
        pads = *horizontal, *vertical
        is_chosen = op.apply("eq", pad_with(op, chosen, pads, -1), position)
        term = op.promote(pad_with(op, gradients, pads), op.dtype)
        terms.append(op.apply("select", is_chosen, term, 0))
    return functools.reduce(functools.partial(op.apply, "add"), terms)
