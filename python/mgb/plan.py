"""Describes a call to the C++ that repeats it: see native/Plan.h.

A call works on registers. The leaves of its arguments come first, then the steps of its
tape, then its results. Negative registers are the tape's constants.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from . import _core
from .devices import Device

# Below this many elements, a call is over before another thread could use the GIL.
_LONG_WORK = 1 << 15
# What a plan weighs besides its arrays, overstated so that it bounds their number.
_PLAN_BYTES = 1 << 16


def leaves_of(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    _core.map_leaves(leaves.append, tree)
    return leaves


class Step(NamedTuple):
    function: Callable[..., Any] | None  # None gives the one operand as it is.
    operands: tuple[int, ...]
    expected: Any
    checks_type: bool  # Or else the value.


class Tape:
    """Python's own arithmetic on a call's scalars, and the outcomes that it assumes."""

    has_varying_sizes = False  # Whether `rely_on` matters.

    def __init__(self, leaf_count: int) -> None:
        self.constants: list[Any] = []
        self.steps: list[Step] = []
        self.shows_sizes = False  # Whether an array's extents are scalars too.
        self._leaf_count = leaf_count

    @property
    def next_register(self) -> int:
        return self._leaf_count + len(self.steps)

    def constant(self, value: Any) -> int:
        self.constants.append(value)
        return -len(self.constants)

    def value_of(self, register: int) -> Any:
        """That of a constant, or of a step in the traced call."""
        if register < 0:
            return self.constants[-1 - register]
        return self.steps[register - self._leaf_count].expected

    def compute(
        self, function: Callable[..., Any], operands: tuple[int, ...], example: Any
    ) -> int:
        self.steps.append(Step(function, operands, example, checks_type=True))
        return self.next_register - 1

    def require(
        self,
        function: Callable[..., Any] | None,
        operands: tuple[int, ...],
        outcome: Any,
    ) -> None:
        self.steps.append(Step(function, operands, outcome, checks_type=False))

    def pin(self, register: int, number: Any) -> None:
        """Makes the plan serve only calls that have `number` in the register."""
        if isinstance(number, np.generic):
            self.require(np.generic.tobytes, (register,), number.tobytes())
        else:
            self.require(None, (register,), number)

    def rely_on(self, *numbers: Any) -> None:
        """The graph is right only for these sizes. A plan serves no others anyway."""


class Form(NamedTuple):
    """How a result reaches the caller."""

    is_fortran: bool = False  # The program then gives it with its axes reversed.
    is_scalar: bool = False
    # Gives each call's array in place of the device's allocator, with the same bytes.
    allocator: Callable[[], Any] | None = None


@dataclass
class Recipe:
    executable: _core.Executable
    arguments: list[_core.Tensor]
    tape: Tape
    forms: list[Form]
    returned: Any  # A tree of registers.
    written: list[int]
    work: int
    device: Device | None  # None if the arrays are in host memory.
    guards: list[_core.Guards] = field(default_factory=list)
    # Pairs of arrays that the plan assumes to share no memory.
    hazards: list[tuple[int, int]] = field(default_factory=list)
    held_bytes: int = 0
    # An external function may take long, or need the GIL on a kernel's threads.
    has_externals: bool = False

    @property
    def releases_gil(self) -> bool:
        return self.work >= _LONG_WORK or self.has_externals

    @property
    def weight(self) -> int:
        arrays = [x for x in self.tape.constants if type(x) is np.ndarray]
        return _PLAN_BYTES + self.held_bytes + sum(x.nbytes for x in arrays)
