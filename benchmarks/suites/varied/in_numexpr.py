"""The workloads for numexpr."""

import math

import numpy as np

from ..numexpr_support import evaluate
from ..workload import Array
from . import workloads

# Nothing in it is for numexpr to do.
price_bars = workloads.price_bars.source


def standardise(x: Array) -> Array:
    mean = x.mean(axis=0)
    std = np.sqrt(evaluate("(x - mean) ** 2", x=x, mean=mean).mean(axis=0))
    return evaluate("(x - mean) / std", x=x, mean=mean, std=std)


def correlation(x: Array, target: Array) -> Array:
    x, y = x.T, target - target.mean()
    mean = x.mean(axis=1, keepdims=True)
    xy = evaluate("(x - mean) * y", x=x, mean=mean, y=y).sum(axis=1)
    xx = evaluate("(x - mean) ** 2", x=x, mean=mean).sum(axis=1)
    return xy / np.sqrt(xx * (y * y).sum())


def log_likelihood(x: Array, mean: Array, std: Array) -> Array:
    terms = evaluate("0.5 * ((x - m) / s) ** 2 + log(s)", x=x, m=mean, s=std)
    return -terms.sum() - 0.5 * math.log(2 * math.pi) * x.size


def nearest_centre(points: Array, centres: Array) -> Array:
    squares = evaluate("(c - p) ** 2", c=centres.T[:, :, None], p=points.T[:, None, :])
    return squares.sum(axis=0).argmin(axis=0)


def pan(mono: Array, position: Array) -> Array:
    stereo = np.empty((mono.size, 2), np.int16)
    for side, text in enumerate(("32767 * x * (1 - p)", "32767 * x * p")):
        stereo[:, side] = evaluate(text, x=mono, p=position).clip(-32767, 32767)
    return stereo


def iq_power(samples: Array) -> Array:
    text = "10 * log10((i * unit) ** 2 + (q * unit) ** 2 + eps)"
    return evaluate(text, i=samples[0::2], q=samples[1::2], unit=1 / 32768, eps=1e-12)


def decimate(x: Array, taps: Array) -> Array:
    count, lags = len(x) - len(taps) + 1, range(len(taps))
    return evaluate(
        " + ".join(f"t{k} * x{k}" for k in lags),
        **{f"t{k}": taps[k] for k in lags},
        **{f"x{k}": x[k : k + count : 2] for k in lags},
    )


def grey(bgr: Array, weights: Array) -> Array:
    b, g, r = bgr.transpose(2, 0, 1)
    u, v, w = weights
    text = "(r * u + g * v + b * w + 128) >> 8"
    return evaluate(text, r=r, g=g, b=b, u=u, v=v, w=w).astype(np.uint8)


def sobel(image: Array) -> Array:
    p = image.astype(np.float32)
    return evaluate(
        "sqrt((ne - nw + 2 * (e - w) + se - sw) ** 2"
        " + (sw - nw + 2 * (s - n) + se - ne) ** 2)",
        **{"nw": p[:-2, :-2], "n": p[:-2, 1:-1], "ne": p[:-2, 2:]},
        **{"w": p[1:-1, :-2], "e": p[1:-1, 2:]},
        **{"sw": p[2:, :-2], "s": p[2:, 1:-1], "se": p[2:, 2:]},
    )


def max_pool(x: Array) -> Array:
    a, b, c, d = (x[:, i::2, j::2] for i in (0, 1) for j in (0, 1))
    upper, lower = "where(a > b, a, b)", "where(c > d, c, d)"  # `maximum` gives f64.
    return evaluate(f"where({upper} > {lower}, {upper}, {lower})", a=a, b=b, c=c, d=d)


def heat(u: Array) -> Array:
    around = {"n": u[:-2, 1:-1], "s": u[2:, 1:-1], "w": u[1:-1, :-2], "e": u[1:-1, 2:]}
    return evaluate("c + 0.2 * (n + s + w + e - 4 * c)", c=u[1:-1, 1:-1], **around)


def wave(u: Array, previous: Array, speed: Array) -> Array:
    s = slice(1, -1)
    return evaluate(
        "2 * u - old + c ** 2 * (x0 + x1 + y0 + y1 + z0 + z1 - 6 * u)",
        **{"u": u[s, s, s], "old": previous[s, s, s], "c": speed[s, s, s]},
        **{"x0": u[:-2, s, s], "y0": u[s, :-2, s], "z0": u[s, s, :-2]},
        **{"x1": u[2:, s, s], "y1": u[s, 2:, s], "z1": u[s, s, 2:]},
    )


def orbit(position: Array, velocity: Array) -> tuple[Array, Array]:
    x, y, z = position.T
    r2 = evaluate("x * x + y * y + z * z + soft", x=x, y=y, z=z, soft=0.01)
    pull = evaluate("dt / (r2 * sqrt(r2))", r2=r2, dt=0.01)[:, None]
    velocity = evaluate("v - pull * p", v=velocity, pull=pull, p=position)
    return evaluate("p + dt * v", p=position, v=velocity, dt=0.01), velocity


def volatility(prices: Array) -> Array:
    returns = evaluate("log(new / old)", new=prices[:, 1:], old=prices[:, :-1])
    mean = returns.mean(axis=1, keepdims=True)
    return np.sqrt(252 * evaluate("(r - mean) ** 2", r=returns, mean=mean).mean(axis=1))


def rotary(x: Array, cos: Array, sin: Array) -> Array:
    half = x.shape[-1] // 2
    operands = {"a": x[..., :half], "b": x[..., half:], "c": cos, "s": sin}
    halves = [evaluate(text, **operands) for text in ("a * c - b * s", "b * c + a * s")]
    return np.concatenate(halves, axis=-1, dtype=np.float16)


def mean_pool(hidden: Array, mask: Array) -> Array:
    weights = mask[:, :, None].astype(np.float32)
    return evaluate("h * w", h=hidden, w=weights).sum(axis=1) / weights.sum(axis=1)


def batch_norm(x: Array, gain: Array, bias: Array) -> Array:
    mean = x.mean(axis=(0, 2, 3), keepdims=True)
    squares = evaluate("(x - mean) ** 2", x=x, mean=mean)
    scale = gain / np.sqrt(squares.mean(axis=(0, 2, 3), keepdims=True) + 1e-5)
    text = "where(x * scale + shift > 0, x * scale + shift, 0)"
    return evaluate(text, x=x, scale=scale, shift=bias - mean * scale)


def layer_norm_backward(
    dy: Array, normed: Array, inverse_std: Array, gain: Array
) -> tuple[Array, Array, Array]:
    weighted = evaluate("dy * normed", dy=dy, normed=normed)
    a, b = (
        evaluate("x * gain", x=x, gain=gain).mean(axis=1, keepdims=True)
        for x in (dy, weighted)
    )
    text = "(dy * gain - a - normed * b) * r"
    dx = evaluate(text, dy=dy, gain=gain, a=a, normed=normed, b=b, r=inverse_std)
    return dx, weighted.sum(axis=0), dy.sum(axis=0)


def cross_entropy(logits: Array, labels: Array, _: Array) -> tuple[Array, Array]:
    top, at_label = logits.max(axis=1), (np.arange(len(labels)), labels)
    gradient = evaluate("exp(x - top)", x=logits, top=top[:, None])
    total = gradient.sum(axis=1)
    gradient /= total[:, None]
    gradient[at_label] -= 1
    return np.log(total) + top - logits[at_label], gradient
