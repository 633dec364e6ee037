"""Makes one program for all sizes, with formulas in place of the numbers that vary."""

import functools

import numpy as np

from .. import _core
from ..dtypes import dtype_named
from ..errors import Location, TraceError
from ..graph import Node, Program, bits_of, dense_constant
from ..layout import Array, Layout, Shape
from .samples import Sample, Sampler
from .survey import Reader, Survey

_FIX_IT = "Fix the axes that it depends on, or pass it as an argument."


def generalize(sampler: Sampler) -> Program:
    return _Generalizer(sampler).finish()


def _read_number(position: int, entry: int, sample: Sample) -> Array:
    node = sample.program.nodes[position]
    number = np.array(sample.program.numbers[position][entry])
    if node.name != "sconst":
        return number
    dtype = dtype_named(str(node.element_type))
    return number.astype(f"i{dtype.itemsize}").view(dtype)


class _Generalizer:
    def __init__(self, sampler: Sampler) -> None:
        self._sampler, self._survey = sampler, Survey(sampler)
        self._first = self._survey.first
        self._program = self._first.program
        self._records: list[tuple[Node, Shape, Location]] = []
        self._location = self._program.locations[-1]
        self._dims: dict[int, int] = {}  # The node of each size.
        self._indices: dict[tuple[str, str | None], int] = {}

    def finish(self) -> Program:
        program = self._program
        sources = [tensor.source for tensor in program.arguments]
        written = {
            sources[node.operands[-1]]
            for node in program.nodes
            if node.name == "assign"
        }
        arguments = [
            self._add_argument(i, "memref" if i in written else "tensor")
            for i in range(len(self._sampler.examples))
        ]
        checked = list(map(self._check_argument, arguments))
        values: list[int] = []
        for position, node in enumerate(program.nodes):
            self._location = program.locations[position]
            if position in self._first.constants:
                values.append(self._add_constant(position, node))
            elif position < len(sources):
                values.append(checked[sources[position] or 0])
            else:
                operands = [values[operand] for operand in node.operands]
                if node.name == "assign":
                    operands[-1] = arguments[sources[node.operands[-1]] or 0]
                values.append(self._add_operator(position, node, operands))
        nodes, numbers, locations = zip(*self._records, strict=True)
        examples = [
            _core.Tensor(x.dtype, *Layout.dense(x.shape), i)
            for i, x in enumerate(self._sampler.examples)
        ]
        return Program(nodes, numbers, locations, examples, program.work)

    def _add(self, node: Node, numbers: Shape = ()) -> int:
        self._records.append((node, numbers, self._location))
        return len(self._records) - 1

    def _add_argument(self, position: int, kind: str) -> int:
        example = self._sampler.examples[position]
        dynamic = (_core.DYNAMIC,) * len(self._sampler.names)
        node = Node(kind, element_type=_core.type_name(example.dtype))
        return self._add(node, self._sampler.shapes(dynamic)[position])

    def _check_argument(self, position: int) -> int:
        """The argument, once its axes equal all others of the same names."""
        symbols = self._sampler.symbols[position]
        are_new = len(set(symbols.values()) - set(self._dims)) == len(symbols)
        for axis, symbol in symbols.items():
            if symbol not in self._dims:
                dim = Node("dim", (position,), attributes=(axis,))
                self._dims[symbol] = self._add(dim)
        if are_new:
            return position
        # A dynamic extent never stretches.
        operands = (position, *(self._dims[symbol] for symbol in symbols.values()))
        return self._add(Node("Broadcast", operands), self._records[position][1])

    def _add_operator(self, position: int, node: Node, operands: list[int]) -> int:
        numbers = list(self._program.numbers[position])
        for entry in range(len(numbers)):
            read = functools.partial(_read_number, position, entry)
            if not self._survey.varies(read):
                continue
            if node.name == "sconst":
                return self._add_number(node, read)
            numbers[entry] = _core.DYNAMIC
            operands.append(self._add_formula(read, None))
        return self._add(node.on(operands), tuple(numbers))

    def _add_constant(self, position: int, node: Node) -> int:
        def read(sample: Sample) -> Array:
            return sample.constants[position].astype(dtype, copy=False)

        element_type = str(node.element_type)
        dtype = dtype_named(element_type)
        array = read(self._first)
        if self._survey.varies(read):
            if array.ndim == 0:
                return self._add_number(node, read)
            raise TraceError.at(
                self._location,
                "an array that the function makes differs from call to call, "
                "or depends on a dynamic size",
                _FIX_IT,
            )
        if array.ndim == 0:
            scalar = Node("sconst", element_type=element_type)
            return self._add(scalar, (bits_of(array, dtype),))
        dense, bits = dense_constant(array)
        return self._cast(self._add(dense, bits), str(dense.element_type), element_type)

    def _add_number(self, node: Node, read: Reader) -> int:
        return self._cast(self._add_formula(read, "i64"), "i64", str(node.element_type))

    def _cast(self, value: int, source: str, target: str) -> int:
        if source == target:
            return value
        return self._add(Node("TypeCvt", (value,), element_type=target))

    def _add_formula(self, read: Reader, element_type: str | None) -> int:
        formula = self._survey.fit(read)
        if formula is None:
            raise TraceError.at(
                self._location,
                "a number here changes, but is no sum, product or whole quotient "
                "of dynamic sizes",
                _FIX_IT,
            )
        dims = tuple(self._dims[symbol] for symbol in range(len(self._dims)))
        key = formula.affine_map(len(dims)), element_type
        if key not in self._indices:
            self._indices[key] = self._add(Node("affine", dims, *key))
        return self._indices[key]
