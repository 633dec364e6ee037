"""Calls of ufuncs, and so operators. NumPy chooses the loop, and so the types."""

from functools import lru_cache
from typing import Any

import numpy as np

from .. import _core
from ..formulas import Formula
from ..graph import Value
from ..layout import DType, result_layout
from .array import new_array
from .kernels import kernel_of
from .operands import Operand, as_operand, converted, deliver, is_weak, layouts_of
from .registry import implements
from .scalar import example
from .trace import Trace
from .unfused import call_ufunc

_COMPARISONS = (
    np.less,
    np.less_equal,
    np.greater,
    np.greater_equal,
    np.equal,
    np.not_equal,
)


@lru_cache(maxsize=1024)
def _resolve(
    ufunc: np.ufunc, given: tuple[Any, ...], dtype: DType | None, casting: Any
) -> tuple[DType, ...]:
    signature = (None,) * ufunc.nin + (dtype,) * ufunc.nout
    return ufunc.resolve_dtypes(given, signature=signature, casting=casting)


@implements(np.ufunc.__call__)
def _call(
    trace: Trace,
    ufunc: np.ufunc,
    *inputs: Any,
    **kwargs: Any,
) -> Any:
    trace.operators.note_traced()
    if kernel := kernel_of(ufunc):
        return _fuse(trace, ufunc, kernel, *inputs, **kwargs)
    return call_ufunc(trace, ufunc, *inputs, **kwargs)


def _fuse(
    trace: Trace,
    ufunc: np.ufunc,
    kernel: Formula,
    *inputs: Any,
    out: tuple[Any, ...] = (),
    where: Any = True,
    casting: Any = "same_kind",
    order: str = "K",
    dtype: Any = None,
    subok: bool = True,
) -> Any:
    operands = [as_operand(trace, x) for x in inputs]
    outs = out or (None,) * ufunc.nout
    given: list[Any] = [type(example(x)) if is_weak(x) else x.dtype for x in operands]
    given += [getattr(x, "dtype", None) for x in outs]
    loop = _resolve(
        ufunc, tuple(given), None if dtype is None else np.dtype(dtype), casting
    )

    if (
        ufunc is np.power
        and loop[0].kind == "i"
        and _core.is_number(example(inputs[1]))
        and inputs[1] < 0
    ):
        raise ValueError("Integers to negative integer powers are not allowed.")
    values = _compute(trace, ufunc, kernel, operands, loop)
    values = (values,) if isinstance(values, Value) else values
    layout = result_layout(values[0].shape, layouts_of(operands), order)
    results = tuple(
        deliver(trace, new_array(trace, value, layout), destination, where, "unsafe")
        for value, destination in zip(values, outs, strict=True)
    )
    return results if ufunc.nout > 1 else results[0]


def _compute(
    trace: Trace,
    ufunc: np.ufunc,
    kernel: Formula,
    operands: list[Operand],
    loop: tuple[DType, ...],
) -> Any:
    special = None
    if ufunc in _COMPARISONS:
        special = _compare_beyond_range(trace, ufunc, operands, loop[0])
    elif ufunc is np.power and is_weak(operands[1]):
        special = _scalar_power(trace, operands[0], operands[1], loop[0])
    if special is not None:
        return special
    pairs = zip(operands, loop, strict=False)
    return kernel(trace.graph, *(converted(trace, x, dtype) for x, dtype in pairs))


def _compare_beyond_range(
    trace: Trace, ufunc: np.ufunc, operands: list[Operand], dtype: DType
) -> Value | None:
    """The one answer that all elements give to an int that their type cannot hold."""
    numbers = [x for x in operands if is_weak(x)]
    if len(numbers) != 1 or dtype.kind not in "iu":
        return None
    limits = np.iinfo(dtype)
    side = -1 if numbers[0] < limits.min else 1 if numbers[0] > limits.max else 0
    if not side:
        return None
    trace.tape.rely_on(numbers[0])
    answer = ufunc(*(side if is_weak(x) else 0 for x in operands))
    ((shape, _),) = layouts_of(operands)
    return trace.graph.broadcast(trace.graph.constant(answer, answer.dtype), shape)


def _scalar_power(
    trace: Trace, base: Operand, exponent: Any, dtype: DType
) -> Value | None:
    """The powers that NumPy computes as other functions."""
    graph = trace.graph
    if exponent == 2:
        return graph.elemwise("square", converted(trace, base, dtype))
    if dtype.kind == "f" and exponent == 0.5:
        return graph.elemwise("sqrt", converted(trace, base, dtype))
    if dtype.kind == "f" and exponent == -1:
        return graph.elemwise("true_div", 1, converted(trace, base, dtype))
    return None
