"""Parses what stands between brackets, and gives the view for one without arrays."""

import operator
from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray

from ..graph import NEW_AXIS
from ..layout import Layout, replaced
from ..plan import Tape, leaves_of
from .array import Tracer
from .known import is_known
from .manipulation import shuffled
from .operands import as_array
from .trace import Trace
from .views import Picked, Window

WHOLE = slice(None)


def _is_basic(item: Any) -> bool:
    """A traced integer is, as it stands for a NumPy scalar and so gives a view."""
    is_integer = isinstance(item, int | np.integer) and not isinstance(item, bool)
    return is_integer or item is None or item is ... or type(item) is slice


def is_array(item: Any) -> bool:
    return isinstance(item, ndarray)


def is_mask(item: Any) -> bool:
    return is_array(item) and item.dtype == bool


def width_of(item: Any) -> int:
    """How many axes an item of an index stands for."""
    if item is None or item is ...:
        return 0
    return int(item.ndim) if is_mask(item) else 1


def _parse_item(trace: Trace, item: Any) -> Any:
    if type(item) in (int, slice):
        return item
    if _is_basic(item):
        is_traced = isinstance(item, Tracer) and not is_known(item)
        is_number = isinstance(item, int | np.integer)
        return operator.index(item) if is_number and not is_traced else item
    if isinstance(item, list | tuple | range):
        item = (
            np.array(item)
            if all(map(is_known, leaves_of(item)))
            else as_array(trace, item)
        )
        item = item if item.size else item.astype(np.intp)
    elif hasattr(type(item), "__index__") and not hasattr(item, "dtype"):
        item = item if isinstance(item, bool) else operator.index(item)
    if isinstance(item, bool | np.bool_) or (is_mask(item) and not item.ndim):
        raise trace.refuse("cannot trace indexing by a single bool", "Use np.where.")
    if type(item) is int:
        return item
    if not is_array(item) or item.dtype.kind not in "iub":
        raise IndexError(
            "only integers, slices, `...`, None, and integer or boolean arrays are "
            "valid indices"
        )
    return item


def parse(x: Tracer, index: Any) -> list[Any]:
    """The items of an index, with `...` among them."""
    items = [_parse_item(x._trace, item) for item in as_tuple(index)]
    ellipses = sum(item is ... for item in items)
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if (named := sum(map(width_of, items))) > x.ndim:
        raise IndexError(
            f"too many indices for array: array is {x.ndim}-dimensional, "
            f"but {named} were indexed"
        )
    return items if ellipses else [*items, ...]


def as_tuple(index: Any) -> tuple[Any, ...]:
    return tuple(index) if isinstance(index, tuple) else (index,)


def expand(x: Tracer, items: list[Any]) -> list[Any]:
    rest = [WHOLE] * (x.ndim - sum(map(width_of, items)))
    return [part for item in items for part in (rest if item is ... else [item])]


def _range(tape: Tape, item: Any, extent: int, axis: int) -> range:
    if type(item) is int:
        _check_bounds(item, extent, axis)
        return range(item % extent, item % extent + 1)
    indices: range = range(extent)[item]
    # The graph does not record that a bound counted from the end, or was clamped.
    for bound, found in (item.start, indices.start), (item.stop, indices.stop):
        if bound is None:
            continue
        bound = operator.index(bound)
        if bound < 0:
            tape.rely_on(bound)
        if found != (bound + extent if bound < 0 else bound):
            tape.rely_on(bound, extent)
    if not indices:
        tape.rely_on(indices.stop - indices.start)
    return indices


def _check_bounds(position: int, extent: int, axis: int) -> None:
    if not -extent <= position < extent:
        raise IndexError(
            f"index {position} is out of bounds for axis {axis} with size {extent}"
        )


def _is_whole(item: Any) -> bool:
    return type(item) is slice and item.start is item.stop is item.step is None


def select(x: Tracer, items: list[Any]) -> Tracer:
    """The view that basic items give, of which there is one for each axis."""
    cuts = [item for item in items if item is not None]
    axes = tuple(range(x.ndim))
    for axis, cut in enumerate(cuts):
        if isinstance(cut, Tracer):
            shape = replaced(x.shape, axis, 1)
            x = x._view(Picked(axis, cut._read()), Layout(shape, x._layout.strides))
            cuts[axis] = WHOLE
    sources = iter(axes)
    numbered = [(item, NEW_AXIS if item is None else next(sources)) for item in items]
    pattern = [axis for item, axis in numbered if item is None or type(item) is slice]
    if all(map(_is_whole, cuts)):
        return shuffled(x, pattern)
    shape = x.shape
    ranges = tuple(map(partial(_range, x._trace.tape), cuts, shape, axes))
    strides = [r.step * s for r, s in zip(ranges, x._layout.strides, strict=True)]
    layout = Layout(tuple(map(len, ranges)), tuple(strides)).pick(pattern)
    return x._view(Window(shape, ranges, tuple(pattern)), layout)
