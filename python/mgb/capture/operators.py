"""Shows that Python never saw a captured array's elements.

`x * W` hands W to the kernel, which reads it afresh at each call. But `2 * W` is
NumPy's work, which the trace does not see. The two differ only in the other operand.
"""

import contextlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType
from typing import Any

from ..errors import user_frame
from .bytecode import Site


class OperatorWatch:
    """Compares how often each operator runs with how often it reaches the tracer."""

    def __init__(self, sites: Iterable[Site]) -> None:
        self._code = {site.code for site in sites}
        self._runs: Counter[tuple[CodeType, int]] = Counter()
        self._traced: Counter[tuple[CodeType, int]] = Counter()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        # A debugger's trace function stays, and then nothing is shown.
        is_watching = bool(self._code) and sys.gettrace() is None
        try:
            if is_watching:
                sys.settrace(self._enter)
            yield
        finally:
            if is_watching and sys.gettrace() == self._enter:
                sys.settrace(None)
            else:
                self._runs.clear()

    def note_traced(self) -> None:
        """The user's code has applied a ufunc to a traced array."""
        if self._code:
            frame = user_frame()
            self._traced[frame.f_code, frame.f_lasti] += 1

    def was_always_traced(self, site: Site) -> bool:
        return bool(self._runs) and self._runs[site] == self._traced[site]

    def _enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code not in self._code:
            return None
        frame.f_trace_opcodes = True
        return self._count

    def _count(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "opcode":
            self._runs[frame.f_code, frame.f_lasti] += 1
        return self._count
