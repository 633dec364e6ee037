"""The steps from an array's memory to a view of it.

Each reads the view from the array, and gives the array with the view replaced.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..graph import NEW_AXIS, Graph, Value
from ..layout import Array, Shape


class View:
    # Whether `apply` can make the same view of real elements.
    is_fixed = True

    def read(self, graph: Graph, array: Value) -> Value:
        raise NotImplementedError

    def write(self, graph: Graph, array: Value, part: Value) -> Value:
        raise ValueError("assignment destination is read-only")

    def apply(self, array: Array) -> Array:
        raise NotImplementedError


def _as_slice(indices: range) -> slice:
    if not indices:
        return slice(0)
    stop = indices[-1] + indices.step
    return slice(indices.start, stop if stop >= 0 else None, indices.step)


def _within(outer: range, inner: range) -> range:
    step = outer.step * inner.step
    start = outer[inner.start] if inner else 0
    return range(start, start + len(inner) * step, step)


@dataclass(frozen=True)
class Window(View):
    """A slice, and then its axes in the order of `pattern`."""

    source: Shape
    ranges: tuple[range, ...] | None  # None takes everything.
    pattern: tuple[int, ...]

    def read(self, graph: Graph, array: Value) -> Value:
        if self.ranges is not None:
            array = graph.subtensor(array, self.ranges)
        return graph.dimshuffle(array, self.pattern)

    def write(self, graph: Graph, array: Value, part: Value) -> Value:
        if 0 in part.shape:
            return array
        position = {axis: i for i, axis in enumerate(self.pattern)}
        inverse = [position.get(axis, NEW_AXIS) for axis in range(len(self.source))]
        part = graph.dimshuffle(part, inverse)
        if self.ranges is None:
            return part
        if part.shape == self.source:
            # A slice that takes everything, perhaps backwards, undoes itself.
            return graph.subtensor(part, self.ranges)
        return graph.set_subtensor(array, self.ranges, part)

    def apply(self, array: Array) -> Array:
        index: Any = (*map(_as_slice, self.ranges or ()), ...)
        array = array[index]
        kept = [axis for axis in self.pattern if axis != NEW_AXIS]
        added = [i for i, axis in enumerate(self.pattern) if axis == NEW_AXIS]
        moved = np.moveaxis(array, kept, range(len(kept)))
        return np.expand_dims(moved.squeeze(tuple(range(len(kept), array.ndim))), added)

    def then(self, inner: "Window") -> "Window | None":
        """Both as one, so that `x[i][j] = y` replaces an element and not a row."""
        ranges = self.ranges
        if inner.ranges is not None:
            merged = list(ranges or map(range, self.source))
            for axis, indices in zip(self.pattern, inner.ranges, strict=True):
                if axis != NEW_AXIS:
                    merged[axis] = _within(merged[axis], indices)
                elif not indices:
                    return None
            ranges = tuple(merged)
        axes = (*self.pattern, NEW_AXIS)
        return Window(self.source, ranges, tuple(axes[a] for a in inner.pattern))


@dataclass(frozen=True)
class Reshaped(View):
    shape: Shape

    def read(self, graph: Graph, array: Value) -> Value:
        return graph.reshape(array, self.shape)

    def write(self, graph: Graph, array: Value, part: Value) -> Value:
        return graph.reshape(part, array.shape)

    def apply(self, array: Array) -> Array:
        return array.reshape(self.shape)


@dataclass(frozen=True)
class Repeated(View):
    shape: Shape

    def read(self, graph: Graph, array: Value) -> Value:
        return graph.broadcast(array, self.shape)

    def apply(self, array: Array) -> Array:
        return np.broadcast_to(array, self.shape)


@dataclass(frozen=True)
class Picked(View):
    """One position on an axis, which is known only at run time. The axis stays."""

    axis: int
    position: Value
    is_fixed = False

    def read(self, graph: Graph, array: Value) -> Value:
        return graph.gather(array, [self.position], [self.axis])

    def write(self, graph: Graph, array: Value, part: Value) -> Value:
        shape = tuple(n if a == self.axis else 1 for a, n in enumerate(array.shape))
        positions = graph.iota(shape, self.axis, np.dtype(np.intp))
        # Looking the position up wraps a negative one, and checks its range.
        is_picked = graph.elemwise("eq", positions, self.read(graph, positions))
        return graph.elemwise("select", is_picked, part, array)


@dataclass(frozen=True)
class Derived(View):
    """What a library would give as a view, such as a diagonal."""

    compute: Callable[[Value], Value]
    is_fixed = False

    def read(self, graph: Graph, array: Value) -> Value:
        return self.compute(array)


def extended(views: Sequence[View], view: View) -> tuple[View, ...]:
    match views, view:
        case [*earlier, Window() as last], Window() if merged := last.then(view):
            return (*earlier, merged)
    return (*views, view)
