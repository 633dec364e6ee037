"""What each ufunc computes, on operands that have the types of NumPy's loop."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ..graph import Graph, Value

Kernel = Callable[..., Any]  # Takes a graph and values, and gives one or two values.

_F32 = np.dtype(np.float32)


def _mode(
    floats: str | Kernel, integers: str | Kernel = "", bools: str | Kernel = ""
) -> Kernel:
    """Each kind of element takes the mode of the kind before it, unless it has one."""
    integers = integers or floats
    by_kind = {"i": integers, "u": integers, "b": bools or integers}

    def kernel(graph: Graph, *operands: Value) -> Any:
        mode = by_kind.get(operands[0].dtype.kind, floats)
        return (
            graph.elemwise(mode, *operands)
            if isinstance(mode, str)
            else mode(graph, *operands)
        )

    return kernel


def _rounded_once(formula: Kernel) -> Kernel:
    """f16 and bf16 go through a formula's steps in f32."""

    def kernel(graph: Graph, *operands: Value) -> Value:
        dtype = operands[0].dtype
        wide = _F32 if dtype.itemsize < _F32.itemsize else dtype
        return graph.cast(
            formula(graph, *(graph.cast(x, wide) for x in operands)), dtype
        )

    return kernel


def _same(graph: Graph, x: Value) -> Value:
    return x


def _always(answer: bool) -> Kernel:
    return lambda graph, x: graph.broadcast(
        graph.constant(answer, np.dtype(bool)), x.shape
    )


def _logical(mode: str) -> Kernel:
    return lambda graph, *xs: graph.elemwise(
        mode, *(graph.cast(x, np.dtype(bool)) for x in xs)
    )


def _comparison(mode: str) -> Kernel:
    def kernel(graph: Graph, x: Value, y: Value) -> Value:
        if x.dtype == y.dtype:
            return graph.elemwise(mode, x, y)
        # NumPy compares int64 with uint64 exactly.
        negative = graph.elemwise("lt", x if x.dtype.kind == "i" else y, 0)
        zero, one = (graph.constant(n, np.dtype(np.uint64)) for n in (0, 1))
        ordered = (
            graph.elemwise(
                "select",
                negative,
                zero if z.dtype.kind == "i" else one,
                graph.cast(z, zero.dtype),
            )
            for z in (x, y)
        )
        return graph.elemwise(mode, *ordered)

    return kernel


def _scaled(numerator: float, denominator: float) -> Kernel:
    def formula(graph: Graph, x: Value) -> Value:
        return graph.elemwise(
            "mul", x, x.dtype.type(numerator) / x.dtype.type(denominator)
        )

    return _rounded_once(formula)


def _sign(graph: Graph, x: Value) -> Value:
    sign = graph.elemwise("sign", x)
    # ml_dtypes keeps the sign of a zero, which NumPy does not.
    return graph.elemwise("copysign", sign, x) if x.dtype.name == "bfloat16" else sign


def _heaviside(graph: Graph, x: Value, at_zero: Value) -> Value:
    step = graph.elemwise("max", graph.elemwise("sign", x), 0)
    return graph.elemwise("select", graph.elemwise("eq", x, 0), at_zero, step)


def _modf(graph: Graph, x: Value) -> tuple[Value, Value]:
    whole = graph.elemwise("trunc", x)
    part = graph.elemwise(
        "select", graph.elemwise("isinf", x), 0, graph.elemwise("sub", x, whole)
    )
    return graph.elemwise("copysign", part, x), whole


def _normal_cdf(graph: Graph, x: Value) -> Value:
    tail = graph.elemwise("erfc", graph.elemwise("mul", x, -math.sqrt(0.5)))
    return graph.elemwise("mul", tail, 0.5)


_floor_divide = _mode("floor_divide", "floor_div")
_remainder = _mode("remainder", "mod")

_NAMED_AS_MODES = """
    acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh exp exp2 expm1 hypot
    log log10 log1p log2 signbit sin sinh sqrt square tan tanh
"""

NUMPY_KERNELS: dict[Any, Kernel] = {
    **{getattr(np, name): _mode(name) for name in _NAMED_AS_MODES.split()},
    np.add: _mode("add", bools="or"),
    np.subtract: _mode("sub"),
    np.multiply: _mode("mul", bools="and"),
    np.divide: _mode("true_div"),
    np.floor_divide: _floor_divide,
    np.remainder: _remainder,
    np.divmod: lambda *args: (_floor_divide(*args), _remainder(*args)),
    np.fmod: _mode("mod", "trunc_mod"),
    np.power: _mode("pow"),
    np.float_power: _mode("pow"),
    np.reciprocal: lambda graph, x: _mode("true_div", "trunc_div")(
        graph, graph.constant(1, x.dtype), x
    ),
    np.negative: _mode("negate"),
    np.positive: _same,
    np.conjugate: _same,
    np.absolute: _mode("abs", bools=_same),
    np.fabs: _mode("abs"),
    np.maximum: _mode("max"),
    np.minimum: _mode("min"),
    np.fmax: _mode("fmax", "max"),
    np.fmin: _mode("fmin", "min"),
    np.floor: _mode("floor", _same),
    np.ceil: _mode("ceil", _same),
    np.trunc: _mode("trunc", _same),
    np.rint: _mode("round_even"),
    np.sign: _sign,
    np.modf: _modf,
    np.heaviside: _heaviside,
    np.logaddexp: _mode("log_sum_exp"),
    np.deg2rad: _scaled(math.pi, 180),
    np.radians: _scaled(math.pi, 180),
    np.rad2deg: _scaled(180, math.pi),
    np.degrees: _scaled(180, math.pi),
    np.isnan: _mode("isnan", _always(False)),
    np.isinf: _mode("isinf", _always(False)),
    np.isfinite: _mode("isfinite", _always(True)),
    np.less: _comparison("lt"),
    np.less_equal: _comparison("leq"),
    np.greater: _comparison("gt"),
    np.greater_equal: _comparison("geq"),
    np.equal: _comparison("eq"),
    np.not_equal: _comparison("neq"),
    np.logical_and: _logical("and"),
    np.logical_or: _logical("or"),
    np.logical_xor: _logical("xor"),
    np.logical_not: _logical("not"),
    np.bitwise_and: _mode("and"),
    np.bitwise_or: _mode("or"),
    np.bitwise_xor: _mode("xor"),
    np.invert: _mode("not"),
    np.left_shift: _mode("shl"),
    np.right_shift: _mode("shr"),
}

# By name, as SciPy need not be installed.
SCIPY_KERNELS: dict[str, Kernel] = {
    **{name: _mode(name) for name in ("erf", "erfc", "erfinv", "erfcinv")},
    "expit": _mode("sigmoid"),
    "log_expit": _mode("logsigmoid"),
    "ndtr": _normal_cdf,
}


def kernel_of(ufunc: np.ufunc) -> Kernel | None:
    if ufunc in NUMPY_KERNELS:
        return NUMPY_KERNELS[ufunc]
    if getattr(sys.modules.get("scipy.special._ufuncs"), ufunc.__name__, None) is ufunc:
        return SCIPY_KERNELS.get(ufunc.__name__)
    return None
