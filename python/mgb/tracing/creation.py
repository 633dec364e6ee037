"""Functions that make arrays.

Few of them take a traced array, so `interception` brings their calls here.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _core
from ..dtypes import is_element_type
from ..formulas import diagonals
from ..graph import Value
from ..layout import Array, DType, Layout, inverse, result_layout
from ..plan import leaves_of
from . import known
from .array import ScalarTracer, Tracer, new_array
from .manipulation import as_shape
from .operands import as_operand, converted
from .registry import implements
from .scalar import Scalar, example, pinned
from .trace import Assumptions, Contents, Memory, Trace


def _sizes_behind(trace: Trace, *numbers: Any) -> Assumptions:
    """An export's sizes vary, which matters if Python comes to need the elements."""
    if not trace.tape.has_varying_sizes:
        return {}
    return {numbers: functools.partial(trace.tape.rely_on, *numbers)}


def _known(
    trace: Trace,
    value: Value,
    layout: Layout,
    make: Callable[[], Array],
    assumptions: Assumptions,
) -> Tracer:
    contents = Contents(make, assumptions | _sizes_behind(trace, *layout.shape))
    return Tracer(trace, Memory(value.dtype, value, contents=contents), layout)


def _allocate(layout: Layout, dtype: DType, fill: Any) -> Array:
    array = np.zeros([layout.shape[axis] for axis in layout.order], dtype)
    array = array.transpose(inverse(layout.order))
    if fill is not None:
        np.copyto(array, fill, casting="unsafe")
    return array


def _filled(trace: Trace, layout: Layout, dtype: Any, fill: Any = None) -> Any:
    """Without `fill`, zeros, which take no memory until they are written."""
    dtype = np.dtype(dtype)
    if any(extent < 0 for extent in layout.shape):
        raise ValueError("negative dimensions are not allowed")
    if not is_element_type(dtype):
        return _allocate(layout, dtype, pinned(fill))
    value = converted(trace, as_operand(trace, 0 if fill is None else fill), dtype)
    value = trace.graph.broadcast(value, layout.shape)
    if not all(map(known.is_known, leaves := leaves_of(fill))):
        return new_array(trace, value, layout, may_be_scalar=False)
    now = None if fill is None else np.array(_core.map_leaves(known.real, fill))
    make = functools.partial(_allocate, layout, dtype, now)
    return _known(trace, value, layout, make, known.assumptions_of(leaves))


def _layout(shape: Any, order: Any) -> Layout:
    if (order := order or "C") not in ("C", "F", "c", "f"):
        raise ValueError("only 'C' or 'F' order is permitted")
    return result_layout(as_shape(shape), [], order)


def _define_constant(function: Any, like_function: Any, fill: Any) -> None:
    @implements(function)
    def make(
        trace: Trace,
        shape: Any,
        dtype: Any = None,
        order: Any = "C",
        *,
        device: Any = None,
        like: Any = None,
    ) -> Any:
        return _filled(trace, _layout(shape, order), dtype, fill)

    @implements(like_function)
    def make_like(trace: Trace, a: Any, *args: Any, **kwargs: Any) -> Any:
        return _full_like(trace, a, fill, *args, **kwargs)


_define_constant(np.empty, np.empty_like, None)
_define_constant(np.zeros, np.zeros_like, None)
_define_constant(np.ones, np.ones_like, 1)


@implements(np.ndarray)
def _ndarray(
    trace: Trace, shape: Any, dtype: Any = None, *args: Any, **kwargs: Any
) -> Any:
    if args or kwargs.keys() - {"order"}:
        return np.ndarray(shape, dtype, *args, **kwargs)
    return _filled(trace, _layout(shape, kwargs.get("order")), dtype)


@implements(np.full)
def _full(
    trace: Trace,
    shape: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "C",
    *,
    device: Any = None,
    like: Any = None,
) -> Any:
    if dtype is None:
        dtype = _dtype_of(fill_value)
    if not is_element_type(np.dtype(dtype)) or fill_value is None:
        return np.full(shape, pinned(fill_value), dtype, order)
    return _filled(trace, _layout(shape, order), dtype, fill_value)


@implements(np.full_like)
def _full_like(
    trace: Trace,
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Any:
    model = a if isinstance(a, Tracer) else np.asanyarray(example(a))
    if not isinstance(model, Tracer) and type(model) is not np.ndarray:
        return np.full_like(a, fill_value or 0, dtype, order, subok, shape)
    given = model._layout if isinstance(model, Tracer) else Layout.of(model)
    shape = model.shape if shape is None else as_shape(shape)
    layout = result_layout(model.shape, [given], order or "K")
    is_alike = len(shape) == model.ndim
    layout = Layout.dense(shape, layout.order) if is_alike else Layout.dense(shape)
    return _filled(trace, layout, model.dtype if dtype is None else dtype, fill_value)


def _dtype_of(nested: Any) -> DType:
    def sample(leaf: Any) -> Any:
        is_array = isinstance(leaf, Tracer | np.ndarray)
        return np.zeros((), leaf.dtype) if is_array else example(leaf)

    return np.array(list(map(sample, leaves_of(nested)))).dtype


@implements(np.arange)
def _arange(trace: Trace, *args: Any, like: Any = None, **kwargs: Any) -> Any:
    args, kwargs = _core.map_leaves(_as_number, (args, kwargs))
    elements = np.arange(*args, **kwargs)
    dtype, graph = elements.dtype, trace.graph
    if not known.can_adopt(elements):
        return elements
    sizes = _sizes_behind(trace, *args, *kwargs.values())
    # NumPy takes the step from the first two elements, in their own type.
    first, second = np.resize(elements, 2)
    with np.errstate(all="ignore"):
        is_exact = dtype.kind in "iu" or (
            dtype in (np.float32, np.float64)
            and first + (second - first) == second
            and not (first == 0 and np.signbit(first))
        )
        if not is_exact:
            return known.adopt(trace, elements, None, sizes)
        value = graph.elemwise(
            "mul", graph.iota(elements.shape, 0, dtype), second - first
        )
    return known.adopt(trace, elements, graph.elemwise("add", value, first), sizes)


def _as_number(leaf: Any) -> Any:
    return leaf._values()[()] if isinstance(leaf, Tracer) else pinned(leaf)


@implements(np.linspace)
def _linspace(
    trace: Trace,
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: Any = True,
    retstep: Any = False,
    dtype: Any = None,
    axis: Any = 0,
    *,
    device: Any = None,
) -> Any:
    """NumPy's steps, so that every element has its bits."""
    num = operator.index(num)
    ends = [
        x if isinstance(x, int | float) else _asarray(trace, x) for x in (start, stop)
    ]
    wide = np.result_type(*(getattr(x, "dtype", example(x)) for x in ends), float(num))
    if num < 0 or not all(map(is_element_type, (wide, np.dtype(dtype)))):
        start, stop = map(np.asarray, ends)
        return np.linspace(start, stop, num, endpoint, retstep, dtype, axis)
    start, stop = (_array(trace, x, wide) for x in ends)
    divisor, delta = num - 1 if endpoint else num, stop - start
    spread = (num, *[1] * np.ndim(delta))
    y, step = _arange(trace, num, dtype=wide).reshape(spread), np.nan
    if divisor > 0:
        step = delta / divisor
        is_lost = np.any(step == 0)
        if isinstance(is_lost, Tracer):
            y = np.where(is_lost, y / divisor * delta, y * step)
        else:
            y = y / divisor * delta if is_lost else y * step
    else:
        y = y * delta
    y = y + start
    if endpoint and num > 1:
        y = np.where(_arange(trace, num).reshape(spread) == num - 1, stop, y)
    if dtype is not None:
        y = (np.floor(y) if np.issubdtype(dtype, np.integer) else y).astype(dtype)
    y = np.moveaxis(y, 0, axis)
    return (y, step) if retstep else y


@implements(np.eye)
def _eye(
    trace: Trace,
    N: Any,
    M: Any = None,
    k: Any = 0,
    dtype: Any = float,
    order: Any = "C",
    *,
    device: Any = None,
    like: Any = None,
) -> Any:
    layout = _layout((N, N if M is None else M), order)
    dtype, k = np.dtype(dtype), operator.index(k)
    make = functools.partial(np.eye, *layout.shape, k, dtype, order)
    if not is_element_type(dtype) or min(layout.shape) < 0:
        return make()
    is_one = trace.graph.elemwise("eq", diagonals(trace.graph, *layout.shape), k)
    value = trace.graph.cast(is_one, dtype)
    return _known(trace, value, layout, make, _sizes_behind(trace, k))


@implements(np.identity)
def _identity(trace: Trace, n: Any, dtype: Any = None, *, like: Any = None) -> Any:
    return _eye(trace, n, dtype=dtype)


@implements(np.array)
def _array(
    trace: Trace,
    object: Any,
    dtype: Any = None,
    *,
    copy: Any = True,
    order: Any = "K",
    subok: bool = False,
    ndmin: int = 0,
    like: Any = None,
) -> Any:
    order, leaves = order or "K", leaves_of(object)
    has_stand_ins = any(isinstance(x, Tracer | Scalar) for x in leaves)
    is_real = type(object) is dict or not has_stand_ins
    if not is_real and all(map(known.is_known, leaves)):
        is_real = not is_element_type(
            _dtype_of(object) if dtype is None else np.dtype(dtype)
        )
    if is_real:
        options: Any = {"copy": copy, "order": order, "subok": subok, "ndmin": ndmin}
        made = np.array(object, dtype, **options)
        is_new = made is not object and (copy or type(object) in (list, tuple, range))
        is_adopted = is_new and known.can_adopt(made)
        return known.adopt(trace, made, None, {}) if is_adopted else made

    dtype = _dtype_of(object) if dtype is None else np.dtype(dtype)
    if isinstance(object, Tracer) and not isinstance(object, ScalarTracer):
        result = object.astype(dtype, order, copy=bool(copy))
    else:
        result = _assemble(trace, object, dtype).astype(dtype, order, copy=False)
    if copy is False and result is not object:
        raise ValueError("Unable to avoid copy while creating an array as requested.")
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


def _assemble(trace: Trace, nested: Any, dtype: DType) -> Any:
    if isinstance(nested, list | tuple):
        return np.stack([_assemble(trace, x, dtype) for x in nested])
    return _filled(trace, Layout.dense(np.shape(example(nested))), dtype, nested)


def _define_conversion(function: Any, subok: bool) -> None:
    @implements(function)
    def convert(
        trace: Trace,
        a: Any,
        dtype: Any = None,
        order: Any = None,
        *,
        device: Any = None,
        copy: Any = None,
        like: Any = None,
    ) -> Any:
        return _array(trace, a, dtype, copy=copy, order=order, subok=subok)


_define_conversion(np.asarray, subok=False)
_define_conversion(np.asanyarray, subok=True)


def _asarray(trace: Trace, a: Any) -> Any:
    return _array(trace, a, copy=None)


@implements(np.ascontiguousarray)
def _ascontiguousarray(
    trace: Trace, a: Any, dtype: Any = None, *, like: Any = None
) -> Any:
    return _array(trace, a, dtype, copy=None, order="C", ndmin=1)
