"""Functions of the arrays' own library, as tensor externals between kernels."""

import dataclasses
import functools
import hashlib
import itertools
import math
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core
from .callbacks import address_of, as_entry
from .devices import DRIVERS, CuPyDevice, Device, TorchDevice
from .errors import Location, TraceError
from .graph import Graph, Program, Value
from .layout import DType, Shape

_SYMBOL = re.compile(r"mgb\.extern @(library_\w+)")
# The extents of each input, and of each result.
_Rule = tuple[list[list[str]], list[list[object]]]


class Routine(NamedTuple):
    name: str  # For people, such as "numpy.linalg.solve".
    function: Callable[..., Any]  # NumPy's.
    # Takes a `Library`, the inputs, and then the outputs, which it fills.
    run: Callable[..., None]
    # With the name, this tells it from any routine that computes something else.
    arguments: str = ""


class Library:
    """NumPy, for arrays in host memory."""

    name = "NumPy"

    def find(self, function: Callable[..., Any]) -> Any:
        """What does NumPy's `function` to this library's arrays, or None."""
        return function

    def make_entry(self, routine: Routine) -> Any:
        return as_entry(functools.partial(routine.run, self))


class _CuPy(Library):
    """NumPy passes the calls on to it."""

    name = "CuPy"

    def make_entry(self, routine: Routine) -> Any:
        def run(*exported: tuple[Any, list[int]]) -> None:
            cupy = sys.modules["cupy"]
            with cupy.cuda.Device(exported[-1][0].__dlpack_device__()[1]):
                routine.run(self, *_imported(cupy, exported))

        return as_entry(run, is_on_device=True)


class _Torch(Library):
    name = "PyTorch"

    def __init__(self) -> None:
        torch = sys.modules["torch"]

        def along(function: Any, default: int | None) -> Any:
            def call(a: Any, axis: int | None = default, kind: Any = None) -> Any:
                return function(a.flatten(), 0) if axis is None else function(a, axis)

            return call

        self._functions: dict[Any, Any] = {
            np.transpose: torch.permute,
            np.flip: torch.flip,
            np.matmul: lambda a, b, out: torch.matmul(a, b, out=out),
            np.einsum: lambda *args, optimize=None: torch.einsum(*args),
            np.linalg.slogdet: lambda a: tuple(torch.linalg.slogdet(a)),
            np.cumsum: along(torch.cumsum, None),
            np.cumprod: along(torch.cumprod, None),
            np.sort: along(lambda a, axis: a.sort(axis).values, -1),
            np.argsort: along(lambda a, axis: a.argsort(dim=axis, stable=True), -1),
        }
        for name in ("cholesky", "det", "eigvalsh", "inv", "svdvals"):
            self._functions[getattr(np.linalg, name)] = getattr(torch.linalg, name)
        # PyTorch takes some matrices for stacks of vectors, which this rules out.
        self._functions[np.linalg.solve] = lambda a, b: (
            torch.linalg.solve(a, b) if b.ndim == 1 else _solve_matrices(torch, a, b)
        )

    def find(self, function: Callable[..., Any]) -> Any:
        return self._functions.get(function)

    def make_entry(self, routine: Routine) -> Any:
        def run(*exported: tuple[Any, list[int]]) -> None:
            routine.run(self, *_imported(sys.modules["torch"], exported))

        return as_entry(run, is_on_device=True)


def _solve_matrices(torch: Any, a: Any, b: Any) -> Any:
    return torch.linalg.solve(a, b[(None,) * (a.ndim - b.ndim)])


def _imported(module: Any, exported: Sequence[tuple[Any, list[int]]]) -> list[Any]:
    arrays = ((module.from_dlpack(array), axes) for array, axes in exported)
    return [module.flip(x, axes) if axes else x for x, axes in arrays]


_LIBRARIES: dict[type, type[Library]] = {TorchDevice: _Torch, CuPyDevice: _CuPy}

_routines: dict[str, Routine] = {}  # By symbol.
# By symbol and backend. Compiled code may call one for as long as the process lives.
_entries: dict[tuple[str, str], object] = {}
_lock = threading.Lock()


def _register(symbol: str, backend: str, routine: Routine, library: Library) -> None:
    with _lock:
        if (symbol, backend) not in _entries:
            entry = library.make_entry(routine)
            _core.register_external(
                symbol, backend, address_of(entry), None, None, None, 0, "tensors"
            )
            _entries[symbol, backend] = entry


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
    _routines.setdefault(symbol, routine)
    _register(symbol, "host", routine, Library())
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


def _multiply(library: Library, *arrays: Any) -> None:
    library.find(np.matmul)(*arrays)


def matmul(graph: Graph, a: Value, b: Value) -> Value:
    """`a @ b`, for operands of one type and of rank 2 or more."""
    (*stack, m, k), (*others, _, n) = a.shape, b.shape
    if stack and not others:
        # One large product is far faster than many small ones.
        rows = graph.reshape(a, (math.prod(stack) * m, k))
        return graph.reshape(matmul(graph, rows, b), (*stack, m, n))
    # The graph refuses extents that differ, and they may be symbolic.
    pairs = itertools.zip_longest(stack[::-1], others[::-1], fillvalue=1)
    batch = [theirs if ours == 1 else ours for ours, theirs in pairs][::-1]
    operands = graph.broadcast(a, (*batch, m, k)), graph.broadcast(b, (*batch, k, n))
    names = [f"b{axis}" for axis in range(len(batch))]
    given = [[*names, "m", "k"], [*names, "k", "n"]]
    routine = Routine("numpy.matmul", np.matmul, _multiply)
    rule: _Rule = given, [[*names, "m", "n"]]
    # The attribute tells `--mgb-grad` what the function is.
    marks = " attributes {mgb.matmul}"
    return _call(graph, routine, operands, [a.dtype], rule, marks)[0]


def cumsum(graph: Graph, x: Value, axis: int) -> Value:
    """Running sums that have a gradient.

    In reverse order they are a symmetric linear map, which is its own gradient.
    """

    def run(library: Library, array: Any, sums: Any) -> None:
        sums[...] = library.find(np.flip)(library.find(np.cumsum)(array, axis), (axis,))

    routine = Routine("numpy.cumsum", np.cumsum, run, f"reversed {axis}")
    names = [f"n{a}" for a in range(len(x.shape))]
    rule: _Rule = [names], [[*names]]
    (sums,) = _call(graph, routine, [x], [x.dtype], rule, " attributes {mgb.symmetric}")
    ranges = [range(n)[:: -1 if a == axis else 1] for a, n in enumerate(x.shape)]
    return graph.subtensor(sums, ranges)


def name_routines(message: str) -> str:
    """A message of the compiler's, with routines' names in place of their symbols."""

    def name(found: re.Match[str]) -> str:
        return _routines[found[1]].name if found[1] in _routines else found[0]

    return re.sub(r"(?:the external function )?@(library_\w+)", name, message)


def _calls(program: Program) -> Iterator[tuple[int, str]]:
    """The position and the symbol of each call of a routine."""
    for position, node in enumerate(program.nodes):
        found = node.name == "call" and _SYMBOL.match(node.mode)
        if found and found[1] in _routines:
            yield position, found[1]


def calls_in(program: Program) -> Iterator[tuple[str, Location]]:
    for position, symbol in _calls(program):
        yield _routines[symbol].name, program.locations[position]


def _refusal(name: str, location: Location, reason: str) -> TraceError:
    problem = f"{name} is not compiled but runs in a library, and {reason}"
    return TraceError.at(location, problem, "Call it outside this function.")


def refuse_calls(program: Program, reason: str) -> None:
    for name, location in calls_in(program):
        raise _refusal(name, location, reason)


def on_device(program: Program, device: Device) -> Program:
    """The program, with its calls going to the library that `device` belongs to."""
    if type(device) not in _LIBRARIES:
        refuse_calls(program, "on a GPU only PyTorch and CuPy can be called")
        return program
    library, nodes = _LIBRARIES[type(device)](), list(program.nodes)
    driver = DRIVERS[device.location[0]]
    for position, symbol in _calls(program):
        routine, renamed = _routines[symbol], f"{symbol}_{library.name}"
        if not library.find(routine.function):
            reason = f"mgb knows no function of {library.name} for it"
            raise _refusal(routine.name, program.locations[position], reason)
        _register(renamed, "host" if driver == "cpu" else driver, routine, library)
        node = nodes[position]
        nodes[position] = node._replace(mode=node.mode.replace(symbol, renamed))
    return dataclasses.replace(program, nodes=tuple(nodes))
