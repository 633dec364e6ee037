"""`x[index]` and `x[index] = y`."""

import operator
from typing import Any

import numpy as np

from ..graph import Value
from ..layout import DType, Layout, Shape
from .array import ScalarTracer, Tracer, new_array
from .gathers import take
from .known import is_known
from .manipulation import shuffled
from .masks import Selection, assign_selected
from .operands import as_operand, converted, deliver
from .registry import implements
from .subscripts import (
    WHOLE,
    as_tuple,
    expand,
    is_array,
    is_mask,
    parse,
    select,
    width_of,
)
from .trace import OUTSIDE, Trace
from .unfused import update_in_library

# An assignment to this many known places, such as a swap of rows, writes only them.
_MAX_SEPARATE_PLACES = 4


class _Advanced:
    """An index with arrays, as a view whose axes from `axis` on they stand for."""

    def __init__(self, x: Tracer, items: list[Any]) -> None:
        self.arrays = list(filter(is_array, items))
        basic: list[Any] = []
        axes: list[int] = []
        for item in expand(x, items):
            if is_array(item):
                first = sum(part is None or type(part) is slice for part in basic)
                axes += range(first, first + width_of(item))
                self._check(x, item, sum(part is not None for part in basic))
            basic += [WHOLE] * width_of(item) if is_array(item) else [item]
        view = select(x, basic)
        # Unless the arrays and integers are next to each other, their axes come first.
        places = [
            i
            for i, item in enumerate(items)
            if is_array(item) or isinstance(item, int | np.integer)
        ]
        self.axis = axes[0] if places[-1] - places[0] < len(places) else 0
        order = [axis for axis in range(view.ndim) if axis not in axes]
        order[self.axis : self.axis] = axes
        self.view = shuffled(view, order)

    @staticmethod
    def _check(x: Tracer, item: Any, axis: int) -> None:
        extents = x.shape[axis : axis + width_of(item)]
        if is_mask(item) and item.shape != extents:
            raise IndexError(
                f"boolean index of shape {item.shape} did not match the extents "
                f"{extents} of the indexed array from axis {axis}"
            )

    @property
    def mask(self) -> Any:
        """The mask, if that is the only array."""
        first, *others = self.arrays
        return first if is_mask(first) and not others else None

    def gather(self) -> Tracer:
        trace = self.view._trace
        indices: list[Any] = []
        for array in self.arrays:
            if is_mask(array) and not is_known(array):
                raise trace.refuse(
                    "cannot trace a mask together with another array in an index",
                    OUTSIDE,
                )
            indices += np.asarray(array).nonzero() if is_mask(array) else [array]
        return take(self.view, indices, self.axis)

    def assign(self, source: Any) -> None:
        view, axis = self.view, self.axis
        if self.mask is not None and assign_selected(view, self.mask, axis, source):
            return
        if all(map(is_known, self.arrays)):
            self._assign_at_known_places(source)
        else:
            index = (*[WHOLE] * axis, *self.arrays)
            update_in_library(view._trace, operator.setitem, view, index, source)

    def _assign_at_known_places(self, source: Any) -> None:
        view, trace = self.view, self.view._trace
        end = self.axis + sum(map(width_of, self.arrays))
        before, after = view.shape[: self.axis], view.shape[end:]
        index = tuple(map(np.asarray, self.arrays))
        origins = np.full(view.shape[self.axis : end], -1)
        shape, count = origins[index].shape, origins[index].size
        origins[index] = np.arange(count).reshape(shape)
        value = _fitted(trace, source, view.dtype, (*before, *shape, *after))
        value = trace.graph.reshape(value, (*before, count, *after))
        listed = new_array(trace, value, Layout.dense(value.shape))
        if count <= _MAX_SEPARATE_PLACES:
            leading = [WHOLE] * self.axis
            for place in np.argwhere(origins >= 0):
                view[(*leading, *place)] = listed[(*leading, origins[tuple(place)])]
        else:
            # Each element looks up where in `source` it comes from, if anywhere.
            is_set = np.expand_dims(origins >= 0, tuple(range(-len(after), 0)))
            deliver(trace, take(listed, [origins], self.axis), view, is_set)


@implements(operator.getitem)
def _getitem(trace: Trace, x: Tracer, index: Any) -> Tracer:
    items = parse(x, index)
    if any(map(is_array, items)):
        advanced = _Advanced(x, items)
        if advanced.mask is None or is_known(advanced.mask):
            return advanced.gather()
        return Selection.of(advanced.view, advanced.mask, advanced.axis)
    view = select(x, expand(x, items))
    if view.ndim or any(item is ... for item in as_tuple(index)):
        return view
    return new_array(trace, view._read(), view._layout)


@implements(operator.setitem)
def _setitem(trace: Trace, x: Tracer, index: Any, source: Any) -> None:
    if isinstance(x, ScalarTracer):
        raise TypeError("a NumPy scalar does not support item assignment")
    items = parse(x, index)
    if any(map(is_array, items)):
        return _Advanced(x, items).assign(source)
    view = select(x, expand(x, items))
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
