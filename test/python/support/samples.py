"""Inputs: the values at which functions go wrong, and random ones."""

import math

import ml_dtypes
import numpy as np

from .dtypes import FLOATS, HALVES, bits_of, f64, from_bits, i1

# Around each vector width, so that a value lands in full vectors and in tails.
LENGTHS = (1, 3, 7, 8, 15, 16, 17, 65)

# Ties, kinks of the piecewise modes, multiples of pi, and where exp, cosh, tanh and
# erfc overflow, underflow or saturate in f32 and f64.
_LANDMARKS = (
    *(1e-30, 1e-8, 1e-7, 1e-3, 0.1, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 6, 7.5, 10),
    *(math.pi / 4, math.pi / 2, math.pi, 100 * math.pi, 24115104, 1e22),
    *(9.02, 10.05, 19.07, 26.6, 27.2, 87.3, 88.72, 89.41, 100, 103.9, 128, 149),
    *(708.3, 709.78, 710.47, 745.1, 1024, 1074),
    *(2.0**power for power in (7, 8, 10, 15, 16, 22, 23, 24, 31, 32, 52, 53, 63, 64)),
)


def extreme_values(dtype):
    """A short list, for trying every combination of operands."""
    if dtype == i1:
        return np.array([False, True])
    if dtype in FLOATS:
        info = ml_dtypes.finfo(dtype)
        limits = (info.smallest_subnormal, info.smallest_normal, info.max)
        magnitudes = np.array([0, 0.5, 1, 2, 3, *map(float, limits), np.inf])
        return np.concatenate([magnitudes, -magnitudes, [np.nan]]).astype(dtype)
    info = np.iinfo(dtype)
    near = (0, info.bits, info.max // 2, info.max, info.min)
    numbers = {n + step for n in near for step in (-1, 0, 1)} | {-7, -2, 2, 3, 6, 7}
    return np.array(sorted(n for n in numbers if info.min <= n <= info.max), dtype)


def special_values(dtype):
    """The extreme values, and the landmarks with their neighbours."""
    if dtype not in FLOATS:
        return extreme_values(dtype)
    landmarks = np.array(_LANDMARKS).astype(dtype)
    bits = bits_of(landmarks[np.isfinite(landmarks) & (landmarks > 0)])
    near = from_bits(np.concatenate([bits - 1, bits, bits + 1]), dtype)
    return np.concatenate([extreme_values(dtype), near, -near])


def random_bits(rng, dtype, shape):
    """Any value of the type, but a signalling NaN. Each exponent is as likely."""
    if dtype == i1:
        return np.asarray(rng.random(shape) < 0.5)
    unsigned = f"u{dtype.itemsize}"
    bits = rng.integers(2 ** (8 * dtype.itemsize), size=shape, dtype=unsigned)
    return _quieten(from_bits(bits, dtype))


def ordinary(rng, dtype, shape):
    """Values of the size that real data has."""
    if dtype == i1:
        return random_bits(rng, dtype, shape)
    if dtype in FLOATS:
        return np.asarray(rng.standard_normal(shape)).astype(dtype)
    return rng.integers(0 if dtype.kind == "u" else -20, 20, shape, dtype)


def mixed(rng, dtype, shape):
    """Mostly ordinary values, with extreme and arbitrary ones among them."""
    kinds = [
        ordinary(rng, dtype, shape),
        np.asarray(rng.choice(extreme_values(dtype), shape)),
        random_bits(rng, dtype, shape),
    ]
    kind = rng.choice(3, shape, p=[0.8, 0.1, 0.1])
    return np.where(kind == 0, kinds[0], np.where(kind == 1, kinds[1], kinds[2]))


def without_zeros(rng, dtype, shape):
    """Values that keep a product from being 0, and a max from being either zero."""
    if dtype in FLOATS:
        return scattered(rng, dtype, shape, -0.5, 0.5)
    values = random_bits(rng, dtype, shape)
    return values if dtype == i1 else values | 1


def whole_range(rng, dtype, arity, count):
    """1-D operands that cover a mode's domain, `count` random ones of each kind."""
    if arity == 1 and dtype in HALVES:
        return [_quieten(from_bits(np.arange(2**16), dtype))]
    values = special_values(dtype) if arity == 1 else extreme_values(dtype)
    grids = np.meshgrid(*[values[:: 2 if arity > 3 else 1]] * arity)

    def random_parts():
        yield random_bits(rng, dtype, count)
        yield ordinary(rng, dtype, count)
        if dtype in FLOATS:
            yield rng.choice(special_values(dtype), count)
            yield scattered(rng, dtype, count, -12, 10)
            yield (1 + scattered(rng, f64, count, -30, 0)).astype(dtype)

    return [np.concatenate([grid.ravel(), *random_parts()]) for grid in grids]


def scattered(rng, dtype, count, low, high):
    """Floats of both signs, with magnitudes spread from 2**low to 2**high."""
    magnitudes = np.exp2(rng.uniform(low, high, count))
    return (magnitudes * rng.choice([-1, 1], count)).astype(dtype)


def _quieten(array):
    if array.dtype not in FLOATS:
        return array
    return np.where(np.isnan(array), np.array(np.nan, array.dtype), array)
