"""What each composite mode means, written without regard to its decomposition.

The formulas take long doubles, or integers, which wrap as they should.
"""

import numpy as np

from . import maths
from .dtypes import f64


def _sigmoid(x):
    return 1 / (1 + np.exp(-x))


def _normal_density(x):
    return np.exp(-x * x / 2) / np.sqrt(8 * np.arctan(np.longdouble(1)))


def _normal_distribution(x):
    z = -x / np.sqrt(np.longdouble(2))
    return maths.estimate("erfc", z.astype(f64)) / 2


def _relu(x):
    return np.where(x <= 0, 0, x)


def _clip(x, low, high):
    return np.minimum(np.maximum(x, low), high)


def _h_swish(x):
    return x * _clip(x + 3, 0, 6) / 6


# These only choose between values, with at most one rounding: they are exact.
SELECTIONS = {
    "abs_grad": lambda x, y: np.where(x > 0, y, -y),
    "clip": _clip,
    "cond_leq_mov": lambda x, y, z: np.where(x <= y, z, 0),
    "cond_lt_mov": lambda x, y, z: np.where(x < y, z, 0),
    "fmax": np.fmax,
    "fmin": np.fmin,
    "isfinite": np.isfinite,
    "isinf": np.isinf,
    "isnan": np.isnan,
    "prelu": lambda x, y: np.where(x > 0, x, x * y),
    "prelu_grad": lambda x, y, z: np.where(x >= 0, y, y * z),
    "relu": _relu,
    "relu6": lambda x: _clip(x, 0, 6),
    "relu6_grad": lambda x, y: np.where((x <= 0) | (x >= 6), 0, y),
    "sign": np.sign,
    "square": lambda x: x * x,
    "switch_gt0": lambda x, y: np.where(x > 0, y, 0),
}

ARITHMETIC = {
    "acosh_grad": lambda x, y: y / np.sqrt(x * x - 1),
    "asinh_grad": lambda x, y: y / np.sqrt(x * x + 1),
    "atanh_grad": lambda x, y: y / (1 - x * x),
    "fast_tanh": lambda x: x * (27 + x * x) / (27 + 9 * x * x),
    "fast_tanh_grad": lambda x, y: y * (x * x - 9) ** 2 / (9 * (x * x + 3) ** 2),
    "fuse_add_h_swish": lambda x, y: _h_swish(x + y),
    "fuse_add_relu": lambda x, y: _relu(x + y),
    "fuse_add_sigmoid": lambda x, y: _sigmoid(x + y),
    "fuse_add_tanh": lambda x, y: np.tanh(x + y),
    "fuse_mul_add3": lambda x, y, z: x * y + z,
    "fuse_mul_add4": lambda x, y, z, w: x * y + z * w,
    "gelu": lambda x: x * _normal_distribution(x),
    "gelu_grad": lambda x, y: y * (_normal_distribution(x) + x * _normal_density(x)),
    "h_swish": _h_swish,
    "h_swish_grad": lambda x, y: np.select(
        [x < -3, x > 3], [0, y], y * (2 * x + 3) / 6
    ),
    "hsigmoid": lambda x: _clip((x + 3) / 6, 0, 1),
    "hsigmoid_grad": lambda x, y: np.where((x <= -3) | (x >= 3), 0, y / 6),
    "log_sum_exp": np.logaddexp,
    "logsigmoid": lambda x: -np.logaddexp(0, -x),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": _sigmoid,
    "sigmoid_grad": lambda x, y: x * (1 - x) * y,
    "silu": lambda x: x * _sigmoid(x),
    "silu_grad": lambda x, y: y * _sigmoid(x) * (1 + x * (1 - _sigmoid(x))),
    "softplus": lambda x: np.logaddexp(0, x),
    "softplus_grad": lambda x, y: y * _sigmoid(x),
    "tanh_grad": lambda x, y: (1 - x * x) * y,
}

FORMULAS = SELECTIONS | ARITHMETIC
