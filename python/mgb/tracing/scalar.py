"""Stand-ins for the numbers among a function's arguments.

Arithmetic on them is Python's own, and goes on the tape to be done again at each call.
A comparison adds its outcome to what the plan assumes. Any other use pins the value.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _core
from ..graph import Value
from ..layout import DType
from ..plan import leaves_of
from .trace import Trace, Traced

# Those of Python's operators that have a form like `+=`.
IN_PLACE_OPERATORS = (
    *("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"),
    *("lshift", "rshift", "and", "or", "xor"),
)


class Scalar(Traced):
    """Not a subclass of float or int, whose value C code could read unseen."""

    __slots__ = ("_register", "_value")

    def __init__(self, trace: Trace, register: int, value: Any) -> None:
        self._trace, self._register, self._value = trace, register, value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return type(self._value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        is_of_type = name in ("dtype", "shape", "ndim", "size")
        return getattr(self._value if is_of_type else pinned(self), name)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any
    ) -> Any:
        if (
            method == "__call__"
            and not kwargs
            and ufunc.types != ["O" * ufunc.nin + "->O"]
        ):
            return _apply(ufunc, *inputs)
        return _call_pinned(getattr(ufunc, method), inputs, kwargs)

    def __array_function__(
        self, function: Any, types: Any, args: Any, kwargs: Any
    ) -> Any:
        return _call_pinned(function, args, kwargs)

    def __bool__(self) -> bool:
        return bool(_apply(bool, self))


class _Integer(Scalar):
    __slots__ = ()

    def __index__(self) -> int:
        return operator.index(pinned(self))


def stand_in(trace: Trace, register: int, number: Any) -> Scalar:
    kind = _Integer if isinstance(number, int | np.integer) else Scalar
    return kind(trace, register, number)


def example(operand: Any) -> Any:
    """The value that `operand` has in this call. Only its type may be relied on."""
    return operand._value if isinstance(operand, Scalar) else operand


def pinned(operand: Any) -> Any:
    """The value of `operand`, which the plan then serves alone."""
    if isinstance(operand, Scalar) and (trace := operand._trace).is_open:
        if trace.tape.shows_sizes or operand._register not in trace.pinned:
            trace.tape.pin(operand._register, operand._value)
        trace.pinned.add(operand._register)
    return example(operand)


def register_of(trace: Trace, operand: Any) -> int:
    if isinstance(operand, Scalar) and operand._trace is trace:
        return operand._register
    return trace.tape.constant(example(operand))


def scalar_value(trace: Trace, number: Any, dtype: DType) -> Value:
    """A number in the graph, rounded once from what Python made of it."""
    if not isinstance(number, Scalar) or number._trace is not trace:
        return trace.constant(example(number), dtype)
    np.array(number._value, dtype)  # Raises on the user's line if it does not fit.
    return trace.scalar(number._register, dtype)


def _call_pinned(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    if any(
        isinstance(x, Traced) and not isinstance(x, Scalar)
        for x in leaves_of((args, kwargs))
    ):
        return NotImplemented
    args, kwargs = _core.map_leaves(pinned, (args, kwargs))
    return function(*args, **kwargs)


def _apply(function: Callable[..., Any], *operands: Any) -> Any:
    values = list(map(example, operands))
    traces = [x._trace for x in operands if isinstance(x, Scalar) and x._trace.is_open]
    if not traces or not all(_core.is_number(x) or type(x) is bool for x in values):
        return _call_pinned(function, operands, {})
    trace = traces[0]
    if trace.tape.shows_sizes:  # Then it matters which line does it.
        return _tape(trace, function, operands)
    key = function, *(_identify(trace, x) for x in operands)
    if key not in trace.scalar_results:
        trace.scalar_results[key] = _tape(trace, function, operands)
    return trace.scalar_results[key]


def _identify(trace: Trace, operand: Any) -> Any:
    if isinstance(operand, Scalar) and operand._trace is trace:
        return operand._register
    # Floats that compare equal may differ in sign.
    number = example(operand)
    return type(number), number if type(number) is int else repr(number)


def _tape(trace: Trace, function: Callable[..., Any], operands: Any) -> Any:
    try:
        result = function(*map(example, operands))
    except Exception:
        # The function may catch it, and go on in a way that suits only these values.
        return _call_pinned(function, operands, {})
    registers = tuple(register_of(trace, x) for x in operands)
    if type(result) in (bool, np.bool_):
        trace.tape.require(function, registers, result)
        return result
    if not _core.is_number(result):
        return _call_pinned(function, operands, {})
    return stand_in(trace, trace.tape.compute(function, registers, result), result)


def _taped(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: _apply(function, *operands)


def _reflected(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, other: _apply(function, other, self)


def _pinning(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: function(pinned(self), *args, **kwargs)


def _define_special_methods() -> None:
    arithmetic = {name: getattr(operator, f"__{name}__") for name in IN_PLACE_OPERATORS}
    arithmetic |= {"pow": pow, "divmod": divmod}
    others: dict[str, Callable[..., Any]] = {"round": round}
    for name in ["neg", "pos", "abs", "invert", "lt", "le", "gt", "ge", "eq", "ne"]:
        others[name] = getattr(operator, name)
    for name in ("floor", "ceil", "trunc"):
        others[name] = getattr(math, name)
    consumers: dict[str, Callable[..., Any]] = {
        "array": np.array,
        "reduce_ex": lambda value, protocol: (type(value), (value,)),
        **{f.__name__: f for f in (int, float, complex, hash, str, repr, format)},
    }

    for name, function in (arithmetic | others).items():
        setattr(Scalar, f"__{name}__", _taped(function))
    for name, function in arithmetic.items():
        setattr(Scalar, f"__r{name}__", _reflected(function))
    for name, function in consumers.items():
        setattr(Scalar, f"__{name}__", _pinning(function))


_define_special_methods()
