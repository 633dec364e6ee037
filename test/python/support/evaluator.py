"""Computes a graph with NumPy, one operation at a time."""

import math

import numpy as np

from . import bounds, extents, modes
from . import graph as ops
from .bounds import Bounds, monotonic
from .dtypes import FLOATS, compute_type

_EXACT_REDUCTIONS = {
    "sum": lambda x: x.sum(axis=-1, dtype=x.dtype),
    "sum_sqr": lambda x: (x * x).sum(axis=-1, dtype=x.dtype),
    "product": lambda x: x.prod(axis=-1, dtype=x.dtype),
    "min": lambda x: x.min(axis=-1),
    "max": lambda x: x.max(axis=-1),
    "argmin": lambda x: x.astype(compute_type(x.dtype)).argmin(axis=-1),
    "argmax": lambda x: x.astype(compute_type(x.dtype)).argmax(axis=-1),
}
ROUNDING_REDUCTIONS = ("sum", "sum_sqr", "product", "mean")


def evaluate(graph, *arrays):
    """The `Bounds` of each result, and then of each buffer that is assigned to."""
    inputs = [Bounds.exactly(np.array(array)) for array in arrays]
    return _evaluate(graph, inputs)


def _evaluate(graph, inputs):
    values = dict(zip(graph.arguments, inputs, strict=True))
    sizes = {
        extent: size
        for argument, value in values.items()
        for extent, size in zip(argument.shape, value.low.shape, strict=False)
    }
    for node in graph.body:
        if isinstance(node, ops.Assign):
            shape = values[node.buffer].low.shape
            values[node.buffer] = _broadcast(values[node.source], shape)
        else:
            values[node] = _operation(node, [values[x] for x in node.operands], sizes)
    return [values[output] for output in graph.results + graph.assigned]


def _operation(node, operands, sizes):
    shape = extents.resolve_all(node.shape, sizes)
    match node:
        case ops.Constant():
            return Bounds.exactly(node.number)
        case ops.Elemwise():
            result = _elemwise(node.mode, operands)
            is_number = result.dtype == node.dtype
            return result if is_number else bounds.cast(result, node.dtype)
        case ops.TypeCvt():
            return bounds.cast(*operands, node.dtype)
        case ops.Dimshuffle():
            kept = [axis for axis in node.pattern if axis >= 0]
            front = range(len(kept))
            moved = monotonic(lambda x: np.moveaxis(x, kept, front), *operands)
            return _reshape(moved, shape)
        case ops.Broadcast():
            return _broadcast(*operands, shape)
        case ops.Reshape():
            return _reshape(*operands, shape)
        case ops.Subtensor():
            index = _slice(node, shape, sizes)
            return monotonic(lambda x: x[index], *operands)
        case ops.SetSubtensor():
            index = _slice(node, extents.resolve_all(node.sizes, sizes), sizes)
            return monotonic(lambda x, y: _replaced(x, index, y), *operands)
        case ops.Gather():
            table, *indices = operands
            index = list(np.ix_(*map(np.arange, table.low.shape)))
            for axis, values in zip(node.axes, indices, strict=True):
                index[axis] = np.broadcast_to(values.low.astype(np.int64), shape)
            return monotonic(lambda x: x[tuple(index)], table)
        case ops.Iota():
            counts = np.indices(shape, np.int64)[node.axis]
            return bounds.cast(Bounds.exactly(counts), node.dtype)
        case ops.Concat():
            return monotonic(lambda *x: np.concatenate(x, node.axis), *operands)
        case ops.Reduce():
            return _reshape(_reduce(node.mode, node.axes, *operands), shape)
    raise TypeError(node)


def _slice(node, shape, sizes):
    ranges = zip(
        extents.resolve_all(node.offsets, sizes), shape, node.steps, strict=True
    )
    return np.ix_(*(start + step * np.arange(n) for start, n, step in ranges))


def _replaced(array, index, update):
    array = array.copy()
    array[index] = update
    return array


def _elemwise(mode, operands):
    if modes.MODES[mode].decomposition is None:
        return bounds.primitive(mode, *operands)
    graph = ops.Graph()
    arguments = [graph.scalar_argument(operand.dtype) for operand in operands]
    return _evaluate(graph.returns(modes.decompose(mode, *arguments)), operands)[0]


def _reduce(mode, axes, operand):
    shape = operand.low.shape
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    rows = _reshape(
        monotonic(lambda x: x.transpose(*kept, *axes), operand),
        (*(shape[axis] for axis in kept), math.prod(shape[axis] for axis in axes)),
    )
    if operand.dtype in FLOATS and mode in ROUNDING_REDUCTIONS:
        return bounds.float_reduction(mode, rows)
    assert operand.is_exact or mode in ("min", "max"), f"{mode} needs exact operands"
    return monotonic(_EXACT_REDUCTIONS[mode], rows)


def _broadcast(operand, shape):
    return monotonic(lambda x: np.broadcast_to(x, shape), operand)


def _reshape(operand, shape):
    return monotonic(lambda x: x.reshape(shape), operand)
