"""What one run of a function records."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..capture import StandIn, State
from ..errors import TraceError, user_location
from ..graph import Graph, Value
from ..layout import DType
from ..plan import Tape


class Traced(StandIn):
    """Stands for an array or a number while `_trace` is open."""

    __slots__ = ("_trace",)
    _trace: "Trace"


@dataclass(eq=False)
class Memory:
    """An array's elements, which its views share."""

    value: Value
    register: int | None = None  # If the memory is the caller's.


class Trace:
    def __init__(self, tape: Tape, state: State) -> None:
        self.graph = Graph()
        self.tape = tape
        self.state = state
        self.operators = state.watch_operators()
        self.is_open = True
        self.has_pinned_number = False
        self.first_refusal: TraceError | None = None
        # The caller's arrays that have been written, with their first values.
        self.written: dict[Memory, Value] = {}
        self.hazards: set[tuple[int, int]] = set()

    def refuse(self, problem: str, way_out: str) -> TraceError:
        """An error to raise. It ends the trace even if the function catches it."""
        error = TraceError.at(user_location(), problem, way_out)
        self.first_refusal = self.first_refusal or error
        return error

    def read(self, memory: Memory) -> Value:
        if memory.register is not None:
            self.hazards.update(
                (other.register, memory.register)
                for other in self.written
                if other is not memory and other.register is not None
            )
        return memory.value

    def write(self, memory: Memory, value: Value) -> None:
        if memory.register is not None:
            self.written.setdefault(memory, self.read(memory))
        memory.value = value

    def constant(self, number: Any, dtype: DType) -> Value:
        """A float that may come from one that changes is passed as an argument."""
        may_change = self.has_pinned_number or self.state.has_floats
        if (
            may_change
            and isinstance(number, float | np.floating)
            and number not in self.state.literals
        ):
            converted = np.array(number, dtype)
            return self.graph.scalar_input(dtype, self.tape.constant(converted))
        return self.graph.constant(number, dtype)
