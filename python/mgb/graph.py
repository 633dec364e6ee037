"""The graph builder that every front end shares.

A front end states operators on concrete shapes. The dialect checks each one, and says
what type and shape it gives. `finish` then parts the graph's structure from its
numbers, so that `variants` can find one kernel for graphs that differ only in those.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _core
from .errors import Location, user_location
from .layout import Array, DType, Layout, Shape, inverse

NEW_AXIS = -1


class Node(NamedTuple):
    """An argument or op, without its numbers. See `MgbNode` in CAPI/Builder.h."""

    name: str
    operands: tuple[int, ...] = ()
    mode: str = ""
    element_type: str | None = None
    attributes: tuple[int, ...] = ()

    def on(self, operands: Iterable[int]) -> "Node":
        """The same op on other operands."""
        name, _, mode, element_type, attributes = self
        return Node(name, tuple(operands), mode, element_type, attributes)


class Value(NamedTuple):
    position: int
    dtype: DType
    shape: Shape


class Input(NamedTuple):
    value: Value  # With its axes in `order`.
    order: tuple[int, ...]
    tensor: _core.Tensor


@dataclass(frozen=True)
class Program:
    """A finished graph: its arguments, the ops that matter, and a return."""

    nodes: tuple[Node, ...]
    numbers: tuple[Shape, ...]  # For each node.
    locations: tuple[Location, ...]
    arguments: list[_core.Tensor]
    work: int  # The elements of all its values.


def bits_of(number: Any, dtype: DType) -> int:
    """`number`, converted as NumPy would, as a signed integer of the same bits."""
    return int.from_bytes(np.array(number, dtype).tobytes(), "little", signed=True)


def dense_constant(elements: Array) -> tuple[Node, Shape]:
    """Upstream's constants are signless, so unsigned elements need a cast after it."""
    signless = _core.type_name(elements.dtype).removeprefix("u")
    bits = elements.view(f"i{elements.itemsize}").ravel().tolist()
    return Node("constant", (), "", signless, elements.shape), tuple(bits)


def add_node(
    builder: _core.Builder, node: Node, numbers: Sequence[int], location: Location
) -> Value:
    name, operands, mode, element_type, attributes = node
    return Value(
        *builder.add(name, mode, element_type, operands, attributes, numbers, *location)
    )


class Graph:
    """An invalid operator raises `ValueError`, and leaves the graph as it was."""

    def __init__(self, locate: Callable[[], Location] = user_location) -> None:
        self._locate = locate
        self._builder = _core.Builder()
        self._records: list[tuple[Node, Shape, Location]] = []
        self._sizes: list[int] = []
        self._inputs: dict[int, Input] = {}  # By the position of the value read.
        self._sources: dict[int, int] = {}  # By the position of the argument.
        self._writes: list[tuple[Value, Value]] = []

    def __len__(self) -> int:
        return len(self._records)

    def definition(self, position: int) -> tuple[Node, Shape, int | None]:
        """A value's node and numbers, and for an input, its register."""
        node, numbers, _ = self._records[position]
        return node, numbers, self._sources.get(position)

    def array_input(self, dtype: DType, layout: Layout, source: int) -> Value:
        """The array that each call has in register `source`.

        One that is dense in some order of its axes enters in that order, so that
        kernels know its strides.
        """
        order = layout.dense_order
        strides: Shape = ()
        if order is None:
            order, strides = range(len(layout.shape)), _core.static_strides(*layout)
        stored = layout.pick(order)
        node = Node("tensor", element_type=_core.type_name(dtype), attributes=strides)
        argument = self._add(node, stored.shape)
        value = self.dimshuffle(argument, inverse(order))
        tensor = _core.Tensor(dtype, *stored, source)
        self._inputs[value.position] = Input(argument, tuple(order), tensor)
        self._sources[argument.position] = source
        return value

    def scalar_input(self, dtype: DType, source: int) -> Value:
        """The number that each call has in register `source`, converted to `dtype`."""
        value = self._add(Node("scalar", element_type=_core.type_name(dtype)))
        tensor = _core.Tensor(dtype, (), (), source)
        self._inputs[value.position] = Input(value, (), tensor)
        self._sources[value.position] = source
        return value

    def constant(self, number: Any, dtype: DType) -> Value:
        node = Node("sconst", element_type=_core.type_name(dtype))
        return self._add(node, (bits_of(number, dtype),))

    def elemwise(self, mode: str, *operands: Value | float) -> Value:
        """Numbers become constants of the last value's type."""
        dtype = [x for x in operands if isinstance(x, Value)][-1].dtype
        positions = tuple(
            (x if isinstance(x, Value) else self.constant(x, dtype)).position
            for x in operands
        )
        return self._add(Node("Elemwise", positions, mode))

    def cast(self, x: Value, dtype: DType) -> Value:
        if x.dtype == dtype:
            return x
        return self._add(
            Node("TypeCvt", (x.position,), element_type=_core.type_name(dtype))
        )

    def reduce(self, mode: str, x: Value, axes: Sequence[int]) -> Value:
        """The reduced axes stay, with extent 1."""
        return self._add(Node("Reduce", (x.position,), mode, attributes=tuple(axes)))

    def dimshuffle(self, x: Value, pattern: Sequence[int]) -> Value:
        if list(pattern) == list(range(len(x.shape))):
            return x
        return self._add(Node("Dimshuffle", (x.position,), attributes=tuple(pattern)))

    def broadcast(self, x: Value, shape: Shape) -> Value:
        if x.shape == shape:
            return x
        return self._add(Node("Broadcast", (x.position,)), shape)

    def reshape(self, x: Value, shape: Shape) -> Value:
        return self._add(Node("Reshape", (x.position,)), shape)

    def subtensor(self, x: Value, ranges: Sequence[range]) -> Value:
        return self._add_slice("Subtensor", (x.position,), ranges)

    def set_subtensor(self, x: Value, ranges: Sequence[range], update: Value) -> Value:
        """`x`, with `update` broadcast to that slice of it."""
        return self._add_slice("SetSubtensor", (x.position, update.position), ranges)

    def iota(self, shape: Shape, axis: int, dtype: DType) -> Value:
        node = Node("Iota", element_type=_core.type_name(dtype), attributes=(axis,))
        return self._add(node, shape)

    def gather(self, x: Value, indices: Sequence[Value], axes: Sequence[int]) -> Value:
        """NumPy's `take_along_axis`, on one or more ascending axes."""
        positions = (x.position, *(index.position for index in indices))
        return self._add(Node("Gather", positions, attributes=tuple(axes)))

    def take(self, x: Value, indices: Sequence[Value], axis: int) -> Value:
        """NumPy's `x[:, i, j]`, where `axis` is that of the first of `indices`."""
        rank = max(len(index.shape) for index in indices)
        end, after = axis + len(indices), len(x.shape) - axis - len(indices)
        # The indices get new axes of their own, and those that they index are dropped.
        spread = self.dimshuffle(
            x, [*range(axis), *[NEW_AXIS] * rank, *range(axis, len(x.shape))]
        )
        behind = [NEW_AXIS] * (len(indices) + after)
        placed = [
            self.dimshuffle(index, [*range(len(index.shape)), *behind])
            if index.shape
            else index
            for index in indices
        ]
        taken = self.gather(spread, placed, range(axis + rank, end + rank))
        return self.dimshuffle(
            taken, [*range(axis + rank), *range(end + rank, len(taken.shape))]
        )

    def concat(self, parts: Sequence[Value], axis: int) -> Value:
        positions = tuple(part.position for part in parts)
        return self._add(Node("Concat", positions, attributes=(axis,)))

    def call(
        self, declaration: str, inputs: Sequence[Value], count: int
    ) -> list[Value]:
        """The `count` results of the function that an `mgb.extern` declares."""
        node = Node("call", tuple(x.position for x in inputs), declaration)
        return self._add_several(node, count)

    def variable(self, x: Value) -> Value:
        """A copy to differentiate by, so that other uses of `x` do not count."""
        axes = tuple(range(len(x.shape)))
        return self._add(Node("Dimshuffle", (x.position,), attributes=axes))

    def stop_gradient(self, x: Value) -> Value:
        return self._add(Node("stop_gradient", (x.position,)))

    def gradients(self, y: Value, variables: Sequence[Value]) -> list[Value]:
        """Those of the sum of `y`."""
        operands = y, self.constant(1, y.dtype), *variables
        node = Node("grad", tuple(x.position for x in operands))
        return self._add_several(node, len(variables))

    def write(self, destination: Value, value: Value) -> None:
        """Stores `value` in an array input, after every input has been read."""
        argument, order, _ = self._inputs[destination.position]
        self._writes.append((self.dimshuffle(value, order), argument))

    def finish(self, results: Sequence[Value]) -> Program:
        endings = [Node("assign", (x.position, to.position)) for x, to in self._writes]
        endings.append(Node("return", tuple(x.position for x in results)))
        location = self._locate()
        records = self._records + [(node, (), location) for node in endings]

        live = set(range(len(self._records), len(records)))
        for position in reversed(range(len(records))):
            if position in live:
                live.update(records[position][0].operands)
        tensors = {x.value.position: x.tensor for x in self._inputs.values()}
        kept = sorted(live & tensors.keys()) + sorted(live - tensors.keys())
        renumbered = {position: i for i, position in enumerate(kept)}

        written = {to.position for _, to in self._writes}
        nodes = []
        for position in kept:
            node = records[position][0]
            if position in written:
                node = node._replace(name="memref")
            nodes.append(node.on(map(renumbered.__getitem__, node.operands)))
        return Program(
            tuple(nodes),
            tuple(records[position][1] for position in kept),
            tuple(records[position][2] for position in kept),
            [tensors[position] for position in kept if position in tensors],
            sum(size for position, size in enumerate(self._sizes) if position in live),
        )

    def _add_several(self, node: Node, count: int) -> list[Value]:
        first = self._add(node)
        others = (
            Node("result", (first.position,), attributes=(i,)) for i in range(1, count)
        )
        return [first, *map(self._add, others)]

    def _add_slice(
        self, name: str, operands: tuple[int, ...], ranges: Sequence[range]
    ) -> Value:
        node = Node(name, operands, attributes=tuple([x.step for x in ranges]))
        offsets = [x.start if x else 0 for x in ranges]
        return self._add(node, (*offsets, *map(len, ranges)))

    def _add(self, node: Node, numbers: Shape = ()) -> Value:
        location = self._locate()
        value = add_node(self._builder, node, numbers, location)
        self._records.append((node, numbers, location))
        self._sizes.append(math.prod(value.shape))
        return value
