"""mgb against the fastest peer."""

import statistics
from collections.abc import Iterable
from typing import NamedTuple

from .case import Cell
from .contenders import PEER_TITLES
from .results import Phase, Results


class Comparison(NamedTuple):
    cell: Cell
    seconds: float
    peer: str
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def compare(results: Results, phase: Phase, cells: list[Cell]) -> list[Comparison]:
    """For those cells that have times for both mgb and a peer."""
    comparisons = []
    for cell in cells:
        times = {name: x.seconds for name, x in results.of(phase, cell).items()}
        ours = times.pop("mgb", None)
        if ours and times:
            peer = min(times, key=times.__getitem__)
            comparisons.append(Comparison(cell, ours, PEER_TITLES[peer], times[peer]))
    return comparisons


def mean_ratio(comparisons: Iterable[Comparison]) -> float:
    return statistics.geometric_mean(x.ratio for x in comparisons)


def log_size(size: int) -> int:
    return size.bit_length() - 1
