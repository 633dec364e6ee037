"""The NumPy source, inputs and tolerance of each workload."""

import math

import numpy as np

from ..workload import Array, Draw, workload

f64 = np.float64


def frame(n: int) -> tuple[int, int]:
    """An odd height and width, at about 3:4."""
    height = math.isqrt(3 * n // 4) | 1
    return height, n // height | 1


# Statistics


@workload(
    "standardise columns",
    lambda draw, n: [draw.normal(n // 53, 53, mean=10, std=3, dtype=f64)],
    tolerance=1e-11,
    memory_bound=False,
)
def standardise(x: Array) -> Array:
    return (x - x.mean(axis=0)) / x.std(axis=0)


def data_frame(draw: Draw, n: int) -> list[Array]:
    target = draw.normal(n // 37)
    return [np.asfortranarray(draw.normal(n // 37, 37) + target[:, None]), target]


@workload("correlate columns", data_frame, tolerance=1e-3, memory_bound=False)
def correlation(x: Array, target: Array) -> Array:
    x = x - x.mean(axis=0)
    y = (target - target.mean())[:, None]
    return (x * y).sum(axis=0) / np.sqrt((x * x).sum(axis=0) * (y * y).sum())


def observations(draw: Draw, n: int) -> list[Array]:
    return [*draw.normals(2, n - 3, dtype=f64), draw.uniform(0.5, 2, n - 3, dtype=f64)]


@workload("log-likelihood", observations, tolerance=1e-10)
def log_likelihood(x: Array, mean: Array, std: Array) -> Array:
    z = (x - mean) / std
    return np.sum(-0.5 * z**2 - np.log(std) - 0.5 * math.log(2 * math.pi))


def clusters(draw: Draw, n: int) -> list[Array]:
    """There are `n` differences between a point's coordinate and a centre's."""
    return [draw.normal(n // 50, 5, dtype=f64), draw.normal(10, 5, dtype=f64)]


@workload("nearest centre", clusters, tolerance=0, memory_bound=False)
def nearest_centre(points: Array, centres: Array) -> Array:
    return ((points[:, None, :] - centres) ** 2).sum(axis=-1).argmin(axis=1)


# Signals


@workload(
    "pan to i16 stereo",
    lambda draw, n: [draw.normal(n // 2 - 1, std=0.4), draw.uniform(0, 1, n // 2 - 1)],
    tolerance=1,
)
def pan(mono: Array, position: Array) -> Array:
    stereo = np.stack([mono * (1 - position), mono * position], axis=-1)
    return (np.clip(stereo, -1, 1) * 32767).astype(np.int16)


@workload(
    "i16 I/Q power, dB", lambda draw, n: [draw.normal(n - 2, std=4000).astype(np.int16)]
)
def iq_power(samples: Array) -> Array:
    i = samples[0::2].astype(np.float32) / 32768
    q = samples[1::2].astype(np.float32) / 32768
    return 10 * np.log10(i * i + q * q + 1e-12)


@workload("filter and decimate", lambda draw, n: [draw.normal(n - 1), draw.normal(7)])
def decimate(x: Array, taps: Array) -> Array:
    count = len(x) - len(taps) + 1
    return sum(taps[k] * x[k : k + count : 2] for k in range(len(taps)))


# Images


@workload(
    "u8 BGR to grey",
    lambda draw, n: [draw.pixels(*frame(n // 3), 3), np.array([77, 150, 29], np.int32)],
    tolerance=0,
)
def grey(bgr: Array, weights: Array) -> Array:
    rgb = bgr[..., ::-1].astype(np.int32)
    return (((rgb * weights).sum(axis=-1) + 128) >> 8).astype(np.uint8)


@workload("Sobel magnitude", lambda draw, n: [draw.pixels(*frame(n))])
def sobel(image: Array) -> Array:
    p = image.astype(np.float32)
    across = p[:, 2:] - p[:, :-2]
    down = p[2:] - p[:-2]
    gx = across[:-2] + 2 * across[1:-1] + across[2:]
    gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    return np.sqrt(gx**2 + gy**2)


def feature_maps(draw: Draw, n: int) -> list[Array]:
    side = 110 if n > 110**2 else 18
    return [draw.normal(n // side**2, side, side)]


@workload("2x2 max pool", feature_maps, tolerance=0)
def max_pool(x: Array) -> Array:
    maps, height, width = x.shape
    return x.reshape(maps, height // 2, 2, width // 2, 2).max(axis=(2, 4))


# Physics


@workload(
    "2-D heat step, f64",
    lambda draw, n: [draw.uniform(250, 350, *frame(n), dtype=f64)],
    tolerance=1e-13,
)
def heat(u: Array) -> Array:
    centre = u[1:-1, 1:-1]
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    return centre + 0.2 * (around - 4 * centre)


def wave_fields(draw: Draw, n: int) -> list[Array]:
    side = round(n ** (1 / 3))
    shape = side - 1, side, side + 1
    return [*draw.normals(2, *shape), draw.uniform(0.1, 0.5, *shape)]


@workload("3-D wave step", wave_fields)
def wave(u: Array, previous: Array, speed: Array) -> Array:
    s = slice(1, -1)
    around = u[:-2, s, s] + u[2:, s, s] + u[s, :-2, s] + u[s, 2:, s]
    laplacian = around + u[s, s, :-2] + u[s, s, 2:] - 6 * u[s, s, s]
    return 2 * u[s, s, s] - previous[s, s, s] + speed[s, s, s] ** 2 * laplacian


@workload("orbit step", lambda draw, n: draw.normals(2, n // 3, 3))
def orbit(position: Array, velocity: Array) -> tuple[Array, Array]:
    r2 = (position**2).sum(axis=1, keepdims=True) + 0.01
    velocity = velocity - 0.01 * position / (r2 * np.sqrt(r2))
    return position + 0.01 * velocity, velocity


# Finance


@workload(
    "realised volatility",
    lambda draw, n: [draw.normal(5, n // 5, mean=100, dtype=f64)],
    tolerance=1e-10,
    memory_bound=False,
)
def volatility(prices: Array) -> Array:
    returns = np.log(prices[:, 1:] / prices[:, :-1])
    return returns.std(axis=1) * math.sqrt(252)


@workload(
    "i32 price bars",
    lambda draw, n: [draw.normal(n // 60, 60, mean=1e4, std=50).astype(np.int32)],
    tolerance=0,
)
def price_bars(ticks: Array) -> Array:
    high, low = ticks.max(axis=1), ticks.min(axis=1)
    return np.stack([ticks[:, 0], high, low, ticks[:, -1]], axis=1)


# Neural networks


def queries(draw: Draw, n: int) -> list[Array]:
    heads = 12 if n > 10_000 else 3
    tokens = n // (heads * 80)
    angles = np.arange(tokens)[:, None, None] * 1e4 ** (-np.arange(40) / 40)
    arrays = draw.normal(tokens, heads, 80), np.cos(angles), np.sin(angles)
    return [x.astype(np.float16) for x in arrays]


@workload("rotary embedding, f16", queries, tolerance=5e-3)
def rotary(x: Array, cos: Array, sin: Array) -> Array:
    a, b = np.split(x, 2, axis=-1)
    return np.concatenate([a * cos - b * sin, b * cos + a * sin], axis=-1)


def sentences(draw: Draw, n: int) -> list[Array]:
    tokens, width = (77, 384) if n > 77 * 384 else (7, 48)
    batch = n // (tokens * width)
    mask = np.arange(tokens) < draw.uniform(tokens / 2, tokens, batch, 1)
    return [draw.normal(batch, tokens, width, dtype=np.float16), mask]


@workload("masked mean pool, f16", sentences)
def mean_pool(hidden: Array, mask: Array) -> Array:
    weights = mask[:, :, None].astype(np.float32)
    return (hidden.astype(np.float32) * weights).sum(axis=1) / weights.sum(axis=1)


def activations(draw: Draw, n: int) -> list[Array]:
    channels = min(96, n // 98)
    x = draw.normal(n // (49 * channels), channels, 7, 7, mean=0.5)
    return [x, *draw.normals(2, channels, 1, 1)]


@workload("batch norm + ReLU", activations, tolerance=1e-4, memory_bound=False)
def batch_norm(x: Array, gain: Array, bias: Array) -> Array:
    mean = x.mean(axis=(0, 2, 3), keepdims=True)
    variance = x.var(axis=(0, 2, 3), keepdims=True)
    return np.maximum((x - mean) / np.sqrt(variance + 1e-5) * gain + bias, 0)


def saved_for_backward(draw: Draw, n: int) -> list[Array]:
    rows, width = n // 300, 300
    inverse_std = draw.uniform(0.5, 2, rows, 1)
    return [*draw.normals(2, rows, width), inverse_std, draw.normal(width)]


@workload("layer norm backward", saved_for_backward, tolerance=1e-4)
def layer_norm_backward(
    dy: Array, normed: Array, inverse_std: Array, gain: Array
) -> tuple[Array, Array, Array]:
    g = dy * gain
    along = normed * (g * normed).mean(axis=1, keepdims=True)
    dx = (g - g.mean(axis=1, keepdims=True) - along) * inverse_std
    return dx, (dy * normed).sum(axis=0), dy.sum(axis=0)


def predictions(draw: Draw, n: int) -> list[Array]:
    words = min(50_257, n // 3)
    labels = draw.uniform(0, words - 1, n // words).astype(np.int32)
    logits = draw.normal(n // words, words, std=2)
    return [logits, labels, np.arange(words, dtype=np.int32)]


@workload("cross-entropy + gradient", predictions, tolerance=1e-4)
def cross_entropy(logits: Array, labels: Array, words: Array) -> tuple[Array, Array]:
    is_label = labels[:, None] == words
    z = logits - logits.max(axis=1, keepdims=True)
    e = np.exp(z)
    total = e.sum(axis=1, keepdims=True)
    loss = np.log(total[:, 0]) - np.where(is_label, z, 0).sum(axis=1)
    return loss, e / total - is_label
