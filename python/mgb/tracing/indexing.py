"""Indexing by integers, slices, `...` and None, by arrays, and by masks."""

import operator
from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.lib.array_utils import normalize_axis_index

from ..graph import NEW_AXIS, Value
from ..layout import DType, Layout, Shape
from ..plan import Tape, leaves_of
from .array import ScalarTracer, Tracer, new_array
from .known import is_known
from .manipulation import shuffled
from .masks import Selection, assign_selected
from .operands import as_array, as_operand, converted, deliver
from .registry import implements
from .trace import OUTSIDE, Trace
from .unfused import update_in_library
from .views import Picked, Window

_WHOLE = slice(None)
# An assignment to this many known places, such as a swap of rows, writes only them.
_MAX_SEPARATE_PLACES = 4


def _is_basic(item: Any) -> bool:
    """A traced integer is, as it stands for a NumPy scalar and so gives a view."""
    is_integer = isinstance(item, int | np.integer) and not isinstance(item, bool)
    return is_integer or item is None or item is ... or type(item) is slice


def _is_array(item: Any) -> bool:
    return isinstance(item, ndarray)


def _is_mask(item: Any) -> bool:
    return _is_array(item) and item.dtype == bool


def _width(item: Any) -> int:
    """How many axes an item of an index stands for."""
    return 0 if item is None or item is ... else item.ndim if _is_mask(item) else 1


def _parse_item(trace: Trace, item: Any) -> Any:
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
    if isinstance(item, bool | np.bool_) or (_is_mask(item) and not item.ndim):
        raise trace.refuse("cannot trace indexing by a single bool", "Use np.where.")
    if type(item) is int:
        return item
    if not _is_array(item) or item.dtype.kind not in "iub":
        raise IndexError(
            "only integers, slices, `...`, None, and integer or boolean arrays are "
            "valid indices"
        )
    return item


def _parse(x: Tracer, index: Any) -> list[Any]:
    """The items of an index, with `...` among them."""
    items = [_parse_item(x._trace, item) for item in _as_tuple(index)]
    ellipses = sum(item is ... for item in items)
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if (named := sum(map(_width, items))) > x.ndim:
        raise IndexError(
            f"too many indices for array: array is {x.ndim}-dimensional, "
            f"but {named} were indexed"
        )
    return items if ellipses else [*items, ...]


def _as_tuple(index: Any) -> tuple[Any, ...]:
    return tuple(index) if isinstance(index, tuple) else (index,)


def _expand(x: Tracer, items: list[Any]) -> list[Any]:
    rest = [_WHOLE] * (x.ndim - sum(map(_width, items)))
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


def _select(x: Tracer, items: list[Any]) -> Tracer:
    """The view that basic items give, of which there is one for each axis."""
    cuts = [item for item in items if item is not None]
    axes = tuple(range(x.ndim))
    for axis, cut in enumerate(cuts):
        if isinstance(cut, Tracer):
            shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
            x = x._view(Picked(axis, cut._read()), Layout(shape, x._layout.strides))
            cuts[axis] = _WHOLE
    if not all(map(_is_whole, cuts)):
        ranges = tuple(map(partial(_range, x._trace.tape), cuts, x.shape, axes))
        strides = (r.step * s for r, s in zip(ranges, x._layout.strides, strict=True))
        layout = Layout(tuple(map(len, ranges)), tuple(strides))
        x = x._view(Window(x.shape, ranges, axes), layout)
    sources = iter(axes)
    numbered = [(item, NEW_AXIS if item is None else next(sources)) for item in items]
    return shuffled(
        x, [axis for item, axis in numbered if item is None or type(item) is slice]
    )


class _Advanced:
    """An index with arrays, as a view whose axes from `axis` on they stand for."""

    def __init__(self, x: Tracer, items: list[Any]) -> None:
        self.arrays = list(filter(_is_array, items))
        basic: list[Any] = []
        axes: list[int] = []
        for item in _expand(x, items):
            if _is_array(item):
                first = sum(part is None or type(part) is slice for part in basic)
                axes += range(first, first + _width(item))
                self._check(x, item, sum(part is not None for part in basic))
            basic += [_WHOLE] * _width(item) if _is_array(item) else [item]
        view = _select(x, basic)
        # Unless the arrays and integers are next to each other, their axes come first.
        places = [
            i
            for i, item in enumerate(items)
            if _is_array(item) or isinstance(item, int | np.integer)
        ]
        self.axis = axes[0] if places[-1] - places[0] < len(places) else 0
        order = [axis for axis in range(view.ndim) if axis not in axes]
        order[self.axis : self.axis] = axes
        self.view = shuffled(view, order)

    @staticmethod
    def _check(x: Tracer, item: Any, axis: int) -> None:
        extents = x.shape[axis : axis + _width(item)]
        if _is_mask(item) and item.shape != extents:
            raise IndexError(
                f"boolean index of shape {item.shape} did not match the extents "
                f"{extents} of the indexed array from axis {axis}"
            )

    @property
    def mask(self) -> Any:
        """The mask, if that is the only array."""
        first, *others = self.arrays
        return first if _is_mask(first) and not others else None

    def gather(self) -> Tracer:
        trace = self.view._trace
        indices: list[Any] = []
        for array in self.arrays:
            if _is_mask(array) and not is_known(array):
                raise trace.refuse(
                    "cannot trace a mask together with another array in an index",
                    OUTSIDE,
                )
            indices += np.asarray(array).nonzero() if _is_mask(array) else [array]
        return _take(self.view, indices, self.axis)

    def assign(self, source: Any) -> None:
        view, axis = self.view, self.axis
        if self.mask is not None and assign_selected(view, self.mask, axis, source):
            return
        if all(map(is_known, self.arrays)):
            self._assign_at_known_places(source)
        else:
            index = (*[_WHOLE] * axis, *self.arrays)
            update_in_library(view._trace, operator.setitem, view, index, source)

    def _assign_at_known_places(self, source: Any) -> None:
        view, trace = self.view, self.view._trace
        end = self.axis + sum(map(_width, self.arrays))
        before, after = view.shape[: self.axis], view.shape[end:]
        index = tuple(map(np.asarray, self.arrays))
        origins = np.full(view.shape[self.axis : end], -1)
        shape, count = origins[index].shape, origins[index].size
        origins[index] = np.arange(count).reshape(shape)
        value = _fitted(trace, source, view.dtype, (*before, *shape, *after))
        value = trace.graph.reshape(value, (*before, count, *after))
        listed = new_array(trace, value, Layout.dense(value.shape))
        if count <= _MAX_SEPARATE_PLACES:
            leading = [_WHOLE] * self.axis
            for place in np.argwhere(origins >= 0):
                view[(*leading, *place)] = listed[(*leading, origins[tuple(place)])]
        else:
            # Each element looks up where in `source` it comes from, if anywhere.
            is_set = np.expand_dims(origins >= 0, tuple(range(-len(after), 0)))
            deliver(trace, _take(listed, [origins], self.axis), view, is_set)


def _positions(x: Tracer, axis: int, indices: Tracer) -> Value:
    if 0 not in indices._layout.shape and not x._layout.shape[axis]:
        raise IndexError(f"every index is out of bounds for axis {axis} with size 0")
    # As in NumPy, the largest of these are negative, and count from the end.
    is_wrapped = indices.dtype == np.uint64
    return converted(
        x._trace, indices, np.dtype(np.intp) if is_wrapped else indices.dtype
    )


def _take(x: Tracer, indices: list[Any], axis: int) -> Tracer:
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


@implements(operator.getitem)
def _getitem(trace: Trace, x: Tracer, index: Any) -> Tracer:
    items = _parse(x, index)
    if any(map(_is_array, items)):
        advanced = _Advanced(x, items)
        if advanced.mask is None or is_known(advanced.mask):
            return advanced.gather()
        return Selection.of(advanced.view, advanced.mask, advanced.axis)
    view = _select(x, _expand(x, items))
    if view.ndim or any(item is ... for item in _as_tuple(index)):
        return view
    return new_array(trace, view._read(), view._layout)


@implements(operator.setitem)
def _setitem(trace: Trace, x: Tracer, index: Any, source: Any) -> None:
    if isinstance(x, ScalarTracer):
        raise TypeError("a NumPy scalar does not support item assignment")
    items = _parse(x, index)
    if any(map(_is_array, items)):
        return _Advanced(x, items).assign(source)
    view = _select(x, _expand(x, items))
    # `x[a:b] += y` ends by assigning the view to itself.
    is_same = isinstance(source, Tracer) and source._memory is view._memory
    if not (is_same and source._views == view._views and view._is_writeable):
        view._write(_fitted(trace, source, view.dtype, view.shape))
    return None


def _fitted(trace: Trace, source: Any, dtype: DType, shape: Shape) -> Value:
    value = converted(trace, as_operand(trace, source), dtype)
    rank = len(value.shape)
    value = trace.graph.dimshuffle(value, range(max(rank - len(shape), 0), rank))
    return trace.graph.broadcast(value, shape)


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
    return deliver(trace, _take(x, [positions], axis).copy(), out)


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
