"""The table of lowerings, and what each one is given."""

import enum
import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch._prims_common import ELEMENTWISE_TYPE_PROMOTION_KIND, elementwise_dtypes
from torch.fx import Node, map_arg

from ...dtypes import BOOL, F32, I32, is_float, widened
from ...graph import Graph, Value
from ...layout import DType
from ..tensors import example_of, numpy_type, tensors_of, working_order
from .ordered_graph import OrderedGraph

Operand = Value | float


class UnsupportedError(Exception):
    """PyTorch must run this node. The cause may not depend on a dynamic number."""


class Kind(enum.Enum):
    COMPUTED = enum.auto()
    # These two cost nothing within a kernel, so each region that reads one repeats it.
    VIEW = enum.auto()
    GENERATED = enum.auto()
    WRITE = enum.auto()


class Op:
    """One node, as it is lowered."""

    def __init__(self, graph: Graph, node: Node) -> None:
        self.graph = graph
        self.node = node
        self.apply = graph.elemwise

    @property
    def dtype(self) -> DType:
        """That of the first result."""
        return numpy_type(tensors_of(self.node)[0].dtype)

    @property
    def common_type(self) -> DType:
        """What the positional arguments promote to."""
        examples = map_arg(self.node.args, example_of)
        kind = ELEMENTWISE_TYPE_PROMOTION_KIND.NO_OPMATH
        return numpy_type(elementwise_dtypes(*examples, type_promotion_kind=kind)[1])

    def convert(self, x: Operand, dtype: DType) -> Value:
        """By the steps of `c10::convert`."""
        if not isinstance(x, Value):
            return self._constant(x, dtype)
        if x.dtype != dtype and widened(dtype) != dtype:
            x = self.graph.cast(x, F32)
        elif is_float(x.dtype) and dtype.kind in "iu" and dtype.itemsize < 4:
            x = self.graph.cast(x, I32)
        return self.graph.cast(x, dtype)

    def promote(self, x: Operand, dtype: DType) -> Value:
        """`x` as an operand of type `dtype`, widened to compute on."""
        return self.convert(self.convert(x, dtype), widened(dtype))

    def _constant(self, number: float, dtype: DType) -> Value:
        exact = np.array(number)
        if widened(dtype) != dtype:
            exact = exact.astype(F32)
        return self.graph.constant(exact.astype(dtype), dtype)

    def require_fit(self, number: Operand | None, dtype: DType) -> None:
        """Leaves PyTorch to raise its error for a number that overflows."""
        if isinstance(number, Value) or number is None or dtype == BOOL:
            return
        if is_float(dtype):
            rounded = np.array(number).astype(dtype)
            fits = np.isfinite(rounded) or not np.isfinite(number)
        else:
            fits = np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
        if not fits:
            raise UnsupportedError(f"a number does not fit {dtype}")


def wrap_axis(axis: int, x: Value) -> int:
    """A tensor of rank 0 takes the axes of one of rank 1."""
    return axis % max(len(x.shape), 1)


class _Lowering(NamedTuple):
    function: Callable[..., Any]
    kind: Kind


# By name, as each version of PyTorch has other overloads.
_LOWERINGS: dict[str, _Lowering] = {}


def lowers(
    overloads: str, kind: Kind = Kind.COMPUTED
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Registers a function that takes an `Op` and then the operator's own arguments.

    Its results are converted to the node's types. An overload without a namespace is
    ATen's, and one without a suffix is the default.
    """

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        for name in overloads.split():
            qualified = name if "::" in name else f"aten::{name}"
            _LOWERINGS[qualified] = _Lowering(function, kind)
        return function

    return register


def _find(node: Node) -> _Lowering | None:
    if not isinstance(node.target, torch._ops.OpOverload):
        return None
    return _LOWERINGS.get(node.target.name())


def kind_of(node: Node) -> Kind | None:
    """None if mgb has no such operator."""
    if node.target is operator.getitem:
        return kind_of(node.args[0])
    lowering = _find(node)
    return lowering.kind if lowering else None


def lower(graph: OrderedGraph, node: Node, values: Mapping[Node, Any]) -> Any:
    """The node's value, or a list of them. `values` has those of its arguments."""
    args, kwargs = map_arg((node.args, node.kwargs), values.__getitem__)
    lowering = _find(node)
    if lowering is None:
        return operator.getitem(*args)
    graph.order = working_order(node)
    op = Op(graph, node)
    with np.errstate(all="ignore"):
        results = lowering.function(op, *args, **kwargs)
    if isinstance(results, Value):
        return op.convert(results, op.dtype)
    return [
        op.convert(result, numpy_type(example.dtype))
        for result, example in zip(results, tensors_of(node), strict=True)
    ]
