"""Works out the few small values that a model uses as shapes, axes or conditions.

Operators are converted without regard to how their results are used. So it is mgb's
nodes that are evaluated here, on demand, and the finished graph drops them.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..graph import NEW_AXIS, Node, Value
from ..layout import Array, Shape
from .errors import UnsupportedError
from .extents import Extent

# A shape that follows from more elements than this follows from data.
MAX_ELEMENTS = 1024


def _equal(x: Any, y: Any) -> bool:
    return bool(x >= y and x <= y)


def _truncated(x: Any, y: Any) -> Any:
    if y == 0:
        return 0
    if isinstance(x, Extent):
        return x.truncated(y)
    return -(-x // y) if (x < 0) != (y < 0) else x // y


# On Python's numbers, and on extents.
_EXACT: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "lt", "gt")},
    "abs": lambda x: x if x >= 0 else -x,
    "negate": operator.neg,
    "trunc_div": _truncated,
    "trunc_mod": lambda x, y: x - _truncated(x, y) * y if y != 0 else 0,
    "mod": lambda x, y: x % y if y != 0 else 0,
    "min": min,
    "max": max,
    "leq": operator.le,
    "geq": operator.ge,
    "eq": _equal,
}

_NUMPY: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("add", "abs", "floor", "ceil", "sqrt")},
    **{name: getattr(np, name) for name in ("isinf", "isnan", "sign")},
    "sub": np.subtract,
    "mul": np.multiply,
    "true_div": np.divide,
    "negate": np.negative,
    "pow": np.power,
    "round_even": np.rint,
    "min": np.minimum,
    "max": np.maximum,
    "lt": np.less,
    "leq": np.less_equal,
    "gt": np.greater,
    "geq": np.greater_equal,
    "eq": np.equal,
    "not": np.invert,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "select": np.where,
}

_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "product": np.prod,
    "min": np.min,
    "max": np.max,
}


def refuse_data() -> UnsupportedError:
    return UnsupportedError("a shape, axis or condition here depends on data")


def _apply(node: Node, numbers: Shape, shape: Shape, operands: list[Any]) -> Any:
    call: Any = node.name, *operands
    match call:
        case "Elemwise", x, *_ if x.dtype.kind in "iuO" and node.mode in _EXACT:
            function = np.frompyfunc(_EXACT[node.mode], len(operands), 1)
            return function(*(each.astype(object) for each in operands))
        case "Elemwise", *_ if node.mode in _NUMPY:
            return _NUMPY[node.mode](*operands)
        case "Reduce", x if node.mode in _REDUCTIONS:
            return _REDUCTIONS[node.mode](x, node.attributes, keepdims=True)
        case "TypeCvt", x:
            return x
        case "Reshape", x:
            return x.reshape(shape)
        case "Broadcast", x:
            return np.broadcast_to(x, shape)
        case "Dimshuffle", x:
            kept = [axis for axis in node.attributes if axis != NEW_AXIS]
            return np.moveaxis(x, kept, range(len(kept))).reshape(shape)
        case "Concat", *parts:
            return np.concatenate(parts, node.attributes[0])
        case ("Iota",):
            return np.indices(shape)[node.attributes[0]]
        case "Subtensor", x:
            lists = zip(numbers, node.attributes, np.indices(shape), strict=False)
            return x[tuple(start + step * i for start, step, i in lists)]
        case "Gather", x, *indices:
            index = list(np.indices(x.shape, sparse=True))
            for axis, each in zip(node.attributes, indices, strict=True):
                index[axis] = each.astype(np.intp)
            return x[tuple(index)]
    raise UnsupportedError(f"cannot compute a shape with {node.mode or node.name}")


def _settle(elements: Any, value: Value) -> Array:
    """In the value's type, unless integers are symbolic."""
    array = np.asarray(elements)
    if value.dtype.kind in "iu" and any(isinstance(x, Extent) for x in array.flat):
        return array
    if array.dtype == object:
        array = np.array([x if type(x) is bool else int(x) for x in array.flat])
    return array.astype(value.dtype).reshape(value.shape)


class Evaluator:
    def __init__(self) -> None:
        self._records: dict[int, tuple[Value, Node, Shape]] = {}
        self._leaves: dict[int, Callable[[], Array]] = {}
        self._results: dict[int, Array] = {}

    def record(self, value: Value, node: Node, numbers: Shape) -> None:
        self._records[value.position] = value, node, numbers

    def define(self, value: Value, read: Callable[[], Array]) -> None:
        self._leaves[value.position] = read

    def evaluate(self, wanted: Value) -> Array:
        """An array of objects, if it holds extents."""
        stack = [wanted.position]
        while stack:
            position = stack[-1]
            value, node, numbers = self._records[position]
            size = math.prod(value.shape)
            if isinstance(size, Extent) or size > MAX_ELEMENTS:
                raise refuse_data()
            if position in self._results:
                stack.pop()
            elif position in self._leaves:
                self._results[position] = self._leaves[position]()
            elif node.name in ("tensor", "call"):
                raise refuse_data()
            elif missing := [x for x in node.operands if x not in self._results]:
                stack += missing
            else:
                operands = [self._results[x] for x in node.operands]
                with np.errstate(all="ignore"):
                    elements = _apply(node, numbers, value.shape, operands)
                    self._results[position] = _settle(elements, value)
        return self._results[wanted.position]
