"""Compositions of operators that several front ends need."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from .dtypes import BOOL, I64
from .graph import NEW_AXIS, Graph, Value
from .layout import replaced

Formula = Callable[..., Any]  # Takes a graph and values, and gives one or two values.


def by_kind(
    floats: str | Formula, integers: str | Formula = "", bools: str | Formula = ""
) -> Formula:
    """Each kind of element takes the mode of the kind before it, unless it has one."""
    integers = integers or floats
    modes = {"i": integers, "u": integers, "b": bools or integers}

    def formula(graph: Graph, *operands: Value) -> Any:
        mode = modes.get(operands[0].dtype.kind, floats)
        if isinstance(mode, str):
            return graph.elemwise(mode, *operands)
        return mode(graph, *operands)

    return formula


def same(graph: Graph, x: Value) -> Value:
    return x


def always(answer: bool) -> Formula:
    return lambda graph, x: graph.broadcast(graph.constant(answer, BOOL), x.shape)


def tanh_gelu(graph: Graph, x: Value) -> Value:
    """(1 + tanh(u)) / 2 cancels for a negative u, so this takes the sigmoid of 2u."""
    apply, scale = graph.elemwise, 2 * math.sqrt(2 / math.pi)
    slope = apply("add", apply("mul", apply("square", x), 0.044715 * scale), scale)
    return apply("mul", x, apply("sigmoid", apply("mul", x, slope)))


def pad(
    graph: Graph, x: Value, axis: int, before: int, after: int, fill: Value
) -> Value:
    def border(width: int) -> list[Value]:
        shape = replaced(x.shape, axis, width)
        return [] if width == 0 else [graph.broadcast(fill, shape)]

    parts = [*border(before), x, *border(after)]
    return graph.concat(parts, axis) if len(parts) > 1 else x


def tile(graph: Graph, x: Value, counts: Sequence[int]) -> Value:
    """`counts` has one for each axis, after those for any new axes in front."""
    axes = range(len(counts))
    x = graph.dimshuffle(x, [max(a - len(axes) + len(x.shape), NEW_AXIS) for a in axes])
    for axis, count in enumerate(counts):
        if count != 1:
            before, n, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
            spaced = graph.dimshuffle(x, [*axes[:axis], NEW_AXIS, *axes[axis:]])
            copies = graph.broadcast(spaced, (*before, count, n, *after))
            x = graph.reshape(copies, (*before, count * n, *after))
    return x


def diagonals(graph: Graph, rows: int, columns: int) -> Value:
    """The diagonal that each element of a matrix is on, 0 being the main one."""
    column, row = graph.iota((1, columns), 1, I64), graph.iota((rows, 1), 0, I64)
    return graph.elemwise("sub", column, row)
