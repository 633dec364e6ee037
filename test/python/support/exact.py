"""References for casts, and for the primitive modes that have one right answer."""

import operator

import numpy as np

from .dtypes import FLOATS, INTS, bf16, compute_type, f32, f64, i1, round_to, widen
from .graph import result_type


def _round_half_away(x):
    whole = np.abs(np.trunc(x))
    return np.copysign(whole + (np.abs(x) - whole >= 0.5), x)


# NumPy's own functions, for any type that a mode allows.
_NUMPY = {
    "abs": np.abs,
    "add": np.add,
    "and": np.bitwise_and,
    "ceil": np.ceil,
    "copysign": np.copysign,
    "eq": np.equal,
    "floor": np.floor,
    "floor_div": lambda x, y: np.floor(x / y),
    "floor_divide": np.floor_divide,
    "geq": np.greater_equal,
    "gt": np.greater,
    "leq": np.less_equal,
    "lt": np.less,
    "max": np.maximum,
    "min": np.minimum,
    "mod": np.fmod,
    "mul": np.multiply,
    "negate": np.negative,
    "neq": np.not_equal,
    "not": np.invert,
    "or": np.bitwise_or,
    "remainder": np.remainder,
    "round": _round_half_away,
    "round_even": np.rint,
    "select": np.where,
    "signbit": np.signbit,
    "sqrt": np.sqrt,
    "sub": np.subtract,
    "true_div": np.divide,
    "trunc": np.trunc,
    "xor": np.bitwise_xor,
}


def _power(x, y, info):
    if y < 0:
        return x ** (y % 2) if abs(x) == 1 else 0
    return pow(x, y, 2**info.bits)


def _shift(direction):
    return lambda x, y, info: direction(x, y if 0 <= y < info.bits else info.bits)


def _rounded_high_product(x, y, info):
    k = info.max.bit_length()
    return min((x * y + 2 ** (k - 1)) >> k, info.max)


def _truncated_quotient(x, y):
    return x // y if (x < 0) == (y < 0) else -(-x // y)


# Integer modes that NumPy lacks or leaves undefined, on Python's unbounded integers.
_UNBOUNDED = {
    "floor_div": lambda x, y, _: x // y if y else 0,
    "mod": lambda x, y, _: x % y if y else 0,
    "pow": _power,
    "rmulh": _rounded_high_product,
    "shl": _shift(operator.lshift),
    "shr": _shift(operator.rshift),
    "trunc_div": lambda x, y, _: _truncated_quotient(x, y) if y else 0,
    "trunc_mod": lambda x, y, _: x - y * _truncated_quotient(x, y) if y else 0,
}


def covers(mode, dtype):
    return mode in _NUMPY or (dtype in INTS and mode in _UNBOUNDED)


def apply(mode, *operands):
    dtype = operands[-1].dtype
    if dtype in INTS and mode in _UNBOUNDED:
        function, info = _UNBOUNDED[mode], np.iinfo(dtype)
        wrapped = np.frompyfunc(lambda x, y: function(x, y, info) % 2**64, 2, 1)
        result = wrapped(*(x.astype(object) for x in operands))
        return np.asarray(result, np.uint64).astype(dtype)
    result = _NUMPY[mode](*(x.astype(compute_type(x.dtype)) for x in operands))
    return np.asarray(result).astype(result_type(mode, dtype))


def cast(array, dtype):
    if array.dtype not in FLOATS:
        return (array.astype(f32) if dtype == bf16 else array).astype(dtype)
    if dtype in FLOATS:
        return np.asarray(round_to(widen(array), dtype))
    if dtype == i1:
        return np.asarray(array.astype(f64) != 0)
    info = np.iinfo(dtype)
    limits = widen(np.array([info.min, info.max], dtype))
    return np.asarray(np.clip(np.nan_to_num(widen(array)), *limits)).astype(dtype)
