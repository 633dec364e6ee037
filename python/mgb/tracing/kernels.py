"""What each ufunc computes, on operands that have the types of NumPy's loop."""

import math
import sys
from typing import Any

import numpy as np

from ..dtypes import BOOL, widened
from ..formulas import Formula, always, by_kind, same
from ..graph import Graph, Value


def _rounded_once(formula: Formula) -> Formula:
    """f16 and bf16 go through a formula's steps in f32."""

    def kernel(graph: Graph, *operands: Value) -> Value:
        dtype = operands[0].dtype
        wide = (graph.cast(x, widened(dtype)) for x in operands)
        return graph.cast(formula(graph, *wide), dtype)

    return kernel


def _logical(mode: str) -> Formula:
    return lambda graph, *xs: graph.elemwise(mode, *(graph.cast(x, BOOL) for x in xs))


def _comparison(mode: str) -> Formula:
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


def _scaled(numerator: float, denominator: float) -> Formula:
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


_floor_divide = by_kind("floor_divide", "floor_div")
_remainder = by_kind("remainder", "mod")

_NAMED_AS_MODES = """
    acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh exp exp2 expm1 hypot
    log log10 log1p log2 signbit sin sinh sqrt square tan tanh
"""

NUMPY_KERNELS: dict[Any, Formula] = {
    **{getattr(np, name): by_kind(name) for name in _NAMED_AS_MODES.split()},
    np.add: by_kind("add", bools="or"),
    np.subtract: by_kind("sub"),
    np.multiply: by_kind("mul", bools="and"),
    np.divide: by_kind("true_div"),
    np.floor_divide: _floor_divide,
    np.remainder: _remainder,
    np.divmod: lambda *args: (_floor_divide(*args), _remainder(*args)),
    np.fmod: by_kind("mod", "trunc_mod"),
    np.power: by_kind("pow"),
    np.float_power: by_kind("pow"),
    np.reciprocal: lambda graph, x: by_kind("true_div", "trunc_div")(
        graph, graph.constant(1, x.dtype), x
    ),
    np.negative: by_kind("negate"),
    np.positive: same,
    np.conjugate: same,
    np.absolute: by_kind("abs", bools=same),
    np.fabs: by_kind("abs"),
    np.maximum: by_kind("max"),
    np.minimum: by_kind("min"),
    np.fmax: by_kind("fmax", "max"),
    np.fmin: by_kind("fmin", "min"),
    np.floor: by_kind("floor", same),
    np.ceil: by_kind("ceil", same),
    np.trunc: by_kind("trunc", same),
    np.rint: by_kind("round_even"),
    np.sign: _sign,
    np.modf: _modf,
    np.heaviside: _heaviside,
    np.logaddexp: by_kind("log_sum_exp"),
    np.deg2rad: _scaled(math.pi, 180),
    np.radians: _scaled(math.pi, 180),
    np.rad2deg: _scaled(180, math.pi),
    np.degrees: _scaled(180, math.pi),
    np.isnan: by_kind("isnan", always(False)),
    np.isinf: by_kind("isinf", always(False)),
    np.isfinite: by_kind("isfinite", always(True)),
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
    np.bitwise_and: by_kind("and"),
    np.bitwise_or: by_kind("or"),
    np.bitwise_xor: by_kind("xor"),
    np.invert: by_kind("not"),
    np.left_shift: by_kind("shl"),
    np.right_shift: by_kind("shr"),
}

# By name, as SciPy need not be installed.
SCIPY_KERNELS: dict[str, Formula] = {
    **{name: by_kind(name) for name in ("erf", "erfc", "erfinv", "erfcinv")},
    "expit": by_kind("sigmoid"),
    "log_expit": by_kind("logsigmoid"),
    "ndtr": _normal_cdf,
}


def kernel_of(ufunc: np.ufunc) -> Formula | None:
    if ufunc in NUMPY_KERNELS:
        return NUMPY_KERNELS[ufunc]
    if getattr(sys.modules.get("scipy.special._ufuncs"), ufunc.__name__, None) is ufunc:
        return SCIPY_KERNELS.get(ufunc.__name__)
    return None
