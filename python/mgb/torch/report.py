"""What the backend took from PyTorch's graphs, and what it left."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .region import Region


class Left(NamedTuple):
    operator: str
    reason: str


@dataclass(frozen=True, repr=False)
class GraphReport:
    role: str  # "inference", "forward" or "backward".
    taken: Counter[str]  # By operator. Views and constants are not counted.
    left: Counter[Left]
    regions: tuple[Region, ...]

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        plural = "" if len(self.regions) == 1 else "s"
        yield (
            f"{self.role} graph: took {self.taken.total()} operators in "
            f"{len(self.regions)} region{plural}, left {self.left.total()}"
        )
        if self.taken:
            taken = (f"{name} ({count})" for name, count in self.taken.most_common())
            yield f"  took {', '.join(taken)}"
        for (name, reason), count in self.left.most_common():
            yield f"  left {name} ({count}): {reason}"


@dataclass(eq=False, repr=False)
class Report:
    """Pass one as `options={"report": report}`. Each compiled graph is added."""

    graphs: list[GraphReport] = field(default_factory=list)

    @property
    def taken(self) -> Counter[str]:
        return sum((graph.taken for graph in self.graphs), Counter())

    @property
    def left(self) -> Counter[Left]:
        return sum((graph.left for graph in self.graphs), Counter())

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.graphs)) or "no graph has been compiled"
