"""Basic indexing: integers, slices, `...` and None."""

import operator
from functools import partial
from typing import Any

import numpy as np

from ..graph import NEW_AXIS, Value
from ..layout import Layout
from ..plan import Tape
from .array import OUTSIDE, ScalarTracer, Tracer, View, new_array
from .manipulation import shuffled
from .operands import as_operand, converted
from .registry import implements
from .trace import Trace


def _is_basic(item: Any) -> bool:
    if isinstance(item, Tracer | bool | np.bool_):
        return False
    return item is None or item is ... or isinstance(item, slice | int | np.integer)


def _expand(x: Tracer, index: tuple[Any, ...]) -> list[Any]:
    """An item for each axis, and None for each new one."""
    if not all(map(_is_basic, index)):
        raise x._trace.refuse(
            "cannot trace indexing by an array, a list or a mask",
            f"For a mask, use np.where. {OUTSIDE}",
        )
    np.broadcast_to(False, x.shape)[index]  # Raises NumPy's own errors.
    items = list(index) if any(item is ... for item in index) else [*index, ...]
    at = next(i for i, item in enumerate(items) if item is ...)
    named = sum(item is not None for item in items) - 1
    items[at : at + 1] = [slice(None)] * (x.ndim - named)
    return items


def _range(tape: Tape, item: Any, extent: int) -> range:
    if not isinstance(item, slice):
        start = range(extent)[item]
        return range(start, start + 1)
    indices = range(extent)[item]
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


def _sliced(x: Tracer, ranges: list[range]) -> Tracer:
    def read(value: Value) -> Value:
        return x._trace.graph.subtensor(value, ranges)

    layout = Layout(
        tuple(map(len, ranges)),
        tuple(
            r.step * stride for r, stride in zip(ranges, x._layout.strides, strict=True)
        ),
    )
    # A slice that takes everything, perhaps backwards, undoes itself.
    return x._view(View(read, read if layout.shape == x.shape else None), layout)


def _as_tuple(index: Any) -> tuple[Any, ...]:
    return index if type(index) is tuple else (index,)


def _select(x: Tracer, index: tuple[Any, ...]) -> Tracer:
    items = _expand(x, index)
    cuts = [item for item in items if item is not None]
    if any(not isinstance(cut, slice) or cut != slice(None) for cut in cuts):
        x = _sliced(x, list(map(partial(_range, x._trace.tape), cuts, x.shape)))
    axes = iter(range(x.ndim))
    numbered = [(item, NEW_AXIS if item is None else next(axes)) for item in items]
    return shuffled(
        x, [axis for item, axis in numbered if item is None or isinstance(item, slice)]
    )


@implements(operator.getitem)
def _getitem(trace: Trace, x: Tracer, index: Any) -> Tracer:
    view = _select(x, _as_tuple(index))
    if view.ndim or any(item is ... for item in _as_tuple(index)):
        return view
    return new_array(trace, view._read(), view._layout)


@implements(operator.setitem)
def _setitem(trace: Trace, x: Tracer, index: Any, source: Any) -> None:
    if isinstance(x, ScalarTracer):
        raise TypeError("a NumPy scalar does not support item assignment")
    view = _select(x, _as_tuple(index))
    value = converted(trace, as_operand(trace, source), view.dtype)
    rank = len(value.shape)
    value = trace.graph.dimshuffle(value, range(max(rank - view.ndim, 0), rank))
    view._write(trace.graph.broadcast(value, view.shape))
