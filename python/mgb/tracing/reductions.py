"""Sums, extremes and statistics."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..graph import Value
from ..layout import DType, Layout, result_layout
from .array import NO_VALUE, Tracer, new_array
from .operands import as_array, as_mask, as_operand, converted, deliver
from .registry import implements
from .trace import Trace
from .unfused import call_ufunc

# The mode that reduces numbers, the one that reduces bools, and the one for a pair.
_MODES: dict[Any, tuple[str, str, str]] = {
    np.add: ("sum", "max", "add"),
    np.multiply: ("product", "min", "mul"),
    np.maximum: ("max", "max", "max"),
    np.minimum: ("min", "min", "min"),
    np.logical_or: ("max", "max", "max"),
    np.logical_and: ("min", "min", "min"),
}


@lru_cache(maxsize=256)
def _result_type(function: Callable[..., Any], operand: DType, dtype: Any) -> DType:
    result: DType = function(np.ones(1, operand), dtype=dtype).dtype
    return result


class _Reduction:
    def __init__(
        self, trace: Trace, a: Any, axis: Any, out: Any, keepdims: bool
    ) -> None:
        self.trace, self.out = trace, out
        self.keepdims = keepdims and keepdims is not NO_VALUE
        self.operand = x = as_array(trace, a)
        self.axes = sorted(
            range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
        )
        self.count = math.prod(x.shape[axis] for axis in self.axes)
        self.shape = tuple(1 if a in self.axes else n for a, n in enumerate(x.shape))

    def apply(self, mode: str, value: Value) -> Value:
        return self.trace.graph.reduce(mode, value, self.axes) if self.axes else value

    def finish(self, value: Value) -> Tracer:
        kept = [
            a for a in range(len(self.shape)) if self.keepdims or a not in self.axes
        ]
        value = self.trace.graph.dimshuffle(value, kept)
        strides = self.operand._layout.pick(kept).strides
        layout = result_layout(value.shape, [Layout(value.shape, strides)])
        if self.out is not None and self.out.shape != value.shape:
            raise ValueError(
                f"out= must have shape {value.shape}, not {self.out.shape}"
            )
        result = new_array(self.trace, value, layout)
        return deliver(self.trace, result, self.out, casting="unsafe")


@implements(np.ufunc.reduce)
def _reduce(
    trace: Trace,
    ufunc: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Tracer:
    if ufunc not in _MODES:
        options = {"initial": initial, "out": out}
        options = {key: x for key, x in options.items() if x is not None}
        options |= {"keepdims": keepdims, "where": where}
        return call_ufunc(trace, ufunc.reduce, array, axis, dtype, **options)  # type: ignore[no-any-return]
    graph = trace.graph
    (out,) = out if type(out) is tuple else (out,)
    reduction = _Reduction(trace, array, axis, out, keepdims)
    if dtype is None and out is not None:
        dtype = ufunc.resolve_dtypes(
            (out.dtype, reduction.operand.dtype, None), casting="unsafe", reduction=True
        )[0]
    dtype = _result_type(ufunc.reduce, reduction.operand.dtype, dtype)
    for_numbers, for_bools, for_pair = _MODES[ufunc]
    mode, for_pair = (
        (for_bools, for_bools) if dtype.kind == "b" else (for_numbers, for_pair)
    )

    def neutral() -> Value:
        number = initial if ufunc.identity is None else ufunc.identity
        if number is None:
            raise ValueError(
                f"{ufunc.__name__} needs initial= if it has no elements or has where="
            )
        return converted(trace, as_operand(trace, number), dtype)

    value = converted(trace, reduction.operand, dtype)
    if where is not True:
        value = graph.elemwise(
            "select",
            graph.broadcast(as_mask(trace, where), value.shape),
            value,
            neutral(),
        )
    if reduction.count == 0 and mode in ("min", "max"):
        value = graph.broadcast(neutral(), reduction.shape)
    else:
        value = reduction.apply(mode, value)
    if initial is not None:
        value = graph.elemwise(
            for_pair, converted(trace, as_operand(trace, initial), dtype), value
        )
    return reduction.finish(value)


def _define_accumulation(function: Any, ufunc: np.ufunc) -> None:
    @implements(function)
    def accumulate(
        trace: Trace, a: Any, axis: Any = None, *args: Any, **kwargs: Any
    ) -> Tracer:
        return _reduce(trace, ufunc, a, axis, *args, **kwargs)


def _define_selection(function: Any, ufunc: np.ufunc) -> None:
    """These have no `dtype` after `axis`."""

    @implements(function)
    def select(
        trace: Trace, a: Any, axis: Any = None, *args: Any, **kwargs: Any
    ) -> Tracer:
        return _reduce(trace, ufunc, a, axis, None, *args, **kwargs)


def _define_position(function: Any) -> None:
    @implements(function)
    def find(
        trace: Trace,
        a: Any,
        axis: Any = None,
        out: Any = None,
        *,
        keepdims: bool = False,
    ) -> Tracer:
        axis = None if axis is None else normalize_axis_index(axis, max(np.ndim(a), 1))
        reduction = _Reduction(trace, a, axis if np.ndim(a) else None, out, keepdims)
        if reduction.count == 0:
            raise ValueError(f"attempt to get {function.__name__} of an empty sequence")
        if not reduction.axes:
            return reduction.finish(trace.graph.constant(0, np.dtype(np.intp)))
        value = reduction.apply(function.__name__, reduction.operand._read())
        result = reduction.finish(value)
        return result if out is not None else result.copy("C")


_define_accumulation(np.sum, np.add)
_define_accumulation(np.prod, np.multiply)
_define_selection(np.max, np.maximum)
_define_selection(np.amax, np.maximum)
_define_selection(np.min, np.minimum)
_define_selection(np.amin, np.minimum)
_define_selection(np.any, np.logical_or)
_define_selection(np.all, np.logical_and)
_define_position(np.argmin)
_define_position(np.argmax)


@implements(np.count_nonzero)
def _count_nonzero(
    trace: Trace, a: Any, axis: Any = None, *, keepdims: bool = False
) -> Tracer:
    return _reduce(trace, np.add, a.astype(bool), axis, keepdims=keepdims)


class _Statistic(_Reduction):
    """Sums and divides in f32 at least, and rounds once."""

    def __init__(self, *args: Any, dtype: Any, where: Any) -> None:
        super().__init__(*args)
        self.dtype = _result_type(np.mean, self.operand.dtype, dtype)
        if self.dtype.kind in "iub":
            raise self.trace.refuse(
                f"cannot trace a mean in {self.dtype}",
                "Give a float dtype=, and convert the result.",
            )
        self.wide = np.promote_types(self.dtype, np.float32)
        self.value = converted(self.trace, self.operand, self.wide)
        self.mask = None
        if where is not True:
            self.mask = self.trace.graph.broadcast(
                as_mask(self.trace, where), self.value.shape
            )

    def average(self, value: Value, ddof: Any = 0) -> Value:
        graph = self.trace.graph
        if self.mask is not None:
            value = graph.elemwise("select", self.mask, value, 0)
            count = graph.cast(
                self.apply("sum", graph.cast(self.mask, np.dtype(np.intp))), self.wide
            )
            freedom = graph.elemwise(
                "sub",
                count,
                converted(self.trace, as_operand(self.trace, ddof), self.wide),
            )
        elif ddof == 0:
            return self.apply("mean", value)
        else:
            operand = as_operand(self.trace, self.count - ddof)
            freedom = converted(self.trace, operand, self.wide)
        divisor = graph.elemwise("max", freedom, 0)
        return graph.elemwise("true_div", self.apply("sum", value), divisor)

    def finish(self, value: Value) -> Tracer:
        dtype = self.dtype if self.out is None else self.wide
        return super().finish(self.trace.graph.cast(value, dtype))


@implements(np.mean)
def _mean(
    trace: Trace,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Tracer:
    statistic = _Statistic(trace, a, axis, out, keepdims, dtype=dtype, where=where)
    return statistic.finish(statistic.average(statistic.value))


def _define_spread(function: Any, takes_root: bool) -> None:
    @implements(function)
    def spread(
        trace: Trace,
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Any = None,
        correction: Any = None,
    ) -> Tracer:
        graph = trace.graph
        if mean is not None and dtype is None:
            dtype = np.result_type(as_array(trace, a).dtype, mean, 0.0)
        statistic = _Statistic(trace, a, axis, out, keepdims, dtype=dtype, where=where)
        if mean is None:
            centre = statistic.average(statistic.value)
        else:
            centre = converted(trace, as_operand(trace, mean), statistic.wide)
        squares = graph.elemwise(
            "square", graph.elemwise("sub", statistic.value, centre)
        )
        variance = statistic.average(
            squares, ddof if correction is None else correction
        )
        return statistic.finish(
            graph.elemwise("sqrt", variance) if takes_root else variance
        )


_define_spread(np.var, takes_root=False)
_define_spread(np.std, takes_root=True)
