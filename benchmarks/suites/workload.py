"""What a workload is, and how its inputs are drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import FunctionType
from typing import Any

import numpy as np

Array = Any
Function = Callable[..., Any]


class Draw:
    """Random arrays, which are the same in every run."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    def normal(
        self, *shape: int, mean: float = 0, std: float = 1, dtype: type = np.float32
    ) -> Array:
        return self._rng.normal(mean, std, shape).astype(dtype, copy=False)

    def normals(self, count: int, *shape: int, dtype: type = np.float32) -> list[Array]:
        return [self.normal(*shape, dtype=dtype) for _ in range(count)]

    def uniform(
        self, low: float, high: float, *shape: int, dtype: type = np.float32
    ) -> Array:
        return self._rng.uniform(low, high, shape).astype(dtype, copy=False)

    def pixels(self, *shape: int) -> Array:
        return self._rng.integers(0, 256, shape, np.uint8)


Inputs = Callable[[Draw, int], list[Array]]


@dataclass(frozen=True)
class Workload:
    source: Function
    title: str
    draw_inputs: Inputs
    # A float may be off by this share of its own magnitude plus the mean magnitude
    # of its array; an integer, by this many units.
    tolerance: float
    # Whether it is held to the copy bandwidth: it needs one pass over its data, and
    # no more work for each element than one transcendental function.
    memory_bound: bool

    def inputs(self, size: int) -> list[Array]:
        """With about `size` elements in the largest."""
        return self.draw_inputs(Draw(), size)

    def version_for(self, library: str) -> Function:
        suite, _, _ = self.source.__module__.rpartition(".")
        module = import_module(f"{suite}.in_{library}")
        version: Function = getattr(module, self.source.__name__)
        return version

    def source_with(self, **modules: object) -> Function:
        """The source and its helpers, with other modules under the given names."""
        scope = self.source.__globals__ | modules
        for name, helper in scope.items():
            if isinstance(helper, FunctionType):
                scope[name] = FunctionType(helper.__code__, scope)
        return FunctionType(self.source.__code__, scope)


def workload(
    title: str, inputs: Inputs, *, tolerance: float = 1e-5, memory_bound: bool = True
) -> Callable[[Function], Workload]:
    return lambda source: Workload(source, title, inputs, tolerance, memory_bound)
