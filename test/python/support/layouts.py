"""Ways to lay an array out in memory."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Layout:
    order: tuple[int, ...]  # The axes, from the outermost in memory.
    steps: tuple[int, ...]  # For each axis, how many slots apart its elements are.
    offset: int = 0  # In elements, from the start of the memory.

    @staticmethod
    def row_major(rank, offset=0):
        return Layout(tuple(range(rank)), (1,) * rank, offset)

    @staticmethod
    def random(rng, rank):
        order = rng.permutation(rank) if rng.random() < 0.5 else np.arange(rank)
        steps = rng.choice([1, 1, 1, 1, -1, 2, -3], rank)
        return Layout(
            tuple(order.tolist()), tuple(steps.tolist()), int(rng.integers(4))
        )

    def span(self, dtype, shape):
        """The bytes of memory that `view` needs."""
        return (self.offset + math.prod(self._slots(shape))) * dtype.itemsize

    def view(self, memory, dtype, shape):
        slots = np.ndarray(
            self._slots(shape), dtype, memory, self.offset * dtype.itemsize
        )
        steps = (slice(None, None, step) for step in self.steps)
        return slots.transpose(np.argsort(self.order))[(*steps, ...)]

    def _slots(self, shape):
        return [shape[axis] * abs(self.steps[axis]) for axis in self.order]
