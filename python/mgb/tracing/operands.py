"""Brings what a NumPy function is given into the graph, and its result out."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from ..devices import snapshot
from ..foreign import Adapter
from ..graph import Value
from ..layout import DType, Layout
from ..plan import leaves_of
from .array import Tracer, check_open, new_array, record
from .flat import without_flat
from .known import is_known, settled
from .scalar import example, scalar_value
from .trace import OUTSIDE, Memory, Trace

# A tracer, or a Python int or float, whose type yields to that of an array.
Operand = Any


def is_weak(operand: Any) -> bool:
    return type(example(operand)) in (int, float)


def as_operand(trace: Trace, operand: Any) -> Operand:
    return operand if is_weak(operand) else as_array(trace, operand)


def as_array(trace: Trace, operand: Any) -> Tracer:
    operand = without_flat(operand)
    if isinstance(operand, Tracer) and not operand._trace.is_open:
        operand = settled(operand)
    if isinstance(operand, Tracer):
        check_open(operand)
        return operand
    number = example(operand)
    if _core.is_number(number) or type(number) is bool:
        dtype = np.result_type(number)
        return new_array(trace, scalar_value(trace, operand, dtype), Layout((), ()))
    if type(operand) in (list, tuple, range):
        if not all(map(is_known, leaves_of(operand))):
            return record(trace, np.array, "numpy.array", operand)  # type: ignore[no-any-return]
        operand = np.array(operand)
    try:
        array = Adapter().view(operand)
    except TypeError as error:
        raise trace.refuse(str(error), OUTSIDE) from None
    if type(array) is _core.DeviceArray:
        copy = snapshot(array)
        return _read_only(trace, trace.lift(copy), Layout.of(copy))
    if type(array) is not np.ndarray:
        raise trace.refuse_type(type(number).__name__)
    trace.check_type(array.dtype)
    return _read_only(trace, *trace.capture(array))


def _read_only(trace: Trace, value: Value, layout: Layout) -> Tracer:
    """A real array that the function has captured, or had from untraced code."""
    return Tracer(trace, Memory(value.dtype, value), layout, is_writeable=False)


def promotion_type(operand: Operand) -> Any:
    """What NumPy's rules of promotion see."""
    return example(operand) if is_weak(operand) else operand.dtype


def converted(trace: Trace, operand: Operand, dtype: DType) -> Value:
    trace.check_type(dtype)
    if is_weak(operand):
        return scalar_value(trace, operand, dtype)
    return trace.graph.cast(operand._read(), dtype)


def layouts_of(operands: Iterable[Operand]) -> list[Layout]:
    return [x._layout for x in operands if isinstance(x, Tracer)]


def as_destination(trace: Trace, array: Any) -> Tracer:
    if not isinstance(array, Tracer):
        raise trace.refuse(
            "cannot write a traced value into an array that is not traced",
            "Pass that array as an argument. For a local one, write `a = a + b`.",
        )
    return array


def deliver(
    trace: Trace,
    result: Tracer,
    out: Any,
    where: Any = True,
    casting: Any = "same_kind",
) -> Tracer:
    """`result`, or else `out` with the result stored in it."""
    if type(out) is tuple:
        (out,) = out
    if out is None:
        if where is not True:
            raise trace.refuse(
                "where= without out= leaves elements undefined",
                "Use np.where, or give out=.",
            )
        return result
    destination = as_destination(trace, out)
    if not np.can_cast(result.dtype, destination.dtype, casting):
        raise TypeError(
            f"cannot cast the result from {result.dtype} to {destination.dtype} "
            f"with casting rule {casting!r}"
        )
    value = converted(trace, result, as_array(trace, destination).dtype)
    if where is not True:
        value = trace.graph.elemwise(
            "select", as_mask(trace, where), value, destination._read()
        )
    destination._write(trace.graph.broadcast(value, destination.shape))
    return destination


def as_mask(trace: Trace, where: Any) -> Value:
    mask = as_array(trace, where)
    if mask.dtype != bool:
        raise TypeError(f"where= must hold bools, not {mask.dtype}")
    return mask._read()
