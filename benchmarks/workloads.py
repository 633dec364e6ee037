"""Typical memory-bound functions, written once for NumPy and for JAX."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Array = Any


class Workload(NamedTuple):
    function: Callable[..., Any]
    arguments: list[Array]
    tolerance: float = 1e-5  # Relative to the largest element of each result.


def workloads(xp: Any, special: Any, size: int) -> dict[str, Workload]:
    """Over about `size` elements, which is a power of 4 from 1024."""
    rng = np.random.default_rng(0)

    def arrays(count: int, *shape: int, dtype: type = np.float32) -> list[Array]:
        return [(rng.random(shape) + 0.5).astype(dtype) for _ in range(count)]

    def adam(w: Array, g: Array, m: Array, v: Array) -> tuple[Array, ...]:
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g * g
        return w - 0.001 * m / (xp.sqrt(v) + 1e-8), m, v

    def bias_gelu(x: Array, bias: Array) -> Array:
        y = x + bias
        return 0.5 * y * (1 + special.erf(y * math.sqrt(0.5)))

    def sigmoid(x: Array) -> Array:
        return 1 / (1 + xp.exp(-x))

    def lstm(i: Array, f: Array, g: Array, o: Array, c: Array) -> tuple[Array, Array]:
        c = sigmoid(f) * c + sigmoid(i) * xp.tanh(g)
        return sigmoid(o) * xp.tanh(c), c

    def softmax(x: Array) -> Array:
        e = xp.exp(x - x.max(axis=-1, keepdims=True))
        return e / e.sum(axis=-1, keepdims=True)

    def layer_norm(x: Array, residual: Array, gain: Array, bias: Array) -> Array:
        y = x + residual
        y = y - y.mean(axis=-1, keepdims=True)
        return y / xp.sqrt((y * y).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias

    def rms_norm(x: Array, gain: Array) -> Array:
        return x / xp.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-5) * gain

    def image(x: Array, mean: Array, std: Array) -> Array:
        return ((x.astype(xp.float32) / 255 - mean) / std).transpose(0, 3, 1, 2)

    def black_scholes(price: Array, strike: Array, years: Array) -> Array:
        def cdf(x: Array) -> Array:
            return 0.5 * (1 + special.erf(x * math.sqrt(0.5)))

        spread = 0.3 * xp.sqrt(years)
        d = (xp.log(price / strike) + 0.065 * years) / spread
        return price * cdf(d) - strike * xp.exp(-0.02 * years) * cdf(d - spread)

    def haversine(lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
        across = xp.cos(lat1) * xp.cos(lat2) * xp.sin((lon2 - lon1) / 2) ** 2
        return 12742 * xp.arcsin(xp.sqrt(xp.sin((lat2 - lat1) / 2) ** 2 + across))

    rows, side = (size // 1024, 1024), math.isqrt(size)
    pixels = rng.integers(0, 256, (1, side, side // 3, 3), np.uint8)
    return {
        "a * b * c": Workload(lambda a, b, c: a * b * c, arrays(3, size)),
        "a * b + c": Workload(lambda a, b, c: a * b + c, arrays(3, size)),
        "Adam": Workload(adam, arrays(4, size)),
        "bias + GELU": Workload(bias_gelu, arrays(1, *rows) + arrays(1, 1024)),
        "SwiGLU": Workload(lambda a, b: a / (1 + xp.exp(-a)) * b, arrays(2, size)),
        "LSTM gates": Workload(lstm, arrays(5, size)),
        "softmax": Workload(softmax, arrays(1, *rows)),
        "layer norm": Workload(layer_norm, arrays(2, *rows) + arrays(2, 1024)),
        "RMS norm": Workload(rms_norm, arrays(1, *rows) + arrays(1, 1024)),
        "image": Workload(image, [pixels, *arrays(2, 3)]),
        "transpose + add": Workload(lambda a, b: a.T + b, arrays(2, side, side)),
        "column sums": Workload(
            lambda g, y: (g * (1 - y * y)).sum(axis=0),
            arrays(2, size // 256, 256),
            1e-4,
        ),
        "Black-Scholes": Workload(black_scholes, arrays(3, size)),
        "haversine": Workload(haversine, arrays(4, size, dtype=np.float64), 1e-12),
    }
