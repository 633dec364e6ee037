"""Errors that point into the user's code."""

import functools
import linecache
import sys
from types import FrameType
from typing import NamedTuple


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()


def user_frame() -> FrameType:
    """The innermost running frame that is not a library's."""
    frame = sys._getframe(1)
    while frame.f_back and is_library(frame.f_globals.get("__name__", "")):
        frame = frame.f_back
    return frame


def user_location() -> Location:
    frame = user_frame()
    return Location(frame.f_code.co_filename, frame.f_lineno)


@functools.cache
def is_library(module: str) -> bool:
    return module.partition(".")[0] in ("mgb", "numpy", "scipy")


class TraceError(TypeError):
    """The function does something that cannot be compiled."""

    @classmethod
    def at(cls, location: Location, problem: str, way_out: str) -> "TraceError":
        quoted = f"\n    {location.source}" if location.source else ""
        return cls(f"{location}: {problem}{quoted}\n{way_out}")


class LongTraceWarning(UserWarning):
    """A Python loop unrolls into so many operators that compiling them is slow."""
