"""Max pooling and its gradient, from a few shifted slices."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...dtypes import I32, I64, is_float
from ...graph import NEW_AXIS, Value
from ...layout import DType
from .op import Op, UnsupportedError, lowers
from .views import pad_with

# Each element of a window is a copy of the kernel's body.
_MAX_WINDOW = 16
# The indices into such a plane and its padding fit 32 bits.
MAX_NARROW_PLANE = 1 << 26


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


class Window(NamedTuple):
    """The settings that follow the image, in ATen's order."""

    size: Sequence[int]
    stride: Sequence[int] = ()
    padding: Sequence[int] = (0,)
    dilation: Sequence[int] = (1,)
    ceil_mode: bool = False

    @property
    def is_plain(self) -> bool:
        is_small = self.size[0] * self.size[-1] <= _MAX_WINDOW
        return is_small and not self.ceil_mode and set(self.dilation) == {1}


def _axes_of(x: Value, window: Window) -> tuple[_Axis, _Axis]:
    if not window.is_plain or not is_float(x.dtype):
        raise UnsupportedError("the window is large, dilated or ragged, or on integers")
    strides = window.stride or window.size
    rows, columns = (
        _Axis(extent, window.size[i], strides[i], window.padding[i])
        for extent, i in zip(x.shape[-2:], (0, -1), strict=True)
    )
    return rows, columns


def _index_type(rows: _Axis, columns: _Axis) -> DType:
    """The widest type in a kernel sets how many lanes its vectors have."""
    return I32 if rows.extent * columns.extent <= MAX_NARROW_PLANE else I64


def _flatten(op: Op, row: Value, column: Value, width: int) -> Value:
    return op.apply("add", op.apply("mul", row, width), column)


def _window_starts(op: Op, axis: _Axis, dtype: DType, *unit_axes: int) -> Value:
    counter = op.graph.iota((axis.count, *unit_axes), 0, dtype)
    return op.apply("sub", op.apply("mul", counter, axis.stride), axis.padding)


@lowers("max_pool2d_with_indices")
def _max_pool(op: Op, x: Value, *settings: Any) -> list[Value]:
    """As in PyTorch, the index is that of the first maximum, or of the last NaN."""
    rows, columns = _axes_of(x, Window(*settings))
    index_type = _index_type(rows, columns)
    planes = [range(extent) for extent in x.shape[:-2]]
    greatest, place = op.convert(-math.inf, x.dtype), op.convert(-1, index_type)
    for i, j in itertools.product(range(rows.window), range(columns.window)):
        (down, vertical), (across, horizontal) = rows.read(i), columns.read(j)
        inside = op.graph.subtensor(x, [*planes, down, across])
        element = pad_with(op, inside, (*horizontal, *vertical), -math.inf)
        is_greater = op.apply("gt", element, greatest)
        is_nan = op.apply("isnan", element)
        # Apart from the test for NaN, a maximum is one instruction.
        greatest = op.apply("select", is_greater, element, greatest)
        greatest = op.apply("select", is_nan, math.nan, greatest)
        wins = op.apply("or", is_greater, is_nan)
        place = op.apply("select", wins, i * columns.extent + j, place)

    top = _window_starts(op, rows, index_type, 1)
    left = _window_starts(op, columns, index_type)
    found = op.apply("add", _flatten(op, top, left, columns.extent), place)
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
    rows, columns = _axes_of(x, Window(*settings[:-1]))
    indices = op.convert(settings[-1], _index_type(rows, columns))
    gradients, chosen = (
        _repeat_windows(op, y, rows, columns) for y in (gradient, indices)
    )
    row = op.graph.iota((rows.extent, 1), 0, indices.dtype)
    column = op.graph.iota((columns.extent,), 0, indices.dtype)
    position = _flatten(op, row, column, columns.extent)
    terms = []
    for vertical, horizontal in itertools.product(rows.shifts(), columns.shifts()):
        pads = *horizontal, *vertical
        is_chosen = op.apply("eq", pad_with(op, chosen, pads, -1), position)
        term = op.promote(pad_with(op, gradients, pads), op.dtype)
        terms.append(op.apply("select", is_chosen, term, 0))
    return functools.reduce(functools.partial(op.apply, "add"), terms)
