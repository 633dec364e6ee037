"""The workloads for torch.compile."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from . import workloads

# These use nothing but operators and slices.
decimate = workloads.decimate.source
heat = workloads.heat.source
wave = workloads.wave.source


def standardise(x: Tensor) -> Tensor:
    std, mean = torch.std_mean(x, 0, correction=0)
    return (x - mean) / std


def correlation(x: Tensor, target: Tensor) -> Tensor:
    x = x - x.mean(0)
    y = (target - target.mean())[:, None]
    return (x * y).sum(0) / torch.sqrt((x * x).sum(0) * (y * y).sum())


def log_likelihood(x: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    z = (x - mean) / std
    return torch.sum(-0.5 * z**2 - std.log() - 0.5 * math.log(2 * math.pi))


def nearest_centre(points: Tensor, centres: Tensor) -> Tensor:
    return ((points[:, None, :] - centres) ** 2).sum(-1).argmin(1)


def pan(mono: Tensor, position: Tensor) -> Tensor:
    stereo = torch.stack([mono * (1 - position), mono * position], -1)
    return (stereo.clamp(-1, 1) * 32767).to(torch.int16)


def iq_power(samples: Tensor) -> Tensor:
    i, q = samples[0::2].float() / 32768, samples[1::2].float() / 32768
    return 10 * torch.log10(i * i + q * q + 1e-12)


def grey(bgr: Tensor, weights: Tensor) -> Tensor:
    b, g, r = bgr.int().unbind(-1)
    level = r * weights[0] + g * weights[1] + b * weights[2]
    return ((level + 128) >> 8).to(torch.uint8)


def sobel(image: Tensor) -> Tensor:
    p = image.float()
    across = p[:, 2:] - p[:, :-2]
    down = p[2:] - p[:-2]
    gx = across[:-2] + 2 * across[1:-1] + across[2:]
    gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    return torch.sqrt(gx**2 + gy**2)


def max_pool(x: Tensor) -> Tensor:
    return functional.max_pool2d(x, 2)


def orbit(position: Tensor, velocity: Tensor) -> tuple[Tensor, Tensor]:
    r2 = (position**2).sum(1, keepdim=True) + 0.01
    velocity = velocity - 0.01 * position / (r2 * r2.sqrt())
    return position + 0.01 * velocity, velocity


def volatility(prices: Tensor) -> Tensor:
    returns = torch.log(prices[:, 1:] / prices[:, :-1])
    return returns.std(1, correction=0) * math.sqrt(252)


def price_bars(ticks: Tensor) -> Tensor:
    return torch.stack([ticks[:, 0], ticks.amax(1), ticks.amin(1), ticks[:, -1]], 1)


def rotary(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    a, b = x.chunk(2, -1)
    return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)


def mean_pool(hidden: Tensor, mask: Tensor) -> Tensor:
    weights = mask[:, :, None].float()
    return (hidden.float() * weights).sum(1) / weights.sum(1)


def batch_norm(x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    gain, bias = gain.flatten(), bias.flatten()
    return functional.batch_norm(x, None, None, gain, bias, training=True).relu()


def layer_norm_backward(
    dy: Tensor, normed: Tensor, inverse_std: Tensor, gain: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    g = dy * gain
    along = normed * (g * normed).mean(1, keepdim=True)
    dx = (g - g.mean(1, keepdim=True) - along) * inverse_std
    return dx, (dy * normed).sum(0), dy.sum(0)


def cross_entropy(logits: Tensor, labels: Tensor, words: Tensor) -> tuple[Tensor, ...]:
    loss = functional.cross_entropy(logits, labels.long(), reduction="none")
    return loss, logits.softmax(1) - (labels[:, None] == words).float()
