"""The random graphs, written as NumPy code, on shapes that change between calls."""

import functools
import os

import numpy as np
import pytest
import scipy.special

import mgb
from support import extents, modes
from support import graph as ops
from support.cases import Case
from support.checks import assert_within
from support.dtypes import FLOATS, compute_type
from support.evaluator import evaluate
from support.running import showing_ir

FIRST, END = map(int, os.environ.get("MGB_TEST_SEEDS", "0:120").split(":"))

# The primitive modes that NumPy spells otherwise.
RENAMED = {
    "sub": np.subtract,
    "mul": np.multiply,
    "true_div": np.divide,
    "negate": np.negative,
    "max": np.maximum,
    "min": np.minimum,
    "round_even": np.rint,
    "select": np.where,
    "lt": np.less,
    "leq": np.less_equal,
    "gt": np.greater,
    "geq": np.greater_equal,
    "eq": np.equal,
    "neq": np.not_equal,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "not": np.invert,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "trunc_mod": np.fmod,
    "floor_div": lambda x, y: np.floor(x / y) if x.dtype in FLOATS else x // y,
    "mod": lambda x, y: np.fmod(x, y) if x.dtype in FLOATS else x % y,
}
NOT_IN_NUMPY = {"round", "rmulh", "trunc_div"}


def primitive(mode, operands):
    function = (
        RENAMED.get(mode) or getattr(np, mode, None) or getattr(scipy.special, mode)
    )
    return function(*(x.astype(compute_type(x.dtype)) for x in operands))


def elemwise(mode, operands):
    if modes.MODES[mode].decomposition is None:
        return primitive(mode, operands)
    graph = ops.Graph()
    arguments = [graph.scalar_argument(x.dtype) for x in operands]
    return run(graph.returns(modes.decompose(mode, *arguments)), *operands)[0]


def reduce(node, x):
    if node.mode in ("argmin", "argmax"):
        last = np.moveaxis(x, node.axes, range(-len(node.axes), 0))
        kept = last.shape[: -len(node.axes)]
        return getattr(
            last.reshape(*kept, np.prod(last.shape[len(kept) :])), node.mode
        )(-1)
    if node.mode == "sum_sqr":
        return np.square(x.astype(compute_type(x.dtype))).sum(node.axes)
    return getattr(np, node.mode.removesuffix("uct"))(x, node.axes)


def traced(constant, sizes):
    """So that NumPy does not compute on constants by its own rules."""
    return np.where(sizes["anchor"], constant, constant)


def window(x, node, shape, sizes):
    starts = extents.resolve_all(node.offsets, sizes)
    steps = tuple(slice(a, None, c) for a, c in zip(starts, node.steps, strict=True))
    return x[steps][tuple(map(slice, shape))]


def operation(node, operands, sizes):
    shape = extents.resolve_all(node.shape, sizes)
    match node:
        case ops.Constant():
            return traced(node.number[()], sizes)
        case ops.Elemwise():
            return elemwise(node.mode, operands)
        case ops.Dimshuffle():
            kept = [axis for axis in node.pattern if axis >= 0]
            return np.moveaxis(*operands, kept, range(len(kept))).reshape(shape)
        case ops.Broadcast():
            return np.broadcast_to(*operands, shape)
        case ops.Subtensor():
            return window(*operands, node, shape, sizes)
        case ops.SetSubtensor():
            x = operands[0].copy()
            inner = extents.resolve_all(node.sizes, sizes)
            window(x, node, inner, sizes)[...] = operands[1]
            return x
        case ops.Gather():
            x, *indices = operands
            index = list(np.ix_(*map(np.arange, x.shape)))
            for axis, positions in zip(node.axes, indices, strict=True):
                index[axis] = positions
            return x[tuple(index)].reshape(shape)
        case ops.Iota():
            counts = np.ix_(*map(np.arange, shape))[node.axis]
            return np.broadcast_to(traced(counts, sizes), shape)
        case ops.Concat():
            return np.concatenate(operands, node.axis)
        case ops.Reduce():
            return reduce(node, *operands).reshape(shape)
        case ops.Reshape():
            return operands[0].reshape(shape)
        case ops.TypeCvt():
            return operands[0]
    raise TypeError(node)


def run(graph, *arrays):
    values = dict(zip(graph.arguments, arrays, strict=True))
    sizes = {
        n: size
        for x in values
        for n, size in zip(x.shape, values[x].shape, strict=False)
    }
    sizes["anchor"] = arrays[0].any()
    for node in graph.body:
        if isinstance(node, ops.Assign):
            values[node.buffer][...] = values[node.source]
        else:
            operands = [values[x] for x in node.operands]
            values[node] = operation(node, operands, sizes).astype(node.dtype)
    return [values[x].copy() for x in graph.results]


def is_expressible(graph):
    used = [modes.MODES[x.mode] for x in graph.body if isinstance(x, ops.Elemwise)]
    return all(NOT_IN_NUMPY.isdisjoint(mode.primitives) for mode in used)


CASES = [
    pytest.param(case, id=f"{seed}-{'exact' if exact else 'bounded'}")
    for seed in range(FIRST, END)
    for exact in (True, False)
    if is_expressible((case := Case(seed, exact)).graph)
]


@pytest.mark.parametrize("case", CASES)
def test_random_program(case):
    graph = case.graph
    compiled = mgb.jit(functools.partial(run, graph), pure=True)
    for growth in (0, 1, 2, 0) if len(case.growths) > 1 else (0,):
        # Unlike the IR, NumPy lets a write show through another argument.
        call = case.call(growth)
        arguments = (
            [x.copy() for x in call.arguments]
            if case.overlap and graph.assigned
            else call.arguments
        )
        expected = evaluate(graph, *arguments)
        with showing_ir(graph):
            results = compiled(*arguments, out=call.out or None)
            buffers = [arguments[graph.arguments.index(x)] for x in graph.assigned]
            for actual, bounds in zip([*results, *buffers], expected, strict=True):
                assert_within(np.asarray(actual), bounds, f"growth {growth}")
