"""What one run of a function records."""

import contextvars
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..capture import StandIn, State
from ..dtypes import is_element_type
from ..errors import TraceError, user_frame, user_location
from ..graph import Graph, Value
from ..layout import Array, DType, Layout, View
from ..plan import Tape

OUTSIDE = "Do that outside the compiled function, and pass the result in."

# What real elements follow from. Calling one makes the plan serve only its value.
Assumptions = dict[Any, Callable[[], object]]


class Traced(StandIn):
    """Stands for an array or a number while `_trace` is open."""

    __slots__ = ("_trace",)
    _trace: "Trace"


@dataclass(eq=False)
class Contents:
    """The real elements of an array that no array argument has gone into."""

    make: Callable[[], Array]
    assumptions: Assumptions
    is_read: bool = False  # By the graph.
    # Weak references that live as long as the real views that have been handed out.
    loans: list[Callable[[], object]] = field(default_factory=list)

    @functools.cached_property
    def elements(self) -> Array:
        return self.make()


@dataclass(eq=False)
class Memory:
    """An array's elements, which its views share."""

    dtype: DType
    value: Value | None  # None until the graph needs `contents`.
    register: int | None = None  # If the memory is the caller's.
    contents: Contents | None = None


class Trace:
    def __init__(self, tape: Tape, state: State) -> None:
        self.graph = Graph()
        self.tape = tape
        self.state = state
        self.operators = state.watch_operators()
        self.is_open = True
        self.first_refusal: TraceError | None = None
        # The caller's arrays that have been written, with their first values.
        self.written: dict[Memory, Value] = {}
        self.hazards: set[tuple[int, int]] = set()
        # Whether a call on known arrays is being recorded, which NumPy then repeats.
        self.is_shadowed = False
        self.is_differentiating = False
        self.has_warned = False
        self.has_blas = False  # Whether the code will run on the host, beside NumPy.
        # A loop uses the same scalars many times, but passes and checks each once.
        self.pinned: set[int] = set()
        self.scalar_results: dict[Any, Any] = {}
        self._scalar_inputs: dict[Any, Value] = {}
        self._captures: dict[Any, tuple[Array, Value]] = {}

    def refuse(self, problem: str, way_out: str) -> TraceError:
        """An error to raise. It ends the trace even if the function catches it."""
        error = TraceError.at(user_location(), problem, way_out)
        self.first_refusal = self.first_refusal or error
        return error

    def refuse_type(self, name: object) -> TraceError:
        return self.refuse(
            f"mgb computes on real numbers and bools, not on {name}", OUTSIDE
        )

    def check_type(self, dtype: DType) -> None:
        if not is_element_type(dtype):
            raise self.refuse_type(dtype)

    def read(self, memory: Memory) -> Value:
        if memory.register is not None:
            self.hazards.update(
                (other.register, memory.register)
                for other in self.written
                if other is not memory and other.register is not None
            )
        if memory.contents:
            memory.contents.is_read = True
        if memory.value is None:
            if memory.contents is None:
                raise self.refuse_type(memory.dtype)
            memory.value = self.lift(memory.contents.elements.copy("K"))
        return memory.value

    def write(self, memory: Memory, value: Value) -> None:
        if memory.register is not None:
            self.written.setdefault(memory, self.read(memory))
        is_lent = memory.contents and any(x() for x in memory.contents.loans)
        if is_lent and not self.is_shadowed:
            raise self.refuse(
                "an untraced function has made a view of this array, which would not "
                "see the traced values",
                "Give that function a copy.",
            )
        memory.value, memory.contents = value, None

    def lift(self, array: View) -> Value:
        """A real array, which kernels read where it lies."""
        source = self.tape.constant(array)
        return self.graph.array_input(array.dtype, Layout.of(array), source)

    def capture(self, array: Array) -> tuple[Value, Layout]:
        """What a real array holds now. A loop may use it often, but passes it once."""
        is_steady = self.state.stays_unchanged(array)
        key = id(array) if is_steady else _sketch(array)
        last = self._captures.get(key)
        if not last or not (is_steady or _have_same_bits(array, last[0])):
            # Unless it is steady, the function may go on to change it.
            passed = array if is_steady else array.copy("K")
            last = self._captures[key] = passed, self.lift(passed)
        return last[1], Layout.of(last[0])

    def scalar(self, register: int, dtype: DType) -> Value:
        if (key := (register, dtype)) not in self._scalar_inputs:
            self._scalar_inputs[key] = self.graph.scalar_input(dtype, register)
        return self._scalar_inputs[key]

    def constant(self, number: Any, dtype: DType) -> Value:
        """A float that may come from one that changes is passed as an argument."""
        may_change = self.pinned or self.state.has_floats
        if (
            not may_change
            or not isinstance(number, float | np.floating)
            or number in self.state.literals
        ):
            return self.graph.constant(number, dtype)
        converted, frame = np.array(number, dtype), user_frame()
        key = frame.f_code, frame.f_lasti, dtype, converted.tobytes()
        if key not in self._scalar_inputs:
            self._scalar_inputs[key] = self.scalar(self.tape.constant(converted), dtype)
        return self._scalar_inputs[key]


def _sketch(array: Array) -> tuple[Any, ...]:
    """Tells most different arrays apart, in a time that their size does not change."""
    sample = array.flat[:: array.size // 64 + 1]
    return array.dtype, array.shape, array.strides, sample.tobytes()


def _have_same_bits(first: Array, second: Array) -> bool:
    bits = f"u{first.itemsize}"
    return np.array_equal(first.view(bits), second.view(bits))


# A context variable, so that no other thread sees it.
running: contextvars.ContextVar[Trace | None] = contextvars.ContextVar(
    "trace", default=None
)
