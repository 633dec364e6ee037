"""Errors that point into the user's code."""

import linecache
import sys
from typing import NamedTuple

_LIBRARIES = ("mgb", "numpy", "scipy")


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()


def user_location() -> Location:
    """The innermost running line that is not a library's."""
    frame = sys._getframe(1)
    while (
        frame.f_back
        and frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES
    ):
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno)


class TraceError(TypeError):
    """The function does something that cannot be compiled."""

    @classmethod
    def at(cls, location: Location, problem: str, way_out: str) -> "TraceError":
        quoted = f"\n    {location.source}" if location.source else ""
        return cls(f"{location}: {problem}{quoted}\n{way_out}")
