"""How a function is cut into kernels, and what each call costs."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from . import _core, library
from .emitter import Emitter
from .errors import Location
from .graph import Program
from .options import Options


@dataclass(frozen=True)
class Kernel:
    operators: tuple[str, ...]
    locations: tuple[Location, ...]
    bytes_read: int | None  # None where extents are unknown.
    bytes_written: int | None


@dataclass(frozen=True)
class Cut:
    """A place where fusion stopped."""

    reason: str
    locations: tuple[Location, ...]


@dataclass(frozen=True)
class Call:
    """A function that runs in the arrays' own library, between kernels."""

    function: str
    location: Location


def _locations(record: Any) -> tuple[Location, ...]:
    return tuple(sorted({Location(x["file"], x["line"]) for x in record["locations"]}))


def _count(number: int | None) -> str:
    return "an unknown number of" if number is None else f"{number:,}"


def _times(count: int) -> str:
    return f" ({count:,} times)" if count > 1 else ""


def _quote(locations: tuple[Location, ...]) -> Iterator[str]:
    return (f"    {location}  {location.source}".rstrip() for location in locations)


@dataclass(frozen=True, repr=False)
class Explanation:
    backend: str
    target: str
    kernels: tuple[Kernel, ...]
    cuts: tuple[Cut, ...]
    calls: tuple[Call, ...] = ()
    retraces: tuple[str, ...] = ()  # Why each call is traced again, if it is.
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(source: _core.Source) -> "Explanation":
        report = json.loads(source.explain())
        kernels = tuple(
            Kernel(
                tuple(x["operators"]),
                _locations(x),
                x["bytes_read"],
                x["bytes_written"],
            )
            for x in report["kernels"]
        )
        cuts = tuple(Cut(x["reason"], _locations(x)) for x in report["cuts"])
        return Explanation(report["backend"], report["target"], kernels, cuts)

    @staticmethod
    def of_program(program: Program, options: Options) -> "Explanation":
        text = options.module(Emitter(program, {}).text(with_locations=True))
        calls = tuple(Call(*x) for x in library.calls_in(program))
        return replace(Explanation.of(options.source(text)), calls=calls)

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        plural = "" if len(self.kernels) == 1 else "s"
        yield f"{len(self.kernels)} kernel{plural} ({self.backend}, {self.target})"
        # A loop repeats its kernels, calls and cuts.
        for number, (kernel, runs) in enumerate(Counter(self.kernels).items(), 1):
            read, written = _count(kernel.bytes_read), _count(kernel.bytes_written)
            yield f"kernel {number}{_times(runs)}: reads {read} bytes, writes {written}"
            counts = Counter(kernel.operators).items()
            yield "  " + ", ".join(
                f"{name} ({n})" if n > 1 else name for name, n in counts
            )
            yield from _quote(kernel.locations)
        for call, runs in Counter(self.calls).items():
            yield f"library call{_times(runs)}: {call.function}"
            yield from _quote((call.location,))
        for cut, runs in Counter(self.cuts).items():
            yield f"cut{_times(runs)}: {cut.reason}"
            yield from _quote(cut.locations)
        yield from (f"traced again on each call: {reason}" for reason in self.retraces)
        yield from (f"note: {note}" for note in self.notes)
