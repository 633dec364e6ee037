"""Operators that work on each element."""

from typing import Any

import numpy as np
from torch.fx import Node

from ...dtypes import BOOL, is_float, widened
from ...formulas import Formula, always, by_kind, same, tanh_gelu
from ...graph import Graph, Value
from ...layout import DType
from .op import Op, Operand, UnsupportedError, lowers


def _define(
    overloads: str,
    floats: str | Formula,
    integers: str | Formula = "",
    bools: str | Formula = "",
    *,
    is_predicate: bool = False,
) -> None:
    formula = by_kind(floats, integers, bools)

    @lowers(overloads)
    def _lower(op: Op, *operands: Operand) -> Any:
        dtype = op.common_type if is_predicate else op.dtype
        return formula(op.graph, *(op.promote(x, dtype) for x in operands))


def _sign(graph: Graph, x: Value) -> Value:
    """NaN gives 0."""
    sides = (graph.cast(graph.elemwise(mode, x, 0), x.dtype) for mode in ("gt", "lt"))
    return graph.elemwise("sub", *sides)


def _negative(graph: Graph, x: Value) -> Value:
    return graph.elemwise("lt", x, 0)


_NAMED_AS_MODES = """
    acos acosh asin asinh atan atan2 atanh cos cosh erf erfc erfinv exp exp2 expm1 hypot
    log log10 log1p log2 relu rsqrt sigmoid silu sin sinh sqrt tan tanh
"""
for _name in _NAMED_AS_MODES.split():
    _define(_name, _name)
for _name in ("ceil", "floor", "trunc"):
    _define(_name, _name, same)
for _name, _mode in {"le": "leq", "ge": "geq", "ne": "neq"}.items():
    _define(f"{_name}.Tensor {_name}.Scalar", _mode, is_predicate=True)
for _name in ("lt", "gt", "eq"):
    _define(f"{_name}.Tensor {_name}.Scalar", _name, is_predicate=True)
for _name in ("and", "or", "xor"):
    _define(f"bitwise_{_name}.Tensor bitwise_{_name}.Scalar", _name)
for _name in ("and", "or", "xor", "not"):
    _define(f"logical_{_name}", _name)

_define("abs", "abs", bools=same)
_define("neg", "negate")
_define("sign sgn", _sign, bools=same)
_define("round", "round_even", same)
_define("reciprocal", lambda graph, x: graph.elemwise("true_div", 1, x))
_define("maximum", "max")
_define("minimum", "min")
_define("fmax", "fmax", "max")
_define("fmin", "fmin", "min")
_define("copysign.Tensor copysign.Scalar", "copysign")
_define("logaddexp", "log_sum_exp")
_define("bitwise_not", "not")
_define("isnan", "isnan", always(False), is_predicate=True)
_define("isinf", "isinf", always(False), is_predicate=True)
_define("signbit", "signbit", _negative, always(False), is_predicate=True)
for _mode, _name, _alias in (("shl", "left", "l"), ("shr", "right", "r")):
    for _suffix in ("Tensor", "Tensor_Scalar", "Scalar_Tensor"):
        _define(f"bitwise_{_name}_shift.{_suffix}", _mode)
    _define(f"__{_alias}shift__.Tensor __{_alias}shift__.Scalar", _mode)


def _factor(op: Op, y: Operand, dtype: DType) -> Value:
    """A lone number reaches a product or a quotient without rounding to f16 or bf16."""
    is_lone = not isinstance(y, Value) or not y.shape
    return op.promote(y, widened(dtype) if is_lone else dtype)


def _scaled(op: Op, y: Operand, alpha: float) -> Value:
    # The CPU's kernel rounds a number to the tensor's type first, and CUDA's does not.
    is_on_cpu = op.node.meta["val"].is_cpu
    dtype = op.dtype if is_on_cpu else widened(op.dtype)
    value = op.promote(y, op.dtype if isinstance(y, Value) else dtype)
    if alpha == 1:
        return value
    op.require_fit(alpha, op.dtype)
    return op.apply("and" if dtype == BOOL else "mul", value, op.promote(alpha, dtype))


@lowers("add.Tensor add.Scalar")
def _add(op: Op, x: Operand, y: Operand, alpha: float = 1) -> Value:
    mode = "or" if op.dtype == BOOL else "add"
    return op.apply(mode, op.promote(x, op.dtype), _scaled(op, y, alpha))


@lowers("sub.Tensor sub.Scalar")
def _subtract(op: Op, x: Operand, y: Operand, alpha: float = 1) -> Value:
    return op.apply("sub", op.promote(x, op.dtype), _scaled(op, y, alpha))


@lowers("rsub.Tensor rsub.Scalar")
def _subtract_from(op: Op, x: Operand, y: Operand, alpha: float = 1) -> Any:
    return _subtract(op, y, x, alpha)


@lowers("mul.Tensor mul.Scalar")
def _multiply(op: Op, x: Operand, y: Operand) -> Value:
    mode = "and" if op.dtype == BOOL else "mul"
    return op.apply(mode, op.promote(x, op.dtype), _factor(op, y, op.dtype))


def _integer_divisor(op: Op, y: Operand) -> Value:
    """Kernels give 0 where PyTorch raises an error."""
    divisor = op.node.args[1]
    if isinstance(divisor, Node) or np.array(divisor).astype(op.dtype) == 0:
        raise UnsupportedError("an integer divisor may be 0")
    return op.promote(y, op.dtype)


@lowers("div.Tensor div.Scalar div.Tensor_mode div.Scalar_mode")
def _divide(op: Op, x: Operand, y: Operand, rounding_mode: str | None = None) -> Value:
    dividend = op.promote(x, op.dtype)
    if not is_float(op.dtype):
        return op.apply(f"{rounding_mode}_div", dividend, _integer_divisor(op, y))
    if rounding_mode and widened(op.dtype) != op.dtype:
        raise UnsupportedError("PyTorch's kernels differ on where they round")
    mode = "floor_divide" if rounding_mode == "floor" else "true_div"
    quotient = op.apply(mode, dividend, _factor(op, y, op.dtype))
    return op.apply("trunc", quotient) if rounding_mode == "trunc" else quotient


@lowers("floor_divide floor_divide.Scalar")
def _floor_divide(op: Op, x: Operand, y: Operand) -> Any:
    return _divide(op, x, y, "floor")


def _define_remainder(overloads: str, floats: str, integers: str) -> None:
    @lowers(overloads)
    def _lower(op: Op, x: Operand, y: Operand) -> Value:
        dividend = op.promote(x, op.dtype)
        if is_float(op.dtype):
            return op.apply(floats, dividend, op.promote(y, op.dtype))
        return op.apply(integers, dividend, _integer_divisor(op, y))


_define_remainder("fmod.Tensor fmod.Scalar", "mod", "trunc_mod")
_define_remainder(
    "remainder.Tensor remainder.Scalar remainder.Scalar_Tensor", "remainder", "mod"
)

_define("pow.Tensor_Tensor pow.Scalar", "pow")

# The exponents that PyTorch's kernels treat apart. Negative ones are reciprocals.
_POWERS: dict[float, Formula] = {
    0.5: lambda graph, x: graph.elemwise("sqrt", x),
    1: same,
    2: lambda graph, x: graph.elemwise("mul", x, x),
    3: lambda graph, x: graph.elemwise("mul", graph.elemwise("mul", x, x), x),
}


@lowers("pow.Tensor_Scalar")
def _power(op: Op, x: Value, exponent: float) -> Value:
    op.require_fit(exponent, op.dtype)
    if not is_float(op.dtype) and (op.dtype == BOOL or exponent < 0):
        raise UnsupportedError("PyTorch has rules of its own for this power")
    base = op.promote(x, op.dtype)
    if abs(exponent) not in _POWERS or exponent == -3:
        return op.apply("pow", base, op.promote(exponent, op.dtype))
    power: Value = _POWERS[abs(exponent)](op.graph, base)
    return power if exponent > 0 else op.apply("true_div", 1, power)


@lowers("clamp clamp.Tensor clamp_min clamp_min.Tensor")
def _clamp(
    op: Op, x: Value, min: Operand | None = None, max: Operand | None = None
) -> Value:
    x = op.convert(x, op.dtype)
    for mode, bound in (("max", min), ("min", max)):
        op.require_fit(bound, op.dtype)
        if bound is not None:
            x = op.apply(mode, x, op.convert(bound, op.dtype))
    return x


@lowers("clamp_max clamp_max.Tensor")
def _clamp_above(op: Op, x: Value, max: Operand) -> Any:
    return _clamp(op, x, None, max)


@lowers("where.self")
def _where(op: Op, condition: Value, x: Value, y: Value) -> Value:
    choices = (op.convert(z, op.dtype) for z in (x, y))
    return op.apply("select", op.convert(condition, BOOL), *choices)


@lowers("masked_fill.Scalar masked_fill.Tensor")
def _masked_fill(op: Op, x: Value, mask: Value, value: Operand) -> Value:
    op.require_fit(value, op.dtype)
    return op.apply("select", mask, op.convert(value, op.dtype), x)


@lowers("gelu")
def _gelu(op: Op, x: Value, approximate: str = "none") -> Value:
    """Unlike PyTorch's decomposition, these forms do not cancel for a negative x."""
    x = op.promote(x, op.dtype)
    return op.apply("gelu", x) if approximate == "none" else tanh_gelu(op.graph, x)


@lowers("clone lift_fresh_copy _to_copy prims::convert_element_type")
def _copy(
    op: Op, x: Value, *_: Any, pin_memory: bool | None = None, **__: Any
) -> Value:
    """The node's example has the type and the layout."""
    if pin_memory:
        raise UnsupportedError("the result is pinned")
    return x


@lowers("copy")
def _copy_like(op: Op, like: Value, x: Operand, non_blocking: bool = False) -> Value:
    return op.graph.broadcast(op.convert(x, op.dtype), like.shape)
