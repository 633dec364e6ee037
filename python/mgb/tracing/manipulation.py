"""Functions that move elements: transposes, reshapes, broadcasts, joins and splits."""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..graph import NEW_AXIS
from ..layout import Layout, Shape, result_layout
from .array import Tracer, new_array
from .operands import as_array, converted, deliver, layouts_of
from .registry import implements
from .trace import Trace
from .views import Repeated, Reshaped, Window


def shuffled(x: Tracer, pattern: Sequence[int]) -> Tracer:
    """A view with the axes in `pattern`. Those left out have extent 1."""
    return x._view(Window(x.shape, None, tuple(pattern)), x._layout.pick(pattern))


def _define_permutation(function: Callable[..., Any]) -> None:
    @implements(function)
    def permute(trace: Trace, a: Tracer, *args: Any, **kwargs: Any) -> Tracer:
        # NumPy moves the axes of an array whose strides number them.
        numbered = np.ndarray((0,) * a.ndim, np.uint8, b"\0", strides=range(a.ndim))
        return shuffled(a, function(numbered, *args, **kwargs).strides)


for _function in (np.transpose, np.swapaxes, np.moveaxis, np.matrix_transpose):
    _define_permutation(_function)


@implements(np.expand_dims)
def _expand_dims(trace: Trace, a: Tracer, axis: Any) -> Tracer:
    rank = a.ndim + (len(axis) if type(axis) in (tuple, list) else 1)
    added, kept = normalize_axis_tuple(axis, rank), itertools.count()
    return shuffled(a, [NEW_AXIS if i in added else next(kept) for i in range(rank)])


@implements(np.squeeze)
def _squeeze(trace: Trace, a: Tracer, axis: Any = None) -> Tracer:
    if axis is None:
        trace.tape.rely_on(*a.shape)
    units = [i for i, extent in enumerate(a.shape) if extent == 1]
    dropped = units if axis is None else normalize_axis_tuple(axis, a.ndim)
    if not set(dropped) <= set(units):
        raise ValueError(
            "cannot select an axis to squeeze out which has size not equal to one"
        )
    return shuffled(a, [i for i in range(a.ndim) if i not in dropped])


def as_shape(shape: Any) -> Shape:
    return tuple(map(operator.index, shape if np.iterable(shape) else [shape]))


@implements(np.reshape)
def _reshape(
    trace: Trace,
    a: Tracer,
    /,
    shape: Any,
    order: str = "C",
    *,
    copy: bool | None = None,
) -> Tracer:
    shape = np.broadcast_to(False, a.shape).reshape(as_shape(shape), order=order).shape  # type: ignore[call-overload]
    if order.upper() == "F" or (order.upper() == "A" and a._layout.is_fortran):
        result: Tracer = _reshape(trace, a.T, shape[::-1], copy=copy).T
        return result
    if not copy and (layout := a._layout.reshaped(shape)):
        return a._view(Reshaped(shape), layout)
    if copy is False:
        raise ValueError("Unable to avoid creating a copy while reshaping.")
    value = trace.graph.reshape(a._read(), shape)
    return new_array(trace, value, Layout.dense(shape), may_be_scalar=False)


@implements(np.ravel)
def _ravel(trace: Trace, a: Tracer, order: str = "C") -> Tracer:
    x = shuffled(a, result_layout(a.shape, [a._layout], order).order)
    return _reshape(trace, x, -1, copy=not x._layout.is_row_major)


@implements(np.broadcast_to)
def _broadcast_to(trace: Trace, array: Any, shape: Any, subok: bool = False) -> Tracer:
    x, shape = as_array(trace, array), as_shape(shape)
    strides = [0 if n == 1 else stride for n, stride in zip(*x._layout, strict=True)]
    layout = Layout(shape, (0,) * (len(shape) - x.ndim) + tuple(strides))
    view = x._view(Repeated(shape), layout, is_writeable=False)
    view._read()  # Raises here if the shapes do not fit.
    return view


@implements(np.broadcast_arrays)
def _broadcast_arrays(trace: Trace, *args: Any, subok: bool = False) -> tuple[Any, ...]:
    arrays = [as_array(trace, x) for x in args]
    shape = np.broadcast_shapes(*(x.shape for x in arrays))
    return tuple(
        # A real array stays a real view, which sees later writes to it.
        np.broadcast_to(given, shape)
        if type(given) is np.ndarray
        else (x if x.shape == shape else _broadcast_to(trace, x, shape))
        for given, x in zip(args, arrays, strict=True)
    )


@implements(np.concatenate)
def _concatenate(
    trace: Trace,
    arrays: Any,
    /,
    axis: Any = 0,
    out: Any = None,
    *,
    dtype: Any = None,
    casting: Any = "same_kind",
) -> Tracer:
    parts = [as_array(trace, x) for x in arrays]
    if axis is None:
        parts, axis = [_ravel(trace, x) for x in parts], 0
    axis = normalize_axis_index(axis, parts[0].ndim)
    dtype = dtype if out is None else out.dtype
    dtype = np.concatenate(
        [np.empty(0, x.dtype) for x in parts], dtype=dtype, casting=casting
    ).dtype
    value = trace.graph.concat([converted(trace, x, dtype) for x in parts], axis)
    if out is not None and out.shape != value.shape:
        raise ValueError(f"out= must have shape {value.shape}, not {out.shape}")
    layout = result_layout(
        value.shape, [x for x in layouts_of(parts) if 0 not in x.shape]
    )
    return deliver(trace, new_array(trace, value, layout), out)


@implements(np.stack)
def _stack(
    trace: Trace, arrays: Any, axis: Any = 0, out: Any = None, **kwargs: Any
) -> Tracer:
    parts = [_expand_dims(trace, as_array(trace, x), axis) for x in arrays]
    return _concatenate(trace, parts, axis, out, **kwargs)


@implements(np.unstack)
def _unstack(trace: Trace, x: Any, /, *, axis: Any = 0) -> tuple[Any, ...]:
    return tuple(np.moveaxis(x, axis, 0))


@implements(np.array_split)
def _array_split(
    trace: Trace, ary: Any, indices_or_sections: Any, axis: Any = 0
) -> list[Tracer]:
    axis = normalize_axis_index(axis, ary.ndim)
    if np.iterable(indices_or_sections):
        bounds = [0, *indices_or_sections, None]
    else:
        sections = np.array_split(
            np.broadcast_to(False, ary.shape[axis]), indices_or_sections
        )
        bounds = [0, *itertools.accumulate(map(len, sections))]
    whole = (slice(None),) * axis
    return [ary[(*whole, slice(*ends))] for ends in itertools.pairwise(bounds)]


@implements(np.split)
def _split(
    trace: Trace, ary: Any, indices_or_sections: Any, axis: Any = 0
) -> list[Tracer]:
    if not np.iterable(indices_or_sections) and ary.shape[axis] % indices_or_sections:
        raise ValueError("array split does not result in an equal division")
    return _array_split(trace, ary, indices_or_sections, axis)
