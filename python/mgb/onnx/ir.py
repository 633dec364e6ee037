"""A model as one function of IR, for all values of its symbolic dimensions."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _core
from ..emitter import Emitter
from ..graph import Node, Value, dense_constant
from ..layout import Array, DType, Shape
from .extents import Extent, Stretched, Symbol, members_of
from .graph import ModelGraph
from .importer import import_model
from .model import Input, Model, Source


class SymbolicGraph(ModelGraph):
    """Has an `Extent` in a shape wherever the type has a `?`."""

    def __init__(self) -> None:
        super().__init__()
        self._shapes: dict[int, Shape] = {}
        self._dims: dict[Symbol, int] = {}  # The node of each dimension.
        self._indices: dict[tuple[Extent, str | None], Value] = {}

    def argument(self, declared: Input, fixed: Mapping[str, int]) -> Value:
        shape: Any = tuple(
            fixed.get(n, Extent.of(n)) if isinstance(n, str) else n
            for n in declared.shape
        )
        node = Node("tensor", element_type=_core.type_name(declared.dtype))
        value = self._add(node, shape)
        for axis, name in enumerate(declared.shape):
            if isinstance(name, str) and name not in fixed:
                self._define(name, value, axis)
        return value

    def _define(self, symbol: Symbol, value: Value, axis: int) -> None:
        if symbol not in self._dims:
            dim = Node("dim", (value.position,), attributes=(axis,))
            self._dims[symbol] = self._add(dim).position

    def constant(self, number: Any, dtype: DType) -> Value:
        if not isinstance(number, Extent):
            return super().constant(number, dtype)
        value = self.knowing(self._index(number, "i64"), lambda: np.array(number))
        return self.cast(value, dtype)

    def _add_array(self, elements: Array) -> Value:
        return self.cast(self._add(*dense_constant(elements)), elements.dtype)

    def _index(self, extent: Extent, element_type: str | None = None) -> Value:
        if (key := (extent, element_type)) not in self._indices:
            symbols = {name: f"s{i}" for i, name in enumerate(self._dims)}
            formula = extent.format(symbols.__getitem__)
            text = f"()[{', '.join(symbols.values())}] -> ({formula})"
            node = Node("affine", tuple(self._dims.values()), text, element_type)
            self._indices[key] = self._add(node)
        return self._indices[key]

    def _build(self, node: Node, numbers: Shape) -> Value:
        extents: list[Any] = [n for n in numbers if isinstance(n, Extent)]
        plain, built = numbers, node
        if extents:
            plain = tuple(
                _core.DYNAMIC if isinstance(n, Extent) else n for n in numbers
            )
        if node.name != "tensor":
            indices = (self._index(extent).position for extent in extents)
            built = node.on((*node.operands, *indices))
        value = super()._build(built, plain)
        shape = tuple(
            self._derive(node, numbers, value, axis - len(value.shape))
            if n == _core.DYNAMIC
            else n
            for axis, n in enumerate(value.shape)
        )
        self._shapes[value.position] = shape
        return value._replace(shape=shape)

    def _derive(self, node: Node, numbers: Shape, result: Value, axis: int) -> Any:
        """A dynamic extent of a node's result. `axis` is negative."""
        if numbers:
            return numbers[axis]
        shapes = [self._shapes[operand] for operand in node.operands]
        if node.name == "call":  # A matrix product.
            return shapes[axis == -1][axis]
        is_named = axis + len(shapes[0]) in node.attributes
        if node.name == "Dimshuffle":
            return shapes[0][node.attributes[axis]]
        if node.name == "Concat":
            return sum(x[axis] for x in shapes) if is_named else shapes[0][axis]
        if node.name == "Gather" and is_named:
            del shapes[0]
        extents: list[Any] = [
            x[axis] for x in shapes if len(x) >= -axis and x[axis] != 1
        ]
        members = tuple(dict.fromkeys(y for x in extents for y in members_of(x)))
        if len(members) == 1:
            return members[0]
        self._define(Stretched(members), result, axis + len(result.shape))
        return Extent.of(Stretched(members))


def to_ir(source: Source, dims: Mapping[str, int] | None = None) -> str:
    """The function `@main`, from the model's inputs to its outputs.

    A symbolic dimension becomes `?`, unless `dims` gives it a value.
    """
    model, graph, fixed = Model(source), SymbolicGraph(), dict(dims or {})
    names = {n for each in model.inputs for n in each.shape if isinstance(n, str)}
    for name, size in fixed.items():
        if name not in names:
            raise ValueError(f"dims has {name!r}, but the model has {sorted(names)}")
        if not isinstance(size, int) or size < 0:
            raise ValueError(f"dims gives {name!r} the size {size!r}")
    arguments = [graph.argument(each, fixed) for each in model.inputs]
    results = import_model(model, graph, arguments)
    # Returning the arguments for a moment keeps those that nothing reads.
    program = graph.finish([*results, *arguments])
    *nodes, last = program.nodes
    last = last.on(last.operands[: len(results)])
    program = dataclasses.replace(program, nodes=(*nodes, last))
    return Emitter(program, {}).text(with_locations=False)
