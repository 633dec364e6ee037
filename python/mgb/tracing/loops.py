"""Tells the user of a Python loop that unrolls into a very long trace."""

import dis
import warnings
from types import FrameType

from ..errors import Location, LongTraceWarning, TraceError, user_frame, user_location
from .trace import Trace

# Here the first call starts to take seconds.
_LONG_TRACE = 20_000
# The compiler takes no longer function.
_MAX_TRACE = 1_000_000

_ADVICE = "Compile the loop's body with mgb.jit, and keep the loop in Python."


def check_length(trace: Trace) -> None:
    length = len(trace.graph)
    if length < (_MAX_TRACE if trace.has_warned else _LONG_TRACE):
        return
    loop = _find_outermost_loop()
    place, subject = (loop, "this loop") if loop else (user_location(), "the function")
    if length >= _MAX_TRACE:
        problem = f"{subject} unrolls into more than {_MAX_TRACE:,} operators"
        trace.first_refusal = TraceError.at(place, problem, _ADVICE)
        raise trace.first_refusal
    trace.has_warned = True
    message = (
        f"{place}: {subject} unrolls into more than {_LONG_TRACE:,} operators, which "
        f"makes the first call slow. {_ADVICE}"
    )
    warnings.warn_explicit(message, LongTraceWarning, *place)


def _find_outermost_loop() -> Location | None:
    found = None
    frame: FrameType | None = user_frame()
    while frame and frame.f_globals.get("__name__") != f"{__package__}.call":
        if not frame.f_globals.get("__name__", "").startswith("mgb."):
            found = _loop_of(frame) or found
        frame = frame.f_back
    return found


def _loop_of(frame: FrameType) -> Location | None:
    """The first line of the outermost loop that the frame is in."""
    instructions = list(dis.get_instructions(frame.f_code))
    lines = {x.offset: x.positions and x.positions.lineno for x in instructions}
    ends = [
        line
        for x in instructions
        if "JUMP_BACKWARD" in x.opname and x.argval <= frame.f_lasti <= x.offset
        for line in (lines[x.offset], lines[x.argval])
        if line
    ]
    return Location(frame.f_code.co_filename, min(ends)) if ends else None
