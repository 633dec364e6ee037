"""The workloads for numexpr."""

import math

from scipy.special import erf

from ..numexpr_support import evaluate
from ..workload import Array

SQRT_HALF = math.sqrt(0.5)


def product(a: Array, b: Array, c: Array) -> Array:
    return evaluate("a * b * c", a=a, b=b, c=c)


def multiply_add(a: Array, b: Array, c: Array) -> Array:
    return evaluate("a * b + c", a=a, b=b, c=c)


def adam(w: Array, g: Array, m: Array, v: Array) -> tuple[Array, ...]:
    m = evaluate("old * m + new * g", m=m, g=g, old=0.9, new=0.1)
    v = evaluate("old * v + new * g * g", v=v, g=g, old=0.999, new=0.001)
    w = evaluate("w - rate * m / (sqrt(v) + eps)", w=w, m=m, v=v, rate=0.001, eps=1e-8)
    return w, m, v


def bias_gelu(x: Array, bias: Array) -> Array:
    z = evaluate("(x + bias) * k", x=x, bias=bias, k=SQRT_HALF)
    return evaluate("k * z * (1 + e)", z=z, e=erf(z), k=SQRT_HALF)


def swiglu(a: Array, b: Array) -> Array:
    return evaluate("a / (1 + exp(-a)) * b", a=a, b=b)


def lstm(i: Array, f: Array, g: Array, o: Array, c: Array) -> tuple[Array, Array]:
    c = evaluate("c / (1 + exp(-f)) + tanh(g) / (1 + exp(-i))", i=i, f=f, g=g, c=c)
    return evaluate("tanh(c) / (1 + exp(-o))", c=c, o=o), c


def softmax(x: Array) -> Array:
    e = evaluate("exp(x - top)", x=x, top=x.max(axis=-1, keepdims=True))
    e /= e.sum(axis=-1, keepdims=True)
    return e


def layer_norm(x: Array, residual: Array, gain: Array, bias: Array) -> Array:
    y = evaluate("x + residual", x=x, residual=residual)
    y -= y.mean(axis=-1, keepdims=True)
    std = (evaluate("y * y", y=y).mean(axis=-1, keepdims=True) + 1e-5) ** 0.5
    return evaluate("y / std * gain + bias", y=y, std=std, gain=gain, bias=bias)


def rms_norm(x: Array, gain: Array) -> Array:
    rms = (evaluate("x * x", x=x).mean(axis=-1, keepdims=True) + 1e-5) ** 0.5
    return evaluate("x / rms * gain", x=x, rms=rms, gain=gain)


def image(x: Array, mean: Array, std: Array) -> Array:
    x, mean, std = x.transpose(0, 3, 1, 2), mean[:, None, None], std[:, None, None]
    return evaluate("(x / white - mean) / std", x=x, white=255.0, mean=mean, std=std)


def transpose_add(a: Array, b: Array) -> Array:
    return evaluate("a + b", a=a.T, b=b)


def column_sums(g: Array, y: Array) -> Array:
    return evaluate("g * (1 - y * y)", g=g, y=y).sum(axis=0)


def black_scholes(price: Array, strike: Array, years: Array) -> Array:
    option = {"s": price, "k": strike, "t": years}
    width = 0.3 / SQRT_HALF
    d1 = evaluate("(log(s / k) + a * t) / (w * sqrt(t))", **option, a=0.065, w=width)
    d2 = evaluate("d1 - w * sqrt(t)", d1=d1, t=years, w=0.3 * SQRT_HALF)
    text = "half * (s * (1 + e1) - k * exp(-r * t) * (1 + e2))"
    return evaluate(text, **option, e1=erf(d1, d1), e2=erf(d2, d2), r=0.02, half=0.5)


def haversine(lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    text = (
        "12742 * arcsin(sqrt(sin((lat2 - lat1) / 2) ** 2"
        " + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2) ** 2))"
    )
    return evaluate(text, lat1=lat1, lon1=lon1, lat2=lat2, lon2=lon2)
