"""Elementwise functions that are not ufuncs, and questions about types."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _core
from ..layout import result_layout
from .array import ScalarTracer, Tracer, new_array
from .operands import (
    as_array,
    as_operand,
    converted,
    deliver,
    is_weak,
    layouts_of,
    promotion_type,
)
from .registry import implements
from .scalar import example
from .trace import Trace


@implements(np.where)
def _where(trace: Trace, condition: Any, *choices: Any) -> Tracer:
    if len(choices) != 2:
        raise trace.refuse(
            "np.where(condition) gives a shape that depends on values",
            "Use np.where(condition, x, y).",
        )
    operands = [as_operand(trace, x) for x in (condition, *choices)]
    dtype = np.result_type(*map(promotion_type, operands[1:]))
    value = trace.graph.elemwise(
        "select",
        converted(trace, operands[0], np.dtype(bool)),
        *(converted(trace, x, dtype) for x in operands[1:]),
    )
    layout = result_layout(value.shape, layouts_of(operands))
    return new_array(trace, value, layout, may_be_scalar=False)


@implements(np.clip)
def _clip(
    trace: Trace,
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Tracer:
    x = as_array(trace, a)
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    if x.dtype.kind in "iu":
        limits = np.iinfo(x.dtype)
        if type(example(low)) is int and low <= limits.min:
            trace.tape.rely_on(low)
            low = None
        if type(example(high)) is int and high >= limits.max:
            trace.tape.rely_on(high)
            high = None
    bounds = {
        mode: as_operand(trace, bound)
        for mode, bound in (("max", low), ("min", high))
        if bound is not None
    }
    probes: dict[str, Any] = {
        mode: type(example(b))() if is_weak(b) else np.zeros((), b.dtype)
        for mode, b in bounds.items()
    }
    probe: Any = np.zeros(1, x.dtype)
    dtype = probe.clip(probes.get("max"), probes.get("min")).dtype
    value = converted(trace, x, dtype)
    for mode, bound in bounds.items():
        value = trace.graph.elemwise(mode, value, converted(trace, bound, dtype))
    layout = result_layout(value.shape, layouts_of([x, *bounds.values()]))
    return deliver(trace, new_array(trace, value, layout), out)


@implements(np.round, np.around)
def _round(trace: Trace, a: Any, decimals: int = 0, out: Any = None) -> Tracer:
    x: Any = as_array(trace, a)
    scale = 10.0 ** abs(decimals)
    if x.dtype.kind in "iu" and decimals >= 0:
        result = x.copy()
    elif decimals == 0:
        result = np.rint(x)
    elif decimals > 0:
        result = np.rint(x * scale) / scale
    else:
        result = (np.rint(x / scale) * scale).astype(x.dtype)
    return deliver(trace, result, out)


@implements(np.ndarray.astype)
def _astype_method(
    trace: Trace,
    x: Tracer,
    dtype: Any,
    order: str = "K",
    casting: Any = "unsafe",
    subok: bool = True,
    copy: bool = True,
) -> Tracer:
    dtype = np.dtype(dtype)
    if not np.can_cast(x.dtype, dtype, casting):
        raise TypeError(
            f"cannot cast from {x.dtype} to {dtype} with casting rule {casting!r}"
        )
    layout = result_layout(x.shape, [x._layout], order)
    is_ordered = order == "K" or x._layout.pick(layout.order).is_row_major
    if not copy and dtype == x.dtype and is_ordered:
        return x
    return new_array(
        trace, converted(trace, x, dtype), layout, isinstance(x, ScalarTracer)
    )


@implements(np.astype)
def _astype(
    trace: Trace, x: Tracer, dtype: Any, /, *, copy: bool = True, device: Any = None
) -> Tracer:
    return _astype_method(trace, x, dtype, copy=copy)


@implements(np.copy)
def _copy(trace: Trace, a: Tracer, order: str = "K", subok: bool = False) -> Tracer:
    layout = result_layout(a.shape, [a._layout], order)
    return new_array(trace, a._read(), layout, may_be_scalar=False)


@implements(np.copyto)
def _copyto(
    trace: Trace, dst: Any, src: Any, casting: Any = "same_kind", where: Any = True
) -> None:
    source = as_operand(trace, src)
    if is_weak(source):
        dtype = np.result_type(dst.dtype, example(source))
        source = new_array(
            trace, converted(trace, source, dtype), result_layout((), [])
        )
    deliver(trace, source, dst, where, casting)


def hollow(operand: Any) -> Any:
    """An array of the same type and shape, which takes no memory."""
    if isinstance(operand, Tracer):
        return np.broadcast_to(np.zeros((), operand.dtype), operand.shape)
    return example(operand)


def _define_question(function: Callable[..., Any]) -> None:
    @implements(function)
    def ask(trace: Trace, *args: Any, **kwargs: Any) -> Any:
        args, kwargs = _core.map_leaves(hollow, (args, kwargs))
        return function(*args, **kwargs)


for _question in (
    np.shape,
    np.ndim,
    np.result_type,
    np.can_cast,
    np.iscomplexobj,
    np.isrealobj,
):
    _define_question(_question)


@implements(np.size)
def _size(trace: Trace, a: Tracer, axis: Any = None) -> int:
    return np.size(hollow(a), axis)
