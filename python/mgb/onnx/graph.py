"""The graph that a model is imported into."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..dtypes import I64
from ..errors import Location
from ..graph import NEW_AXIS, Graph, Node, Value
from ..layout import Array, DType, Shape
from .evaluation import Evaluator


class ModelGraph(Graph):
    """Can tell the elements of a value that the model uses as a shape or an axis."""

    def __init__(self) -> None:
        self.location = Location("", 0)
        super().__init__(lambda: self.location)
        self._evaluator = Evaluator()

    def array(self, elements: Array) -> Value:
        """A constant."""
        if elements.size == 1:
            number = self.constant(elements.reshape(()), elements.dtype)
            return self.dimshuffle(number, [NEW_AXIS] * elements.ndim)
        return self.knowing(self._add_array(elements), lambda: elements)

    def _add_array(self, elements: Array) -> Value:
        raise NotImplementedError

    def knowing(self, value: Value, read: Callable[[], Array]) -> Value:
        """`value`, whose elements `read` gives if they are ever needed."""
        self._evaluator.define(value, read)
        return value

    def constant(self, number: Any, dtype: DType) -> Value:
        value = super().constant(number, dtype)
        return self.knowing(value, lambda: np.array(number, dtype))

    def full(self, shape: Shape, number: Any, dtype: DType) -> Value:
        return self.broadcast(self.constant(number, dtype), shape)

    def numbers(self, given: Any) -> list[Any]:
        """The elements of an input, or of the attribute that older opsets have."""
        if isinstance(given, Value):
            given = self._evaluator.evaluate(given)
        return list(np.ravel(given).tolist())

    def number(self, given: Any) -> Any:
        numbers = self.numbers(given)
        if len(numbers) != 1:
            raise ValueError(f"needs one number, but has {len(numbers)}")
        return numbers[0]

    def axes(self, given: Any, rank: int) -> tuple[int, ...]:
        return tuple(normalize_axis_tuple(self.numbers(given), rank))

    def axis(self, given: Any, rank: int) -> int:
        return self.axes(self.number(given), rank)[0]

    def cut(self, x: Value, axis: int, start: int, size: int, step: int = 1) -> Value:
        """A slice along one axis."""
        if (start, size, step) == (0, x.shape[axis], 1):
            return x
        rank = len(x.shape)
        offsets, sizes, steps = [0] * rank, list(x.shape), [1] * rank
        offsets[axis], sizes[axis] = 0 if size == 0 else start, size
        steps[axis] = 1 if size in (0, 1) else step
        node = Node("Subtensor", (x.position,), attributes=tuple(steps))
        return self._add(node, (*offsets, *sizes))

    def squeeze(self, x: Value, axes: Iterable[int]) -> Value:
        return self.dimshuffle(x, sorted(set(range(len(x.shape))) - set(axes)))

    def unsqueeze(self, x: Value, axes: Sequence[int]) -> Value:
        old = iter(range(len(x.shape)))
        new = range(len(x.shape) + len(axes))
        return self.dimshuffle(x, [NEW_AXIS if a in axes else next(old) for a in new])

    def positions(self, shape: Shape, axis: int) -> Value:
        """Counts along an axis of `shape`, and broadcasts along the others."""
        sizes = tuple(n if a == axis else 1 for a, n in enumerate(shape))
        return self.iota(sizes, axis, I64)

    def widen(self, x: Value) -> Value:
        """In the type that a formula of several steps is computed in."""
        return self.cast(x, np.promote_types(x.dtype, np.float32))

    def count(self, x: Value, axes: Iterable[int]) -> int:
        return math.prod(x.shape[axis] for axis in axes)

    def _add(self, node: Node, numbers: Shape = ()) -> Value:
        value = self._build(node, numbers)
        self._evaluator.record(value, node, numbers)
        return value

    def _build(self, node: Node, numbers: Shape) -> Value:
        return super()._add(node, numbers)
