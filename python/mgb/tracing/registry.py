"""The one table of NumPy's functions that can be traced."""

from collections.abc import Callable
from typing import Any, TypeVar

Implementation = TypeVar("Implementation", bound=Callable[..., Any])

# Each implementation takes the trace, and then the arguments of the function itself.
# SciPy need not be installed, so its functions go by name.
IMPLEMENTATIONS: dict[Any, Callable[..., Any]] = {}
# Those that run in the array's library, between kernels.
UNFUSED: set[Any] = set()
# What some of those are traced as where a gradient may pass through them.
DIFFERENTIABLE: dict[Any, Callable[..., Any]] = {}


def implements(*functions: Any) -> Callable[[Implementation], Implementation]:
    def register(implementation: Implementation) -> Implementation:
        IMPLEMENTATIONS.update(dict.fromkeys(functions, implementation))
        return implementation

    return register
