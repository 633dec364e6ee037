"""Traces a function at chosen sizes, with all but its arguments made constant."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core, library
from ..capture import State
from ..foreign import Adapter
from ..graph import Program
from ..layout import Array, Layout, Shape, is_view
from ..plan import leaves_of
from ..tracing import redirected, trace_call
from ..tracing.scalar import example
from .uses import SizeTape

# For each axis of an argument, the name of its size, or None if it is fixed.
Axes = Sequence[str | None]
# A value for each of those names.
Sizes = tuple[int, ...]


@dataclass
class Sample:
    program: Program
    # The value of each of the program's arguments that is not the function's.
    constants: dict[int, Array]
    uses: SizeTape


class Sampler:
    def __init__(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        axes: Mapping[int, Axes],
    ) -> None:
        self.function = function
        self._args = args
        self.examples = self.arguments_of(args)
        # For each argument, the index of each dynamic axis's name.
        self.symbols: list[dict[int, int]] = [{} for _ in self.examples]
        self._sizes: dict[str, int] = {}
        for position, names in axes.items():
            self._name_axes(position, names)

    @staticmethod
    def is_argument(leaf: Any) -> bool:
        return isinstance(leaf, np.generic) or is_view(Adapter().view(leaf))

    @classmethod
    def arguments_of(cls, tree: Any) -> list[Any]:
        return [Adapter().view(x) for x in leaves_of(tree) if cls.is_argument(x)]

    @property
    def names(self) -> list[str]:
        return list(self._sizes)

    @property
    def example_sizes(self) -> Sizes:
        return tuple(self._sizes.values())

    def shapes(self, sizes: Sizes) -> list[Shape]:
        return [
            tuple(sizes[of[a]] if a in of else n for a, n in enumerate(x.shape))
            for x, of in zip(self.examples, self.symbols, strict=True)
        ]

    def trace(self, sizes: Sizes) -> Sample:
        # Nothing touches these, so they take no memory.
        arrays = tuple(
            np.zeros(shape, x.dtype)
            for x, shape in zip(self.examples, self.shapes(sizes), strict=True)
        )
        state = State(State.roots(self.function, (self._args, {})), trusting=False)
        uses = SizeTape(len(arrays))
        outcome = trace_call(self._bind(), arrays, {}, state, lambda _: uses)
        library.refuse_calls(outcome.program, "an exported function has none")
        constants = {
            position: _as_stored(outcome.tape.value_of(tensor.source))
            for position, tensor in enumerate(outcome.program.arguments)
            if tensor.source is not None and tensor.source < 0
        }
        return Sample(outcome.program, constants, uses)

    def _bind(self) -> Callable[..., Any]:
        """The function from its exported arguments to a list of new arrays."""

        def flat(*arrays: Any) -> list[Any]:
            given = iter(arrays)
            args = _core.map_leaves(
                lambda x: next(given) if self.is_argument(x) else x, self._args
            )
            results = leaves_of(redirected(self.function)(*args))
            return [np.copy(example(x), order="C") for x in results if x is not None]

        flat.__wrapped__ = self.function  # type: ignore[attr-defined]
        return flat

    def _name_axes(self, position: int, names: Axes) -> None:
        if not 0 <= position < len(self.examples):
            raise ValueError(
                f"dynamic has {position}, but there are {len(self.examples)} arguments"
            )
        shape = self.examples[position].shape
        if not (
            isinstance(names, tuple | list)
            and len(names) == len(shape)
            and all(isinstance(name, str | None) for name in names)
        ):
            raise ValueError(
                f"dynamic needs a name or None for each of argument {position}'s "
                f"{len(shape)} axes, but has {names!r}"
            )
        for axis, (name, extent) in enumerate(zip(names, shape, strict=True)):
            if name is None:
                continue
            if extent < 2:
                raise ValueError(
                    f"the example of {name!r} must be at least 2, since NumPy treats "
                    f"0 and 1 differently, but is {extent}"
                )
            if self._sizes.setdefault(name, extent) != extent:
                raise ValueError(
                    f"{name!r} is both {self._sizes[name]} and {extent} in the examples"
                )
            self.symbols[position][axis] = self.names.index(name)


def _as_stored(constant: Any) -> Array:
    """With its axes as `Graph.array_input` orders them."""
    array = np.asarray(constant)
    return array.transpose(Layout.of(array).dense_order or range(array.ndim))
