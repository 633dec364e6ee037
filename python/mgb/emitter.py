"""Turns a program into IR, with some of its numbers left to run time."""

from collections.abc import Sequence
from typing import NamedTuple

from . import _core
from .graph import Node, Program, add_node
from .layout import DType

ARRAY_ARGUMENTS = ("tensor", "memref")


class Slot(NamedTuple):
    """One of a program's numbers."""

    node: int
    entry: int


# For each slot that varies, the first one that always equals it.
Symbols = dict[Slot, Slot]


class Emitter:
    """A varying extent of an argument becomes `?`. Any other varying number is read
    from such an extent, or else from an argument that follows the program's own."""

    def __init__(self, program: Program, symbols: Symbols) -> None:
        self.added_arguments: list[tuple[Slot, DType]] = []
        self._program = program
        self._symbols = symbols
        self._builder = _core.Builder()
        self._arguments: list[int] = []
        self._values: list[int] = []
        self._indices: dict[Slot, int] = {}

        for position in range(len(program.arguments)):
            self._arguments.append(self._emit(position, program.nodes[position], []))
        for position, node in enumerate(program.nodes):
            self._values.append(self._define(position, node))

    def text(self, with_locations: bool) -> str:
        return self._builder.print(with_locations)

    def _define(self, position: int, node: Node) -> int:
        if node.name == "memref":
            # A buffer would show later writes, so ops read this value in its place.
            axes = tuple(range(len(self._program.numbers[position])))
            read = Node("Dimshuffle", (self._arguments[position],), attributes=axes)
            return self._add(position, read)
        if position < len(self._arguments):
            return self._arguments[position]
        if node.name == "sconst" and Slot(position, 0) in self._symbols:
            return self._add_argument(Slot(position, 0), str(node.element_type))
        operands = [self._values[operand] for operand in node.operands]
        if node.name == "assign":
            operands[-1] = self._arguments[node.operands[-1]]
        return self._emit(position, node, operands)

    def _emit(self, position: int, node: Node, operands: list[int]) -> int:
        numbers = list(self._program.numbers[position])
        for entry in range(len(numbers)) if self._symbols else ():
            if symbol := self._symbols.get(Slot(position, entry)):
                numbers[entry] = _core.DYNAMIC
                if node.name not in ARRAY_ARGUMENTS:
                    operands.append(self._index(symbol))
        return self._add(position, node.on(operands), numbers)

    def _index(self, slot: Slot) -> int:
        if slot not in self._indices:
            if slot.node < len(self._arguments):
                dim = Node(
                    "dim", (self._arguments[slot.node],), attributes=(slot.entry,)
                )
                self._indices[slot] = self._add(slot.node, dim)
            else:
                self._indices[slot] = self._add_argument(slot, "index")
        return self._indices[slot]

    def _add_argument(self, slot: Slot, element_type: str) -> int:
        node = Node("scalar", element_type=element_type)
        value = add_node(self._builder, node, (), self._program.locations[slot.node])
        self.added_arguments.append((slot, value.dtype))
        return value.position

    def _add(self, position: int, node: Node, numbers: Sequence[int] = ()) -> int:
        location = self._program.locations[position]
        return add_node(self._builder, node, numbers, location).position
