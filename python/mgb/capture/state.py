"""The captured state of one function, from before a trace to the guards of its plan."""

import contextlib
import gc
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .. import _core
from ..errors import TraceError, user_location
from ..foreign import is_plain
from ..layout import Array, is_view
from ..plan import leaves_of
from .bytecode import Site
from .findings import CapturedArray, Findings, is_traced_array
from .operators import OperatorWatch
from .walker import walk

# The most that one function keeps copies of, to compare at each call.
_MAX_COMPARED_BYTES = 16 << 20
_MAX_WEIGHED_OBJECTS = 10_000


@dataclass
class Verdict:
    """What makes a trace hold for another call."""

    guards: list[_core.Guards]
    doubts: list[str]  # If there are any, nothing does.
    notes: list[str]
    held_bytes: int  # What the guards keep alive.


def _span(captured: CapturedArray) -> int:
    low, high = byte_bounds(captured.array)
    return high - low


def _snapshot(array: Array) -> _core.Guards:
    guards = _core.Guards()
    guards.watch_array(array, with_elements=True)
    return guards


def _held_bytes(objects: list[Any]) -> int:
    """Roughly the size of the arrays that `objects` keep alive."""
    seen = {id(x): x for x in objects}
    queue = list(seen.values())
    for value in queue:
        if len(seen) < _MAX_WEIGHED_OBJECTS and not isinstance(
            value, type | ModuleType | FunctionType
        ):
            fresh = {id(x): x for x in gc.get_referents(value) if id(x) not in seen}
            seen |= fresh
            queue += fresh.values()
    return sum(getattr(x, "nbytes", 0) for x in queue if hasattr(type(x), "__dlpack__"))


def _within_budget(arrays: Iterable[CapturedArray], spent: int) -> list[CapturedArray]:
    ordered = sorted(arrays, key=_span)
    return [x for x in ordered if (spent := spent + _span(x)) <= _MAX_COMPARED_BYTES]


class State:
    def __init__(self, roots: list[Any], trusting: bool) -> None:
        """If `trusting`, nothing that the function can reach is looked at."""
        self._roots = roots
        self._found = found = Findings() if trusting else walk(roots)
        self.arrays = [x.array for x in found.arrays.values()] + found.foreign_views
        self._argument_bytes = _held_bytes(roots[1:])
        self.has_floats = bool(found.floats)
        self.literals = found.literals - found.floats
        self.needs_real_numbers = found.needs_real_numbers or bool(found.doubts)

        self._operands = self._find_operands()
        # The function may change the others, so their copies come before it runs.
        others = [x for x in found.arrays.values() if x not in self._operands]
        self._snapshots = {
            x: _snapshot(x.array) for x in _within_budget(others, spent=0)
        }

    @staticmethod
    def roots(function: Any, arguments: Any) -> list[Any]:
        """The function, and the parts of its arguments that get no stand-ins."""
        objects = [
            x for x in leaves_of(arguments) if not is_view(x) and not _core.is_number(x)
        ]
        return [function, *objects, *_core.labels(arguments)]

    def is_current(self, roots: list[Any]) -> bool:
        is_same = len(roots) == len(self._roots) and all(
            map(operator.is_, roots, self._roots)
        )
        return is_same and self._holds()

    def stays_unchanged(self, array: Array) -> bool:
        """Whether `array` is captured, and the function cannot write to it."""
        return self._found.arrays.get(id(array)) in self._operands

    def watch_aliases(self, arguments: list[Any]) -> list[_core.Guards]:
        """Guards on the arguments that the function could change by another name."""
        writable = [x for x in self.arrays if not self.stays_unchanged(x)]
        return [
            _snapshot(x)
            for x in arguments
            if type(x) is np.ndarray
            and any(np.may_share_memory(x, y) for y in writable)
        ]

    def undo_stores(self) -> None:
        """Puts back whatever the function has replaced with a traced array."""
        for read, write, value in self._found.bindings:
            with contextlib.suppress(LookupError, AttributeError, ValueError):
                now = read()
                if now is not value and any(map(is_traced_array, leaves_of(now))):
                    write(value)

    def watch_operators(self) -> OperatorWatch:
        return OperatorWatch(
            site for sites in self._operands.values() for site in sites
        )

    def judge(self, watch: OperatorWatch) -> Verdict:
        """Call this once the trace is over."""
        doubts = list(self._found.doubts)
        if not self._holds():
            self._refuse_leaks()
            doubts.append("the function changes state that it can read")

        unread = [
            x
            for x, sites in self._operands.items()
            if all(map(watch.was_always_traced, sites))
        ]
        read = [x for x in self._operands if x not in unread]
        spent = sum(map(_span, self._snapshots))
        snapshots = self._snapshots | {
            x: _snapshot(x.array) for x in _within_budget(read, spent)
        }
        doubts += [
            f"`{x.path}` is too large to compare; pass it as an argument"
            for x in self._found.arrays.values()
            if x not in snapshots and x not in unread
        ]
        notes = [
            f"the {_span(x):,} bytes of `{x.path}` are compared on each call"
            for x in snapshots
        ]
        guards = [self._found.guards, *snapshots.values()]
        return Verdict(
            guards, doubts, notes, sum(map(_span, snapshots)) + self._argument_bytes
        )

    def _find_operands(self) -> dict[CapturedArray, list[Site]]:
        """The arrays that code names only as operands, each with those operators."""
        found = self._found
        if found.is_reflective or found.doubts:
            return {}
        operands = {}
        for captured in found.arrays.values():
            uses = [
                site
                for code in found.code
                for name in captured.names
                for site in code.uses.get(name or "", ())
            ]
            sites = [site for site in uses if site]
            is_named = None not in captured.names and len(sites) == len(uses)
            if is_named and is_plain(captured.array):
                operands[captured] = sites
        writable = [x.array for x in found.arrays.values() if x not in operands]
        return {
            captured: sites
            for captured, sites in operands.items()
            if not any(np.may_share_memory(captured.array, x) for x in writable)
        }

    def _holds(self) -> bool:
        return all(x.hold() for x in (self._found.guards, *self._snapshots.values()))

    def _refuse_leaks(self) -> None:
        if leaks := walk(self._roots).stand_ins:
            raise TraceError.at(
                user_location(),
                f"the function stores a traced array in `{leaks[0]}`",
                "Return the array, and store it outside the compiled function.",
            )
