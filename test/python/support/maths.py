"""References for the maths functions, and the error that each is allowed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import ml_dtypes
import mpmath
import numpy as np
import scipy.special

from . import samples
from .dtypes import HALVES, f32, f64, widen
from .modes import MODES

_mp = mpmath.mp.clone()
_mp.prec = 100


@dataclass(frozen=True)
class Function:
    double: Callable  # On f64 arrays, with C99's special values.
    precise: Callable  # On mpmath's numbers, finite and not zero.
    f32_ulps: int = 2
    f64_ulps: int = 1


def _erfc(x):
    # mpmath overflows on huge arguments. By 200, erfc is far below any long double.
    return _mp.erfc(max(min(x, 200), -200))


def _double_erfinv(x):
    return np.copysign(scipy.special.erfinv(x), x)  # SciPy loses the sign of zero.


def _double_erfcinv(x):
    # SciPy gives infinity for the least subnormal, and -0 for 1.
    return scipy.special.erfcinv(np.where(x > 0, np.maximum(x, 1e-323), x)) + 0.0


def _erfcinv(x):
    if x > 1e-3:
        return _mp.erfinv(1 - x)
    # 1 - x would cancel, so solve in logarithms instead.
    guess = _mp.sqrt(-_mp.log(x))
    return _mp.findroot(lambda y: _mp.log(_mp.erfc(y) / x), guess)


FUNCTIONS = {
    "acos": Function(np.arccos, _mp.acos),
    "acosh": Function(np.arccosh, _mp.acosh),
    "asin": Function(np.arcsin, _mp.asin),
    "asinh": Function(np.arcsinh, _mp.asinh),
    "atan": Function(np.arctan, _mp.atan),
    "atan2": Function(np.arctan2, _mp.atan2),
    "atanh": Function(np.arctanh, _mp.atanh),
    "cbrt": Function(np.cbrt, lambda x: _mp.sign(x) * _mp.cbrt(abs(x)), 2, 2),
    "cos": Function(np.cos, _mp.cos),
    "cosh": Function(np.cosh, _mp.cosh),
    "erf": Function(np.vectorize(math.erf, [f64]), _mp.erf, 4, 4),
    "erfc": Function(np.vectorize(math.erfc, [f64]), _erfc, 4, 4),
    "erfcinv": Function(_double_erfcinv, _erfcinv, 4, 4),
    "erfinv": Function(_double_erfinv, _mp.erfinv, 4, 4),
    "exp": Function(np.exp, _mp.exp),
    "exp2": Function(np.exp2, lambda x: _mp.power(2, x)),
    "expm1": Function(np.expm1, _mp.expm1),
    "hypot": Function(np.hypot, _mp.hypot),
    "log": Function(np.log, _mp.log),
    "log10": Function(np.log10, _mp.log10),
    "log1p": Function(np.log1p, _mp.log1p),
    "log2": Function(np.log2, lambda x: _mp.log(x, 2)),
    "pow": Function(np.float_power, _mp.power),
    "sin": Function(np.sin, _mp.sin),
    "sinh": Function(np.sinh, _mp.sinh),
    "tan": Function(np.tan, _mp.tan),
    "tanh": Function(np.tanh, _mp.tanh, 2, 2),
}


# What OpenCL's full profile allows its built-in functions, in f32 and f64 alike.
# Every GPU's library is held to it.
GPU_ULPS = {
    name: ulps
    for ulps, names in {
        2: "cbrt log1p",
        3: "exp exp2 expm1 log log10 log2",
        4: "acos acosh asin asinh cos cosh sin sinh",
        5: "atan atanh tan tanh",
        6: "atan2",
        16: "erf erfc pow",
    }.items()
    for name in names.split()
}


def allowed_ulps(mode, dtype, on_gpu=False):
    function = FUNCTIONS[mode]
    if on_gpu and mode in GPU_ULPS:
        ulps = GPU_ULPS[mode]
        function = replace(function, f32_ulps=ulps, f64_ulps=ulps)
    if dtype in HALVES:  # The f32 function, and one more rounding.
        lost_bits = np.finfo(f32).nmant - ml_dtypes.finfo(dtype).nmant
        return 0.5 + function.f32_ulps / 2**lost_bits
    return function.f32_ulps if dtype == f32 else function.f64_ulps


def _powers(rng, dtype, count):
    """Bases and exponents with powers across the range, and near its ends."""
    largest = np.log(float(np.finfo(dtype).max))
    margin = np.abs(samples.scattered(rng, f64, count, -30, 5))
    sizes = np.append(largest - margin, rng.uniform(0, largest + 40, 2 * count))
    logarithm = rng.choice([-1, 1], sizes.size) * sizes
    base = rng.uniform(0.7, rng.choice([0.72, 1.5, 100], sizes.size)).astype(dtype)
    exponent = (logarithm / np.log(base.astype(f64))).astype(dtype)
    return [np.append(base, -base), np.append(exponent, np.rint(exponent))]


def hard_arguments(rng, mode, dtype, count):
    """Operands over the whole range, and where algorithms change course or cancel.

    They are shuffled, so that ordinary lanes share vectors with rare ones.
    """
    arity = MODES[mode].arity
    parts = [samples.whole_range(rng, dtype, arity, count)]
    parts += [rng.uniform(-size, size, (arity, 2 * count)) for size in (1, 4)]
    if mode == "pow":
        parts.append(_powers(rng, dtype, count))
    if arity == 1:
        exp_overflows = np.log(float(np.finfo(dtype).max))
        parts.append([exp_overflows + rng.uniform(-4, 1, count)])
        parts.append([samples.scattered(rng, dtype, count, -64, -24)])
        parts.append([rng.uniform(-45, 45, count)])
    if mode in ("sin", "cos", "tan"):
        turns = np.rint(samples.scattered(rng, f64, 2 * count, 0, 21))
        parts.append([turns * np.arccos(np.longdouble(0))])
        parts.append([samples.scattered(rng, dtype, count, 10, 21)])
    operands = np.concatenate(parts, axis=1, dtype=dtype)
    return list(rng.permutation(operands, axis=1).copy())


def estimate(mode, *operands):
    """The function in f64: an oracle for narrower types, an estimate for f64."""
    return widen(FUNCTIONS[mode].double(*(x.astype(f64) for x in operands)))


def reference(mode, *operands):
    """The function of 1-D operands, as long doubles, far more precise than they are."""
    result = estimate(mode, *operands)
    if operands[0].dtype.itemsize < f64.itemsize:
        return result
    operands = np.stack(operands).astype(f64)
    regular = (np.isfinite(operands) & (operands != 0)).all(axis=0)
    for i in np.flatnonzero(regular & np.isfinite(result)):
        precise = FUNCTIONS[mode].precise(*map(_mp.mpf, operands[:, i]))
        result[i] = np.copysign(_to_long_double(precise), result[i])
    return result


def _to_long_double(number):
    fraction, exponent = _mp.frexp(number)
    head = float(fraction)
    fraction = np.longdouble(head) + float(fraction - head)
    return np.ldexp(fraction, max(exponent, -(2**20)))
