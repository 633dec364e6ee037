"""Calls of external functions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..graph import Value
from ..layout import DType, Layout, result_layout
from .array import new_array
from .operands import Operand, as_operand, converted, layouts_of, promotion_type
from .scalar import example
from .trace import Trace, Traced


class Parameter(NamedTuple):
    dtype: DType
    is_tensor: bool


def find_trace(args: Sequence[Any]) -> Trace | None:
    traces = (x._trace for x in args if isinstance(x, Traced))
    return next((trace for trace in traces if trace.is_open), None)


def _convert(trace: Trace, name: str, operand: Operand, parameter: Parameter) -> Value:
    given = promotion_type(operand)
    if np.result_type(given, parameter.dtype) != parameter.dtype:
        kind = given if isinstance(given, np.dtype) else type(given).__name__
        raise TypeError(f"@{name} takes {parameter.dtype}, which cannot hold {kind}")
    value = converted(trace, operand, parameter.dtype)
    if parameter.is_tensor and not value.shape:
        return trace.graph.reshape(value, ())
    return value


def trace_external(
    trace: Trace,
    name: str,
    declaration: str,
    parameters: Sequence[Parameter],
    tensor_results: int,
    args: Sequence[Any],
) -> Any:
    """A scalar function has no `tensor_results`. It lays its own out as a ufunc."""
    if trace.tape.shows_sizes:
        args = list(map(example, args))
    operands = [as_operand(trace, x) for x in args]
    inputs = [
        _convert(trace, name, *pair) for pair in zip(operands, parameters, strict=True)
    ]
    values = trace.graph.call(declaration, inputs, max(tensor_results, 1))
    if not tensor_results:
        layout = result_layout(values[0].shape, layouts_of(operands))
        return new_array(trace, values[0], layout)
    results = tuple(new_array(trace, x, Layout.dense(x.shape)) for x in values)
    return results if tensor_results > 1 else results[0]
