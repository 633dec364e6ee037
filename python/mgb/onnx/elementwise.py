"""Arithmetic, logic, maths, activations and casts."""

import functools
import math
from typing import Any

import numpy as np

from ..dtypes import BOOL, I64
from ..formulas import tanh_gelu
from ..graph import Value
from .errors import UnsupportedError
from .graph import ModelGraph
from .registry import converts, dtype_of

_NAMED_AS_MODES = """
    Abs Acos Acosh Add And Asin Asinh Atan Atanh Ceil Cos Cosh Exp Expm1 Floor IsNaN Log
    Log1p Mul Not Or PRelu Relu Sigmoid Sign Sin Sinh Softplus Sqrt Sub Tan Tanh Xor
"""

_MODES = {
    **{name: name.lower() for name in _NAMED_AS_MODES.split()},
    **{f"Bitwise{name}": name.lower() for name in ("And", "Not", "Or", "Xor")},
    "Equal": "eq",
    "Greater": "gt",
    "GreaterOrEqual": "geq",
    "HardSwish": "h_swish",
    "Less": "lt",
    "LessOrEqual": "leq",
    "Neg": "negate",
    "Round": "round_even",
    "Where": "select",
}


def _apply(mode: str, g: ModelGraph, *operands: Value) -> Value:
    return g.elemwise(mode, *operands)


def _fold(mode: str, g: ModelGraph, *operands: Value) -> Value:
    return functools.reduce(functools.partial(g.elemwise, mode), operands)


for _name, _mode in _MODES.items():
    converts(_name)(functools.partial(_apply, _mode))
for _name, _mode in {"Sum": "add", "Max": "max", "Min": "min"}.items():
    converts(_name)(functools.partial(_fold, _mode))


def is_integer(x: Value) -> bool:
    return x.dtype.kind in "iu"


@converts("Div")
def divide(g: ModelGraph, x: Value, y: Value) -> Value:
    return g.elemwise("trunc_div" if is_integer(x) else "true_div", x, y)


@converts("Mod")
def _mod(g: ModelGraph, x: Value, y: Value, *, fmod: int = 0) -> Value:
    modes = ("mod", "trunc_mod") if is_integer(x) else ("remainder", "mod")
    return g.elemwise(modes[bool(fmod)], x, y)


@converts("Mean")
def _mean(g: ModelGraph, *operands: Value) -> Value:
    total = _fold("add", g, *map(g.widen, operands))
    return g.cast(g.elemwise("true_div", total, len(operands)), operands[0].dtype)


@converts("Reciprocal")
def _reciprocal(g: ModelGraph, x: Value) -> Value:
    return g.elemwise("true_div", 1, x)


@converts("Pow")
def _pow(g: ModelGraph, x: Value, y: Value) -> Value:
    if x.dtype == y.dtype:
        return g.elemwise("pow", x, y)
    if is_integer(x):
        wide: Any = I64 if is_integer(y) else np.dtype(np.float64)
    else:
        wide = np.promote_types(np.float32 if is_integer(y) else y.dtype, np.float32)
        wide = np.promote_types(wide, x.dtype)
    power = g.cast(g.elemwise("pow", g.cast(x, wide), g.cast(y, wide)), x.dtype)
    if is_integer(x) or not is_integer(y):
        return power
    # An exponent that a float cannot hold has been rounded to an even one.
    is_odd = g.cast(g.elemwise("and", y, 1), BOOL)
    return g.elemwise("select", is_odd, g.elemwise("copysign", power, x), power)


@converts("Erf")
def _erf(g: ModelGraph, x: Value) -> Value:
    return g.cast(g.elemwise("erf", g.widen(x)), x.dtype)


@converts("BitShift")
def _shift(g: ModelGraph, x: Value, y: Value, *, direction: str) -> Value:
    return g.elemwise(choose({"LEFT": "shl", "RIGHT": "shr"}, direction), x, y)


def choose(choices: dict[Any, Any], key: Any) -> Any:
    if key not in choices:
        raise ValueError(f"an attribute is {key!r}, but must be one of {list(choices)}")
    return choices[key]


@converts("IsInf")
def _is_inf(
    g: ModelGraph, x: Value, *, detect_negative: int = 1, detect_positive: int = 1
) -> Value:
    if detect_negative and detect_positive:
        return g.elemwise("isinf", x)
    if detect_negative or detect_positive:
        return g.elemwise("eq", x, math.inf if detect_positive else -math.inf)
    return g.full(x.shape, False, BOOL)


@converts("Clip")
def _clip(
    g: ModelGraph, x: Value, min: Any = None, max: Any = None, *, opset: int
) -> Value:
    if opset < 11:
        # The bounds are attributes, which have defaults, and are of f32 for any input.
        limits = np.finfo(np.float32)
        bounds = limits.min if min is None else min, limits.max if max is None else max
        min, max = (g.cast(g.constant(n, limits.dtype), x.dtype) for n in bounds)
    for mode, bound in (("max", min), ("min", max)):
        if bound is not None:
            # Exporters write a vector of one element for the scalar.
            x = g.elemwise(mode, x, g.reshape(bound, ()) if bound.shape else bound)
    return x


# `saturate` and `round_mode` concern only floats of 8 bits.
@converts("Cast")
def _cast(
    g: ModelGraph, x: Value, *, to: int, saturate: int = 1, round_mode: str = "up"
) -> Value:
    return g.cast(x, dtype_of(to))


@converts("CastLike")
def _cast_like(
    g: ModelGraph, x: Value, like: Value, *, saturate: int = 1, round_mode: str = "up"
) -> Value:
    return g.cast(x, like.dtype)


@converts("Identity")
def _identity(g: ModelGraph, x: Value) -> Value:
    return x


@converts("Dropout")
def _dropout(
    g: ModelGraph,
    x: Value,
    ratio: Any = None,
    training_mode: Value | None = None,
    *,
    seed: int = 0,
    opset: int,
) -> list[Value]:
    is_training = training_mode and g.number(training_mode)
    if is_training and (ratio is None or g.number(ratio) != 0):
        raise UnsupportedError("mgb has no random numbers")
    return [x, g.full(x.shape, 1, BOOL if opset >= 10 else x.dtype)]


# ONNX's own definitions of these cancel: they take exp(x) - 1 and 1 + erf(x).


def _exponential_unit(
    g: ModelGraph, x: Value, alpha: float, width: float = 1, gain: float = 1
) -> Value:
    wide = g.widen(x)
    bent = g.elemwise("expm1", g.elemwise("true_div", wide, width))
    is_positive = g.elemwise("gt", wide, 0)
    unit = g.elemwise("select", is_positive, wide, g.elemwise("mul", bent, alpha))
    return g.cast(g.elemwise("mul", unit, gain), x.dtype)


@converts("Elu")
def _elu(g: ModelGraph, x: Value, *, alpha: float = 1) -> Value:
    return _exponential_unit(g, x, alpha)


@converts("Celu")
def _celu(g: ModelGraph, x: Value, *, alpha: float = 1) -> Value:
    return _exponential_unit(g, x, alpha, width=alpha)


@converts("Selu")
def _selu(
    g: ModelGraph,
    x: Value,
    *,
    alpha: float = 1.67326319217681884765625,
    gamma: float = 1.05070102214813232421875,
) -> Value:
    return _exponential_unit(g, x, alpha, gain=gamma)


@converts("Gelu")
def _gelu(g: ModelGraph, x: Value, *, approximate: str = "none") -> Value:
    if choose({"none": True, "tanh": False}, approximate):
        return g.elemwise("gelu", x)
    return g.cast(tanh_gelu(g, g.widen(x)), x.dtype)
