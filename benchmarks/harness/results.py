"""What was measured, and its form as JSON."""

import json
import os
import platform
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from typing import Self

from .case import Cell

LIBRARIES = ("numpy", "numexpr", "numba", "jax", "torch")
TINY_CALLS = Cell("", "", 8)


class Phase(StrEnum):
    CALLS = "calls"  # As users make them.
    WARM = "warm"  # The same, with warm allocators.
    BANDWIDTH = "bandwidth"  # mgb with out=, and plain copies.
    FIRST = "first"
    TINY = "tiny"


@dataclass(frozen=True)
class Measurement:
    phase: Phase
    cell: Cell
    contender: str
    run: str  # Equal for those that were taken side by side.
    seconds: float
    bytes_moved: int = 0


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cpu = model[1] if model else platform.machine()
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return f"{len(os.sched_getaffinity(0))} cores of {cpu}; {libraries}"


@dataclass
class Results:
    machine: str
    measurements: list[Measurement] = field(default_factory=list)

    def discard(self, phase: Phase, cell: Cell, contender: str) -> None:
        self.measurements = [
            x
            for x in self.measurements
            if (x.phase, x.cell, x.contender) != (phase, cell, contender)
        ]

    def add(self, new: Measurement) -> None:
        self.discard(new.phase, new.cell, new.contender)
        self.measurements.append(new)

    def of(self, phase: Phase, cell: Cell) -> dict[str, Measurement]:
        """By contender."""
        found = (x for x in self.measurements if (x.phase, x.cell) == (phase, cell))
        return {x.contender: x for x in found}

    def is_side_by_side(self, cells: Iterable[Cell], phases: Iterable[Phase]) -> bool:
        groups = (self.of(phase, cell) for cell in cells for phase in phases)
        return all(len({x.run for x in group.values()}) <= 1 for group in groups)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = json.loads(path.read_text())
        measurements = [
            Measurement(**x | {"phase": Phase(x["phase"]), "cell": Cell(*x["cell"])})
            for x in saved["measurements"]
        ]
        return cls(saved["machine"], measurements)
