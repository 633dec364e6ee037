"""One traced call: stand-ins for its arguments, and what became of them."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from .. import _core
from ..capture import State, Verdict
from ..devices import Device, find_device
from ..dtypes import is_element_type
from ..errors import Location, TraceError, user_location
from ..graph import Program, Value
from ..layout import DType, Layout, is_view, is_writeable
from ..plan import Form, Tape, leaves_of
from .array import ScalarTracer, Tracer, Unsized
from .interception import intercepting, redirected
from .operands import as_array
from .scalar import Scalar, pinned, register_of, stand_in
from .trace import Memory, Trace, running

_IMMUTABLE = (
    type(None),
    bool,
    int,
    float,
    str,
    bytes,
    type,
    np.dtype,
    np.number,
    np.bool_,
)


def is_tracing() -> bool:
    return running.get() is not None


@dataclass
class Outcome:
    program: Program
    tape: Tape
    forms: list[Form]
    returned: Any  # A tree of registers.
    written: list[int]
    hazards: list[tuple[int, int]]
    verdict: Verdict
    device: Device | None


def with_out(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the keyword `out`: an array for each result, to store it in."""

    @functools.wraps(function, updated=())
    def body(*args: Any, out: Any = None, **kwargs: Any) -> Any:
        results = function(*args, **kwargs)
        if out is None:
            return results
        if isinstance(results, dict) and isinstance(out, dict):
            out = {key: out[key] for key in results}
        sources, destinations = leaves_of(results), leaves_of(out)
        if len(sources) != len(destinations) or not all(
            isinstance(x, np.ndarray) for x in destinations
        ):
            raise TypeError(
                f"out= needs one array for each of the {len(sources)} results"
            )
        real = [x for x in destinations if type(x) is np.ndarray]
        if any(np.shares_memory(*pair) for pair in itertools.combinations(real, 2)):
            raise ValueError("the arrays of out= overlap each other")
        # A result may be a view of an array that is about to be written.
        copies = [np.copy(x) if isinstance(x, np.ndarray) else x for x in sources]
        for source, destination in zip(copies, destinations, strict=True):
            if np.shape(source) != destination.shape:
                raise ValueError(
                    f"out= must have shape {np.shape(source)}, not {destination.shape}"
                )
            np.copyto(destination, source)
        stored = iter(destinations)
        return _core.map_leaves(lambda _: next(stored), results)

    return body


def trace_call(
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    state: State,
    make_tape: Callable[[int], Tape] = Tape,
    is_for_host: bool = False,
) -> Outcome:
    call = _Call(function, (args, kwargs), state, make_tape)
    call.trace.has_blas = is_for_host and not find_device(call.leaves)
    outer = running.get()
    try:
        running.set(call.trace)  # In here, as Ctrl-C may strike right after it.
        return call.finish(call.run())
    except BaseException:
        state.undo_stores()
        raise
    finally:
        call.trace.is_open = False
        running.set(outer)


class _Call:
    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Any,
        state: State,
        make_tape: Callable[[int], Tape],
    ) -> None:
        self.function, self.leaves = function, leaves_of(arguments)
        self.trace = Trace(make_tape(len(self.leaves)), state)
        self.stand_ins = [self._stand_in(*entry) for entry in enumerate(self.leaves)]
        # By the id of a stand-in, and later of a result.
        self.registers = {id(x): i for i, x in enumerate(self.stand_ins)}
        replacements = iter(self.stand_ins)
        self.arguments = _core.map_leaves(lambda _: next(replacements), arguments)
        self.results: list[tuple[Value, Form]] = []
        # The plan's key has their addresses.
        self.trace.tape.constant(_core.labels(arguments))

    def _stand_in(self, register: int, leaf: Any) -> Any:
        trace = self.trace
        if is_view(leaf):
            layout = Layout.of(leaf)
            memory = Memory(leaf.dtype, None, register)
            # One of another type is refused on the line that uses it.
            if is_element_type(leaf.dtype):
                memory.value = trace.graph.array_input(leaf.dtype, layout, register)
            return Tracer(trace, memory, layout, is_writeable=is_writeable(leaf))
        if not _core.is_number(leaf):
            trace.tape.constant(leaf)
            return leaf
        scalar = stand_in(trace, register, leaf)
        return pinned(scalar) if trace.state.needs_real_numbers else scalar

    def _refuse(self, problem: str, way_out: str) -> TraceError:
        code = getattr(
            getattr(self.function, "__wrapped__", self.function), "__code__", None
        )
        location = (
            Location(code.co_filename, code.co_firstlineno) if code else user_location()
        )
        return TraceError.at(location, problem, way_out)

    def _check_type(self, dtype: DType, role: str) -> None:
        if not is_element_type(dtype.newbyteorder("=")):
            raise self._refuse(
                f"mgb computes on real numbers and bools, not on the {dtype} that this "
                f"function {role}",
                "Convert the array outside the compiled function.",
            )

    def _describe_containers(self) -> list[tuple[Any, list[int]]]:
        args, kwargs = self.arguments
        return [
            (_core.map_leaves(lambda _: None, tree), list(map(id, leaves_of(tree))))
            for tree in (*args, *kwargs.values())
        ]

    def run(self) -> Any:
        args, kwargs = self.arguments
        before = self._describe_containers()
        aliases = self.trace.state.watch_aliases(self.leaves)
        try:
            function = redirected(self.function)
            with intercepting(), self.trace.operators.watching():
                results = function(*args, **kwargs)
        except Exception as error:
            # NumPy wraps some errors in its own.
            if self.trace.first_refusal not in (None, error):
                raise self.trace.first_refusal from None
            raise
        if self.trace.first_refusal:
            raise self.trace.first_refusal
        if not all(guards.hold() for guards in aliases):
            raise self._refuse(
                "the function writes to a captured array that is also an argument",
                "Pass a copy of it, or write to the argument instead.",
            )
        if self._describe_containers() != before:
            raise self._refuse(
                "the function changes a list or dict that it was given",
                "Return the new values, or update arrays in place: `d[k] += 1`.",
            )
        return results

    def _place(self, leaf: Any) -> int | Tracer:
        """The register that already holds a result, or else the array to compute."""
        if id(leaf) in self.registers:
            return self.registers[id(leaf)]
        if isinstance(leaf, Unsized):
            raise self._refuse(
                "cannot return `x[mask]`, whose shape depends on values",
                "Return the array and the mask, and index outside.",
            )
        if isinstance(leaf, Tracer | np.ndarray):
            self._check_type(leaf.dtype, "returns")
            return as_array(self.trace, leaf)
        if isinstance(leaf, (Scalar, *_IMMUTABLE)) or _core.is_number(leaf):
            return register_of(self.trace, leaf)
        raise self._refuse(
            f"cannot return a {type(leaf).__name__}",
            "Return arrays and numbers, alone or in (named) tuples, lists and dicts.",
        )

    def _register(self, placed: int | Tracer) -> int:
        if not isinstance(placed, Tracer):
            return placed
        if id(placed) not in self.registers:
            form = Form(placed._layout.is_fortran, isinstance(placed, ScalarTracer))
            axes = range(placed.ndim)[:: -1 if form.is_fortran else 1]
            value = self.trace.graph.dimshuffle(placed._read(), axes)
            self.registers[id(placed)] = self.trace.tape.next_register + len(
                self.results
            )
            self.results.append((value, form))
        return self.registers[id(placed)]

    def finish(self, results: Any) -> Outcome:
        trace = self.trace
        for array in filter(is_view, self.leaves):
            self._check_type(array.dtype, "is given")
        placed = _core.map_leaves(self._place, results)
        returned = _core.map_leaves(self._register, placed)
        written = [x.register for x in trace.written if x.register is not None]
        for memory, destination in trace.written.items():
            trace.graph.write(destination, cast(Value, memory.value))
        device = find_device(self.leaves, trace.tape.constants)
        captured = (
            [trace.tape.constant(x) for x in trace.state.arrays] if written else []
        )
        return Outcome(
            trace.graph.finish([value for value, _ in self.results]),
            trace.tape,
            [form for _, form in self.results],
            returned,
            written,
            [*trace.hazards, *((x, array) for x in written for array in captured)],
            trace.state.judge(trace.operators),
            device,
        )
