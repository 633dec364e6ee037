"""Products of matrices and vectors.

One of two matrices runs in the library. One with a vector reads each element once, so
it is a reduction like any other, and fuses with whatever computes its operands.
"""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import library
from ..graph import Graph, Value
from ..layout import Layout
from .array import Tracer, new_array
from .operands import as_array, converted, deliver
from .registry import implements
from .trace import Trace

# BLAS streams a matrix this large from memory faster than a kernel does.
_LARGE_MATRIX = 1 << 21
_VIEWS = ("Dimshuffle", "Reshape", "Subtensor")


def _is_large_and_stored(graph: Graph, x: Value) -> bool:
    node = graph.definition(x.position)[0]
    while node.name in _VIEWS:
        node = graph.definition(node.operands[0])[0]
    is_large = min(x.shape[-2:]) > 1 and math.prod(x.shape[-2:]) >= _LARGE_MATRIX
    return is_large and node.name == "tensor" and not node.attributes


def _is_fused(trace: Trace, a: Value, b: Value) -> bool:
    if 1 not in (*a.shape[-2:], b.shape[-1]):
        return False
    if a.dtype in (np.float32, np.float64):
        stored = (_is_large_and_stored(trace.graph, x) for x in (a, b))
        return not (trace.has_blas and any(stored))
    # The sums of narrow floats and of bools are not those of their own types.
    return a.dtype.kind in "iu"


def _sum_of_products(graph: Graph, a: Value, b: Value) -> Value:
    def transposed(x: Value) -> Value:
        rank = len(x.shape)
        return graph.dimshuffle(x, (*range(rank - 2), rank - 1, rank - 2))

    k, n = b.shape[-2:]
    if k == 1:
        return graph.elemwise("mul", a, b)
    if n == 1:
        terms, axis = graph.elemwise("mul", a, transposed(b)), -1
    else:
        terms, axis = graph.elemwise("mul", transposed(a), b), -2
    return graph.reduce("sum", terms, [len(terms.shape) + axis])


@implements(np.matmul, np.linalg.matmul)
def _matmul(
    trace: Trace, x1: Any, x2: Any, /, out: Any = None, *, dtype: Any = None
) -> Tracer:
    trace.operators.note_traced()
    left, right = as_array(trace, x1), as_array(trace, x2)
    if not left.ndim or not right.ndim:
        raise ValueError("matmul: an operand has no dimensions")
    a = left[None] if left.ndim == 1 else left
    b = right[:, None] if right.ndim == 1 else right
    if a.shape[-1] != b.shape[-2]:
        raise ValueError(f"matmul: shapes {left.shape} and {right.shape} do not fit")
    signature = None, None, None if dtype is None else np.dtype(dtype)
    dtype = np.matmul.resolve_dtypes((a.dtype, b.dtype, None), signature=signature)[0]
    operands = converted(trace, a, dtype), converted(trace, b, dtype)
    multiply = _sum_of_products if _is_fused(trace, *operands) else library.matmul
    value = multiply(trace.graph, *operands)

    rank = len(value.shape)
    added = {rank - 2: left.ndim == 1, rank - 1: right.ndim == 1}
    value = trace.graph.dimshuffle(value, [a for a in range(rank) if not added.get(a)])
    return deliver(trace, new_array(trace, value, Layout.dense(value.shape)), out)


@implements(np.tensordot)
def _tensordot(trace: Trace, a: Any, b: Any, axes: Any = 2) -> Any:
    left: Any = as_array(trace, a)
    right: Any = as_array(trace, b)
    ours, theirs = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    ours, theirs = map(normalize_axis_tuple, (ours, theirs), (left.ndim, right.ndim))
    summed = [left.shape[axis] for axis in ours]
    if summed != [right.shape[axis] for axis in theirs]:
        raise ValueError(f"shapes {left.shape} and {right.shape} are not aligned")
    left = np.moveaxis(left, ours, range(-len(ours), 0))
    right = np.moveaxis(right, theirs, range(len(theirs)))
    rows, columns = left.shape[: left.ndim - len(ours)], right.shape[len(ours) :]
    product: Any = _matmul(
        trace,
        left.reshape(math.prod(rows), math.prod(summed)),
        right.reshape(math.prod(summed), math.prod(columns)),
    )
    return product.reshape(*rows, *columns) if rows or columns else product[0, 0, ...]


@implements(np.dot)
def _dot(trace: Trace, a: Any, b: Any, out: Any = None) -> Tracer:
    left, right = as_array(trace, a), as_array(trace, b)
    if not left.ndim or not right.ndim:
        return deliver(trace, left * right, out)
    if right.ndim <= 2:
        return _matmul(trace, left, right, out)
    return deliver(trace, _tensordot(trace, left, right, (-1, -2)), out)


@implements(np.inner)
def _inner(trace: Trace, a: Any, b: Any, /) -> Any:
    left, right = as_array(trace, a), as_array(trace, b)
    if not left.ndim or right.ndim <= 2:
        return _dot(trace, left, right.T if left.ndim else right)
    return _tensordot(trace, left, right, (-1, -1))


@implements(np.vdot)
def _vdot(trace: Trace, a: Any, b: Any, /) -> Tracer:
    return _matmul(trace, np.ravel(as_array(trace, a)), np.ravel(as_array(trace, b)))


@implements(np.vecdot, np.linalg.vecdot)
def _vecdot(trace: Trace, x1: Any, x2: Any, /, *, axis: Any = -1) -> Any:
    arrays: list[Any] = [as_array(trace, x1), as_array(trace, x2)]
    a, b = (np.moveaxis(x, axis, -1) for x in arrays)
    return _matmul(trace, a[..., None, :], b[..., None])[..., 0, 0][()]
