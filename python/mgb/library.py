"""Functions of the arrays' own library, as tensor externals between kernels."""

import hashlib
import math
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core
from .callbacks import address_of, as_entry
from .errors import Location, TraceError
from .graph import Graph, Program, Value
from .layout import DType, Shape

_SYMBOL = re.compile(r"mgb\.extern @(library_\w+)")
# The extents of each input, and of each result.
_Rule = tuple[list[list[str]], list[list[object]]]


class Routine(NamedTuple):
    name: str  # For people, such as "numpy.linalg.solve".
    # Takes the inputs and then the outputs, which it fills.
    run: Callable[..., None]
    # With the name, this tells it from any routine that computes something else.
    arguments: str = ""


# By symbol. Compiled code may call an entry for as long as the process lives.
_registered: dict[str, tuple[str, object]] = {}
_lock = threading.Lock()


def _tensor(dtype: DType, rank: int) -> str:
    return f"tensor<{'?x' * rank}{_core.type_name(dtype)}>"


def _group(shapes: Sequence[Sequence[object]]) -> str:
    return ", ".join(f"({', '.join(map(str, shape))})" for shape in shapes)


def _call(
    graph: Graph,
    routine: Routine,
    inputs: Sequence[Value],
    dtypes: Sequence[DType],
    rule: _Rule,
    attributes: str = "",
) -> list[Value]:
    given, results = rule
    names = dict.fromkeys(name for shape in given for name in shape)
    prototype = (
        f"({', '.join(_tensor(x.dtype, len(x.shape)) for x in inputs)}) -> "
        f"({', '.join(map(_tensor, dtypes, map(len, results)))}) "
        f"shapes [{', '.join(names)}] {_group(given)} -> {_group(results)} strided"
    )
    # The same in every process, so that the disk cache serves it.
    digest = hashlib.sha256(f"{routine.arguments}{prototype}".encode()).hexdigest()
    symbol = f"library_{re.sub(r'[^A-Za-z0-9]', '_', routine.name)}_{digest[:16]}"
    with _lock:
        if symbol not in _registered:
            entry = as_entry(routine.run)
            _core.register_external(
                symbol, "host", address_of(entry), None, None, None, 0, "tensors"
            )
            _registered[symbol] = routine.name, entry
    tensors = [x if x.shape else graph.reshape(x, ()) for x in inputs]
    declaration = f"mgb.extern @{symbol}{prototype}{attributes}"
    return graph.call(declaration, tensors, len(results))


def call(
    graph: Graph,
    routine: Routine,
    inputs: Sequence[Value],
    results: Sequence[tuple[DType, Shape]],
) -> list[Value]:
    """A result's extent that an input has too is stated as that one, so that the code
    can serve other shapes."""
    given = [[f"n{i}_{a}" for a in range(len(x.shape))] for i, x in enumerate(inputs)]
    names: dict[int, object] = {1: 1}
    for x, shape in zip(inputs, given, strict=True):
        for extent, name in zip(x.shape, shape, strict=True):
            names.setdefault(extent, name)
    stated = [[names.get(extent, extent) for extent in shape] for _, shape in results]
    return _call(graph, routine, inputs, [x for x, _ in results], (given, stated))


def _multiply(a: Any, b: Any, out: Any) -> None:
    np.matmul(a, b, out)


def matmul(graph: Graph, a: Value, b: Value) -> Value:
    """`a @ b`, for operands of one type and of rank 2 or more."""
    (*stack, m, k), (*others, _, n) = a.shape, b.shape
    if stack and not others:
        # One large product is far faster than many small ones.
        rows = graph.reshape(a, (math.prod(stack) * m, k))
        return graph.reshape(matmul(graph, rows, b), (*stack, m, n))
    batch = np.broadcast_shapes(tuple(stack), tuple(others))
    operands = graph.broadcast(a, (*batch, m, k)), graph.broadcast(b, (*batch, k, n))
    names = [f"b{axis}" for axis in range(len(batch))]
    given = [[*names, "m", "k"], [*names, "k", "n"]]
    routine = Routine("numpy.matmul", _multiply)
    rule: _Rule = given, [[*names, "m", "n"]]
    # The attribute tells `--mgb-grad` what the function is.
    marks = " attributes {mgb.matmul}"
    return _call(graph, routine, operands, [a.dtype], rule, marks)[0]


def calls_in(program: Program) -> Iterator[tuple[str, Location]]:
    for node, location in zip(program.nodes, program.locations, strict=True):
        found = node.name == "call" and _SYMBOL.match(node.mode)
        if found and found[1] in _registered:
            yield _registered[found[1]][0], location


def refuse_calls(program: Program, reason: str) -> None:
    for name, location in calls_in(program):
        raise TraceError.at(
            location,
            f"{name} is not compiled but runs in NumPy, {reason}",
            "Call it outside this function.",
        )
