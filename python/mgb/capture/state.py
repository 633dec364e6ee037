"""The captured state of one function, as it was before a trace."""

import copy
import operator
from typing import Any

import numpy as np

from .. import _core
from ..errors import TraceError, user_location
from ..layout import Array
from ..plan import leaves_of
from .walker import Findings, Walker


class State:
    def __init__(self, roots: list[Any], trusting: bool) -> None:
        """If `trusting`, nothing that the function can reach is looked at."""
        self._roots = roots
        found = Findings() if trusting else Walker(roots).findings
        self.guards = None if trusting else found.guards
        self.arrays: list[Array] = found.arrays
        self.guarded_bytes = found.guarded_bytes
        # Why guards cannot show that a trace still holds.
        self.doubts = found.doubts
        self.notes = found.notes
        # Whether the state has floats, and the floats of the code that it does not have.
        self.has_floats = bool(found.floats)
        self.literals = found.literals - found.floats
        # Whether a stand-in for a number could be told from one, or outlive the trace.
        self.needs_real_numbers = found.needs_real_numbers or bool(found.doubts)

    @staticmethod
    def roots(function: Any, arguments: Any) -> list[Any]:
        """The function, and the parts of its arguments that get no stand-ins."""
        objects = [
            x
            for x in leaves_of(arguments)
            if type(x) is not np.ndarray and not _core.is_number(x)
        ]
        return [function, *objects, *_core.labels(arguments)]

    def is_current(self, roots: list[Any]) -> bool:
        is_same = len(roots) == len(self._roots) and all(
            map(operator.is_, roots, self._roots)
        )
        return is_same and self._holds()

    def after_trace(self) -> "State":
        """With one more doubt if the trace has changed the state."""
        if self._holds():
            return self
        if leaks := Walker(self._roots).findings.stand_ins:
            raise TraceError.at(
                user_location(),
                f"the function stores a traced array in {leaks[0]}",
                "Return the array, and store it outside the compiled function.",
            )
        changed = copy.copy(self)
        changed.doubts = [*self.doubts, "the function changes state that it can read"]
        return changed

    def _holds(self) -> bool:
        return self.guards is None or self.guards.hold()
