"""One call of a graph as plain data, which can be edited or sent to a process."""

import enum
from dataclasses import dataclass, replace

import numpy as np

from . import extents
from .fences import fenced
from .graph import Graph
from .layouts import Layout
from .running import check

_WIDEST_ELEMENT_BYTES = 8


class Fence(enum.Enum):
    """The side on which each buffer touches a page that faults."""

    BEFORE = enum.auto()
    AFTER = enum.auto()


@dataclass
class Call:
    arguments: list[np.ndarray]
    out: list[np.ndarray] | None  # Memory for the results, if that matters.


@dataclass(frozen=True)
class Buffer:
    layout: Layout
    contents: np.ndarray | None = None  # None if it is only written.
    is_shared: bool = False  # All such buffers lie in one piece of memory.


@dataclass(frozen=True)
class Trial:
    graph: Graph
    sizes: dict[extents.Symbol, int]
    buffers: tuple[Buffer, ...]  # For each argument, and then each result.
    is_specialised: bool = False
    fence: Fence | None = None

    @property
    def parameters(self):
        return self.graph.arguments + self.graph.results

    def call(self):
        """Fresh arrays, with the same contents each time."""
        placed = [
            (buffer, (x.dtype, extents.resolve_all(x.shape, self.sizes)))
            for buffer, x in zip(self.buffers, self.parameters, strict=True)
        ]
        spans = [x.layout.span(*type) for x, type in placed if x.is_shared]
        # Its start must suit both types, even if it ends at a fence.
        span = max(spans, default=0)
        shared = self._allocate(span + -span % _WIDEST_ELEMENT_BYTES)

        arrays = []
        for buffer, type in placed:
            layout = buffer.layout
            memory = shared if buffer.is_shared else self._allocate(layout.span(*type))
            arrays.append(layout.view(memory, *type))
            if buffer.contents is not None:
                arrays[-1][...] = buffer.contents
        count = len(self.graph.arguments)
        return Call(arrays[:count], arrays[count:] if spans or self.fence else None)

    def run(self, compiler):
        """Checks the executable that `compiler(graph, examples)` gives."""
        call = self.call()
        examples = call.arguments if self.is_specialised else None
        check(self.graph, compiler(self.graph, examples), *call.arguments, out=call.out)

    def dense(self):
        """With each array apart from the others, and in row-major order."""
        buffers = (
            Buffer(Layout.row_major(x.rank), buffer.contents)
            for buffer, x in zip(self.buffers, self.parameters, strict=True)
        )
        return replace(self, buffers=tuple(buffers))

    def _allocate(self, size):
        memory = np.zeros(size, np.uint8)
        return fenced(memory, self.fence is Fence.AFTER) if self.fence else memory
