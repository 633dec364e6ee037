"""A function of mgb operators as plain data, and the means to build one.

    graph = Graph()
    x = graph.argument(f32, Symbol("rows"), 1024)
    e = elemwise("exp", x - x.reduce("max", 1))
    graph.returns(e / e.reduce("sum", 1))

`printer` turns a graph into IR, and `evaluator` computes it with NumPy.
"""

from dataclasses import dataclass, field

import numpy as np

from . import extents
from .dtypes import i1, i64
from .extents import Extent

COMPARISONS = ("lt", "leq", "gt", "geq", "eq", "neq")
PREDICATES = (*COMPARISONS, "isnan", "isinf", "isfinite", "signbit")


def result_type(mode, operand_type):
    return i1 if mode in PREDICATES else operand_type


@dataclass(eq=False)
class Graph:
    buffer_form: bool = False
    arguments: list["Argument"] = field(default_factory=list)
    body: list["Value | Assign"] = field(default_factory=list)
    results: list["Value"] = field(default_factory=list)

    def argument(self, dtype, *shape, strided=False):
        return self._declare(Argument(self, (), dtype, shape, strided))

    def scalar_argument(self, dtype):
        return self._declare(Argument(self, (), dtype, (), False, is_scalar=True))

    def constant(self, number, dtype):
        number = np.array(number).astype(dtype)
        return self.append(Constant(self, (), dtype, (), number, is_scalar=True))

    def iota(self, dtype, axis, *shape):
        return self.append(Iota(self, (), dtype, shape, axis))

    def assign(self, source, buffer):
        self.append(Assign(source, buffer))

    def returns(self, *values):
        self.results += values
        return self

    @property
    def assigned(self):
        """The arguments that the function writes to."""
        buffers = {node.buffer for node in self.body if isinstance(node, Assign)}
        return [argument for argument in self.arguments if argument in buffers]

    def append(self, node):
        self.body.append(node)
        return node

    def _declare(self, argument):
        self.arguments.append(argument)
        return argument


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    graph: Graph
    operands: tuple["Value", ...]
    dtype: np.dtype
    shape: tuple[Extent, ...]
    is_scalar: bool = field(default=False, kw_only=True)

    @property
    def rank(self):
        return len(self.shape)

    def __add__(self, other):
        return elemwise("add", self, other)

    def __sub__(self, other):
        return elemwise("sub", self, other)

    def __mul__(self, other):
        return elemwise("mul", self, other)

    def __truediv__(self, other):
        return elemwise("true_div", self, other)

    def __neg__(self):
        return elemwise("negate", self)

    def astype(self, dtype):
        cast = TypeCvt(self.graph, (self,), dtype, self.shape, is_scalar=self.is_scalar)
        return self.graph.append(cast)

    def dimshuffle(self, *pattern):
        shape = tuple(1 if axis < 0 else self.shape[axis] for axis in pattern)
        return self._derive(Dimshuffle, shape, pattern)

    def broadcast(self, *shape):
        return self._derive(Broadcast, shape)

    def reshape(self, *shape):
        return self._derive(Reshape, shape)

    def slice(self, *cuts):
        """Slices the leading axes, by one `Cut` each."""
        offsets, sizes, steps = self._locate(cuts)
        return self._derive(Subtensor, sizes, offsets, steps)

    def set_slice(self, update, *cuts):
        operands, lists = (self, update), self._locate(cuts)
        node = SetSubtensor(self.graph, operands, self.dtype, self.shape, *lists)
        return self.graph.append(node)

    def gather(self, indices):
        """`indices` maps each of some ascending axes to its indices."""
        kept = tuple(1 if a in indices else n for a, n in enumerate(self.shape))
        shape = extents.broadcast_shapes([kept, *(i.shape for i in indices.values())])
        operands = (self, *indices.values())
        node = Gather(self.graph, operands, self.dtype, shape, tuple(indices))
        return self.graph.append(node)

    def reduce(self, mode, *axes, keepdim=True):
        shape = tuple(
            1 if axis in axes else extent
            for axis, extent in enumerate(self.shape)
            if keepdim or axis not in axes
        )
        dtype = i64 if mode in ("argmin", "argmax") else self.dtype
        node = Reduce(self.graph, (self,), dtype, shape, mode, axes, keepdim)
        return self.graph.append(node)

    def _locate(self, cuts):
        cuts += (Cut(),) * (self.rank - len(cuts))
        ranges = [cut.apply(n) for cut, n in zip(cuts, self.shape, strict=True)]
        return zip(*ranges, strict=True)

    def _derive(self, kind, shape, *attributes):
        node = kind(self.graph, (self,), self.dtype, shape, *attributes)
        return self.graph.append(node)


@dataclass(frozen=True)
class Cut:
    """NumPy's `x[front : n - back][::step]` along one axis of extent n."""

    front: int = 0
    back: int = 0
    step: int = 1

    def apply(self, extent):
        """The offset, size and step."""
        start = extents.minimum(extent, self.front) if self.front else 0
        count = extent
        if dropped := self.front + self.back:
            count = extents.maximum(extents.subtract(extent, dropped), 0)
        if self.step < 0:
            start = extents.maximum(extents.subtract(extent, self.back + 1), 0)
        stride = abs(self.step)
        return start, extents.divide(extents.add(count, stride - 1), stride), self.step


def elemwise(mode, *operands, dtype=None):
    """Applies a mode. Python numbers become constants of the other operands' type."""
    model = [operand for operand in operands if isinstance(operand, Value)][-1]
    graph = model.graph
    operands = tuple(
        operand if isinstance(operand, Value) else graph.constant(operand, model.dtype)
        for operand in operands
    )
    node = Elemwise(
        graph,
        operands,
        result_type(mode, model.dtype) if dtype is None else dtype,
        extents.broadcast_shapes([operand.shape for operand in operands]),
        mode,
        is_scalar=all(operand.is_scalar for operand in operands),
    )
    return graph.append(node)


def concat(operands, axis):
    first = operands[0]
    shape = list(first.shape)
    shape[axis] = extents.total([operand.shape[axis] for operand in operands])
    node = Concat(first.graph, tuple(operands), first.dtype, tuple(shape), axis)
    return first.graph.append(node)


_node = dataclass(frozen=True, eq=False, repr=False)


@_node
class Argument(Value):
    strided: bool  # Whether the type admits any strides and offset.


@_node
class Constant(Value):
    number: np.ndarray


@_node
class Elemwise(Value):
    mode: str


@_node
class TypeCvt(Value):
    pass


@_node
class Dimshuffle(Value):
    pattern: tuple[int, ...]


@_node
class Broadcast(Value):
    pass


@_node
class Reshape(Value):
    pass


@_node
class Subtensor(Value):
    offsets: tuple[Extent, ...]
    steps: tuple[int, ...]


@_node
class SetSubtensor(Value):
    offsets: tuple[Extent, ...]
    sizes: tuple[Extent, ...]
    steps: tuple[int, ...]


@_node
class Gather(Value):
    axes: tuple[int, ...]


@_node
class Iota(Value):
    axis: int


@_node
class Concat(Value):
    axis: int


@_node
class Reduce(Value):
    mode: str
    axes: tuple[int, ...]
    keepdim: bool


@_node
class Assign:
    source: Value
    buffer: Argument
