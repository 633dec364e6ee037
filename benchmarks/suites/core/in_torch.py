"""The workloads for torch.compile."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def product(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    return a * b * c


def multiply_add(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    return a * b + c


def adam(w: Tensor, g: Tensor, m: Tensor, v: Tensor) -> tuple[Tensor, ...]:
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    return w - 0.001 * m / (v.sqrt() + 1e-8), m, v


def bias_gelu(x: Tensor, bias: Tensor) -> Tensor:
    return functional.gelu(x + bias)


def swiglu(a: Tensor, b: Tensor) -> Tensor:
    return functional.silu(a) * b


def lstm(i: Tensor, f: Tensor, g: Tensor, o: Tensor, c: Tensor) -> tuple[Tensor, ...]:
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return o.sigmoid() * c.tanh(), c


def softmax(x: Tensor) -> Tensor:
    return x.softmax(-1)


def layer_norm(x: Tensor, residual: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    y = x + residual
    y = y - y.mean(-1, keepdim=True)
    return y * ((y * y).mean(-1, keepdim=True) + 1e-5).rsqrt() * gain + bias


def rms_norm(x: Tensor, gain: Tensor) -> Tensor:
    return functional.rms_norm(x, gain.shape, gain, 1e-5)


def image(x: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    planes = x.permute(0, 3, 1, 2).contiguous().float()
    return (planes / 255 - mean[:, None, None]) / std[:, None, None]


def transpose_add(a: Tensor, b: Tensor) -> Tensor:
    return (b + a.T).contiguous()


def column_sums(g: Tensor, y: Tensor) -> Tensor:
    return (g * (1 - y * y)).sum(0)


def normal_cdf(x: Tensor) -> Tensor:
    return 0.5 * (1 + torch.erf(x * math.sqrt(0.5)))


def black_scholes(price: Tensor, strike: Tensor, years: Tensor) -> Tensor:
    spread = 0.3 * years.sqrt()
    d = (torch.log(price / strike) + 0.065 * years) / spread
    discounted = strike * torch.exp(-0.02 * years)
    return price * normal_cdf(d) - discounted * normal_cdf(d - spread)


def haversine(lat1: Tensor, lon1: Tensor, lat2: Tensor, lon2: Tensor) -> Tensor:
    across = lat1.cos() * lat2.cos() * torch.sin((lon2 - lon1) / 2) ** 2
    return 12742 * torch.asin(torch.sqrt(torch.sin((lat2 - lat1) / 2) ** 2 + across))
