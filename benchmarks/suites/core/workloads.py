"""The NumPy source, inputs and tolerance of each workload."""

import math

import numpy as np
from scipy import special

from ..workload import Array, Draw, workload

ROW = 1024


@workload("a·b·c", lambda draw, n: draw.normals(3, n))
def product(a: Array, b: Array, c: Array) -> Array:
    return a * b * c


@workload("a·b + c", lambda draw, n: draw.normals(3, n))
def multiply_add(a: Array, b: Array, c: Array) -> Array:
    return a * b + c


@workload("Adam step", lambda draw, n: [*draw.normals(3, n), draw.normal(n) ** 2])
def adam(w: Array, g: Array, m: Array, v: Array) -> tuple[Array, ...]:
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    return w - 0.001 * m / (np.sqrt(v) + 1e-8), m, v


@workload("bias + GELU", lambda draw, n: [draw.normal(n // ROW, ROW), draw.normal(ROW)])
def bias_gelu(x: Array, bias: Array) -> Array:
    y = x + bias
    return 0.5 * y * (1 + special.erf(y * math.sqrt(0.5)))


@workload("SwiGLU", lambda draw, n: draw.normals(2, n))
def swiglu(a: Array, b: Array) -> Array:
    return a / (1 + np.exp(-a)) * b


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


@workload("LSTM gates", lambda draw, n: draw.normals(5, n), memory_bound=False)
def lstm(i: Array, f: Array, g: Array, o: Array, c: Array) -> tuple[Array, Array]:
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    return sigmoid(o) * np.tanh(c), c


@workload("softmax", lambda draw, n: [draw.normal(n // ROW, ROW, std=3)])
def softmax(x: Array) -> Array:
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


@workload(
    "add + layer norm",
    lambda draw, n: draw.normals(2, n // ROW, ROW) + draw.normals(2, ROW),
)
def layer_norm(x: Array, residual: Array, gain: Array, bias: Array) -> Array:
    y = x + residual
    y = y - y.mean(axis=-1, keepdims=True)
    return y / np.sqrt((y * y).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias


@workload("RMS norm", lambda draw, n: [draw.normal(n // ROW, ROW), draw.normal(ROW)])
def rms_norm(x: Array, gain: Array) -> Array:
    return x / np.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-5) * gain


def photograph(draw: Draw, n: int) -> list[Array]:
    side = math.isqrt(n)
    mean, std = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
    return [draw.pixels(1, side, side // 3, 3), mean, std]


@workload("u8 image to NCHW", photograph)
def image(x: Array, mean: Array, std: Array) -> Array:
    return ((x.astype(np.float32) / 255 - mean) / std).transpose(0, 3, 1, 2).copy()


@workload(
    "transpose + add", lambda draw, n: draw.normals(2, math.isqrt(n), math.isqrt(n))
)
def transpose_add(a: Array, b: Array) -> Array:
    return a.T + b


@workload(
    "column sums",
    lambda draw, n: [draw.normal(n // 256, 256), np.tanh(draw.normal(n // 256, 256))],
    tolerance=1e-4,  # Some peers add 65,536 terms one after another.
)
def column_sums(g: Array, y: Array) -> Array:
    return (g * (1 - y * y)).sum(axis=0)


def options(draw: Draw, n: int) -> list[Array]:
    return [draw.uniform(50, 150, n), draw.uniform(50, 150, n), draw.uniform(0.1, 5, n)]


def normal_cdf(x: Array) -> Array:
    return 0.5 * (1 + special.erf(x * math.sqrt(0.5)))


@workload("Black-Scholes", options, memory_bound=False)
def black_scholes(price: Array, strike: Array, years: Array) -> Array:
    spread = 0.3 * np.sqrt(years)
    d = (np.log(price / strike) + 0.065 * years) / spread
    discounted = strike * np.exp(-0.02 * years)
    return price * normal_cdf(d) - discounted * normal_cdf(d - spread)


def places(draw: Draw, n: int) -> list[Array]:
    """Latitudes and longitudes, spread evenly over the globe."""
    latitude = np.arcsin(draw.uniform(-1, 1, n, dtype=np.float64))
    return [latitude, draw.uniform(-np.pi, np.pi, n, dtype=np.float64)]


@workload(
    "haversine, f64",
    lambda draw, n: places(draw, n) + places(draw, n),
    tolerance=1e-11,  # The formula loses four digits near the antipode.
    memory_bound=False,
)
def haversine(lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    across = np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    return 12742 * np.arcsin(np.sqrt(np.sin((lat2 - lat1) / 2) ** 2 + across))
