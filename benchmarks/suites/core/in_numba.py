"""The workloads as explicit loops, for Numba."""

import math

import numpy as np
from numba import prange

from ..numba_support import count_parts, f32, helper, share, total
from ..workload import Array

TILE = 32


def product(a: Array, b: Array, c: Array, out: Array) -> None:
    for i in prange(out.size):
        out[i] = a[i] * b[i] * c[i]


def multiply_add(a: Array, b: Array, c: Array, out: Array) -> None:
    for i in prange(out.size):
        out[i] = a[i] * b[i] + c[i]


def adam(
    w: Array, g: Array, m: Array, v: Array, new_w: Array, new_m: Array, new_v: Array
) -> None:
    for i in prange(w.size):
        mean = f32(0.9) * m[i] + f32(0.1) * g[i]
        square = f32(0.999) * v[i] + f32(0.001) * g[i] * g[i]
        new_w[i] = w[i] - f32(0.001) * mean / (np.sqrt(square) + f32(1e-8))
        new_m[i] = mean
        new_v[i] = square


@helper
def normal_cdf(x: Array) -> Array:
    return f32(0.5) * (f32(1) + math.erf(x * f32(math.sqrt(0.5))))


def bias_gelu(x: Array, bias: Array, out: Array) -> None:
    for i in prange(x.shape[0]):
        for j in range(x.shape[1]):
            y = x[i, j] + bias[j]
            out[i, j] = y * normal_cdf(y)


def swiglu(a: Array, b: Array, out: Array) -> None:
    for i in prange(out.size):
        out[i] = a[i] / (f32(1) + np.exp(-a[i])) * b[i]


@helper
def sigmoid(x: Array) -> Array:
    return f32(1) / (f32(1) + np.exp(-x))


def lstm(
    i: Array, f: Array, g: Array, o: Array, c: Array, new_h: Array, new_c: Array
) -> None:
    for k in prange(c.size):
        cell = sigmoid(f[k]) * c[k] + sigmoid(i[k]) * np.tanh(g[k])
        new_h[k] = sigmoid(o[k]) * np.tanh(cell)
        new_c[k] = cell


def softmax(x: Array, out: Array) -> None:
    rows, width = x.shape
    for i in prange(rows):
        top = x[i, 0]
        for j in range(width):
            top = max(top, x[i, j])
        for j in range(width):
            out[i, j] = np.exp(x[i, j] - top)
        scale = f32(1) / total(out[i])
        for j in range(width):
            out[i, j] *= scale


def layer_norm(x: Array, residual: Array, gain: Array, bias: Array, out: Array) -> None:
    rows, width = x.shape
    for i in prange(rows):
        for j in range(width):
            out[i, j] = x[i, j] + residual[i, j]
        mean = total(out[i]) / f32(width)
        for j in range(width):
            out[i, j] = (out[i, j] - mean) ** 2
        scale = f32(1) / np.sqrt(total(out[i]) / f32(width) + f32(1e-5))
        for j in range(width):
            out[i, j] = (x[i, j] + residual[i, j] - mean) * scale * gain[j] + bias[j]


def rms_norm(x: Array, gain: Array, out: Array) -> None:
    rows, width = x.shape
    for i in prange(rows):
        for j in range(width):
            out[i, j] = x[i, j] * x[i, j]
        scale = f32(1) / np.sqrt(total(out[i]) / f32(width) + f32(1e-5))
        for j in range(width):
            out[i, j] = x[i, j] * scale * gain[j]


def image(x: Array, mean: Array, std: Array, out: Array) -> None:
    batch, height, width, _ = x.shape
    rows = x.reshape(batch, height, 3 * width)  # A constant stride vectorises.
    for n in range(batch):
        for i in prange(height):
            for c in range(3):
                centre, spread = mean[c], std[c]
                for j in range(width):
                    level = f32(rows[n, i, 3 * j + c]) / f32(255)
                    out[n, c, i, j] = (level - centre) / spread


def transpose_add(a: Array, b: Array, out: Array) -> None:
    rows, width = out.shape
    for band in prange(rows // TILE):
        for tile in range(width // TILE):
            for row in range(TILE):
                for column in range(TILE):
                    i, j = np.uint64(band * TILE + row), np.uint64(tile * TILE + column)
                    out[i, j] = a[j, i] + b[i, j]


def column_sums(g: Array, y: Array, out: Array) -> None:
    rows, width = g.shape
    parts = count_parts(rows)
    sums = np.empty((parts, width), f32)
    for part in prange(parts):
        for j in range(width):
            sums[part, j] = 0
        begin, end = share(part, parts, rows)
        for i in range(begin, end):
            for j in range(width):
                sums[part, j] += g[i, j] * (f32(1) - y[i, j] * y[i, j])
    for j in range(width):
        out[j] = sums[0, j]
    for other in range(1, parts):
        for j in range(width):
            out[j] += sums[other, j]


def black_scholes(price: Array, strike: Array, years: Array, out: Array) -> None:
    for i in prange(out.size):
        spread = f32(0.3) * np.sqrt(years[i])
        d = (np.log(price[i] / strike[i]) + f32(0.065) * years[i]) / spread
        discounted = strike[i] * np.exp(f32(-0.02) * years[i])
        out[i] = price[i] * normal_cdf(d) - discounted * normal_cdf(d - spread)


def haversine(lat1: Array, lon1: Array, lat2: Array, lon2: Array, out: Array) -> None:
    for i in prange(out.size):
        along = np.sin((lat2[i] - lat1[i]) / 2) ** 2
        across = np.sin((lon2[i] - lon1[i]) / 2) ** 2
        across *= np.cos(lat1[i]) * np.cos(lat2[i])
        out[i] = 12742 * np.arcsin(np.sqrt(along + across))
