"""The workloads as explicit loops, for Numba."""

import math

import numpy as np
from numba import prange

from ..numba_support import count_parts, f32, from_half, share, to_half, total
from ..workload import Array


def standardise(x: Array, out: Array) -> None:
    rows, width = x.shape
    parts = count_parts(rows)
    sums = np.empty((parts, 2, width))
    for part in prange(parts):
        for j in range(width):
            sums[part, 0, j] = sums[part, 1, j] = 0
        begin, end = share(part, parts, rows)
        for i in range(begin, end):
            for j in range(width):
                shifted = x[i, j] - x[0, j]  # Lets one pass find the variance safely.
                sums[part, 0, j] += shifted
                sums[part, 1, j] += shifted * shifted
    mean, scale = np.empty(width), np.empty(width)
    for j in range(width):
        first = second = 0.0
        for other in range(parts):
            first += sums[other, 0, j]
            second += sums[other, 1, j]
        mean[j] = x[0, j] + first / rows
        scale[j] = 1 / np.sqrt(second / rows - (first / rows) ** 2)
    for row in prange(rows):
        for j in range(width):
            out[row, j] = (x[row, j] - mean[j]) * scale[j]


def correlation(x: Array, target: Array, out: Array) -> None:
    rows, width = x.shape
    sum_y = sum_yy = 0.0
    for i in range(rows):
        sum_y += target[i]
        sum_yy += target[i] * target[i]
    for j in prange(width):
        sum_x = sum_xx = sum_xy = 0.0
        for i in range(rows):
            sum_x += x[i, j]
            sum_xx += x[i, j] * x[i, j]
            sum_xy += x[i, j] * target[i]
        spreads = (sum_xx - sum_x**2 / rows) * (sum_yy - sum_y**2 / rows)
        out[j] = (sum_xy - sum_x * sum_y / rows) / np.sqrt(spreads)


def log_likelihood(x: Array, mean: Array, std: Array, out: Array) -> None:
    result = 0.0
    for i in prange(x.size):
        result += 0.5 * ((x[i] - mean[i]) / std[i]) ** 2 + np.log(std[i])
    out[()] = -result - 0.5 * math.log(2 * math.pi) * x.size


def nearest_centre(points: Array, centres: Array, out: Array) -> None:
    for i in prange(out.size):
        nearest, least = 0, np.inf
        for k in range(centres.shape[0]):
            distance = 0.0
            for axis in range(centres.shape[1]):
                distance += (points[i, axis] - centres[k, axis]) ** 2
            if distance < least:
                nearest, least = k, distance
        out[i] = nearest


def pan(mono: Array, position: Array, out: Array) -> None:
    flat, one = out.reshape(out.size), f32(1)
    for i in prange(mono.size):
        left, right = mono[i] * (one - position[i]), mono[i] * position[i]
        flat[2 * np.int64(i)] = np.int16(min(max(left, -one), one) * f32(32767))
        flat[2 * np.int64(i) + 1] = np.int16(min(max(right, -one), one) * f32(32767))


def iq_power(samples: Array, out: Array) -> None:
    for k in prange(out.size):
        i = f32(samples[2 * np.int64(k)]) / f32(32768)
        q = f32(samples[2 * np.int64(k) + 1]) / f32(32768)
        out[k] = f32(10) * np.log10(i * i + q * q + f32(1e-12))


def decimate(x: Array, taps: Array, out: Array) -> None:
    for i in prange(out.size):
        value = f32(0)
        for k in range(7):  # A constant unrolls, so that the outer loop vectorises.
            value += taps[k] * x[np.uint64(2 * np.int64(i) + k)]
        out[i] = value


def grey(bgr: Array, weights: Array, out: Array) -> None:
    height, width = out.shape
    rows = bgr.reshape(height, 3 * width)
    u, v, w = weights[0], weights[1], weights[2]
    for i in prange(height):
        for j in range(width):
            b, g, r = rows[i, 3 * j], rows[i, 3 * j + 1], rows[i, 3 * j + 2]
            out[i, j] = (r * u + g * v + b * w + 128) >> 8


def sobel(image: Array, out: Array) -> None:
    for i in prange(out.shape[0]):
        above, level, below = image[i], image[i + 1], image[i + 2]
        for j in range(out.shape[1]):
            falling = f32(below[j + 2]) - f32(above[j])
            rising = f32(above[j + 2]) - f32(below[j])
            gx = falling + rising + f32(2) * (f32(level[j + 2]) - f32(level[j]))
            gy = falling - rising + f32(2) * (f32(below[j + 1]) - f32(above[j + 1]))
            out[i, j] = np.sqrt(gx * gx + gy * gy)


def max_pool(x: Array, out: Array) -> None:
    maps, height, width = out.shape
    for m in prange(maps):
        for i in range(height):
            for j in range(width):
                upper = max(x[m, 2 * i, 2 * j], x[m, 2 * i, 2 * j + 1])
                lower = max(x[m, 2 * i + 1, 2 * j], x[m, 2 * i + 1, 2 * j + 1])
                out[m, i, j] = max(upper, lower)


def heat(u: Array, out: Array) -> None:
    for i in prange(out.shape[0]):
        for j in range(out.shape[1]):
            centre = u[i + 1, j + 1]
            around = u[i, j + 1] + u[i + 2, j + 1] + u[i + 1, j] + u[i + 1, j + 2]
            out[i, j] = centre + 0.2 * (around - 4 * centre)


def wave(u: Array, previous: Array, speed: Array, out: Array) -> None:
    for i in prange(out.shape[0]):
        for j in range(out.shape[1]):
            for k in range(out.shape[2]):
                x, y, z = i + 1, j + 1, k + 1
                around = u[i, y, z] + u[i + 2, y, z] + u[x, j, z] + u[x, j + 2, z]
                laplacian = around + u[x, y, k] + u[x, y, k + 2] - f32(6) * u[x, y, z]
                drift = f32(2) * u[x, y, z] - previous[x, y, z]
                out[i, j, k] = drift + speed[x, y, z] ** 2 * laplacian


def orbit(position: Array, velocity: Array, new_p: Array, new_v: Array) -> None:
    for i in prange(position.shape[0]):
        r2 = position[i, 0] ** 2 + position[i, 1] ** 2 + position[i, 2] ** 2 + f32(0.01)
        pull = f32(0.01) / (r2 * np.sqrt(r2))
        for axis in range(3):
            speed = velocity[i, axis] - pull * position[i, axis]
            new_p[i, axis] = position[i, axis] + f32(0.01) * speed
            new_v[i, axis] = speed


def volatility(prices: Array, out: Array) -> None:
    steps = prices.shape[1] - 1
    for asset in range(out.size):
        first = second = 0.0
        for t in prange(steps):
            change = np.log(prices[asset, t + 1] / prices[asset, t])
            first += change
            second += change * change
        out[asset] = np.sqrt(252 * (second / steps - (first / steps) ** 2))


def price_bars(ticks: Array, out: Array) -> None:
    for i in prange(ticks.shape[0]):
        high = low = ticks[i, 0]
        for j in range(ticks.shape[1]):
            high, low = max(high, ticks[i, j]), min(low, ticks[i, j])
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = (
            ticks[i, 0],
            high,
            low,
            ticks[i, -1],
        )


def rotary(x: Array, cos: Array, sin: Array, out: Array) -> None:
    tokens, heads, width = x.shape
    for t in prange(tokens):
        for h in range(heads):
            for j in range(width // 2):
                k = np.uint64(j + width // 2)
                a, b = from_half(x[t, h, j]), from_half(x[t, h, k])
                c, s = from_half(cos[t, 0, j]), from_half(sin[t, 0, j])
                out[t, h, j] = to_half(a * c - b * s)
                out[t, h, k] = to_half(b * c + a * s)


def mean_pool(hidden: Array, mask: Array, out: Array) -> None:
    batch, tokens, width = hidden.shape
    for b in prange(batch):
        count = f32(0)
        for j in range(width):
            out[b, j] = 0
        for t in range(tokens):
            if mask[b, t]:
                count += f32(1)
                for j in range(width):
                    out[b, j] += from_half(hidden[b, t, j])
        for j in range(width):
            out[b, j] /= count


def batch_norm(x: Array, gain: Array, bias: Array, out: Array) -> None:
    batch, channels, height, width = x.shape
    area = height * width
    maps, normed = x.reshape(batch, channels, area), out.reshape(batch, channels, area)
    scale, shift = np.empty(channels, f32), np.empty(channels, f32)
    for c in prange(channels):
        first = second = 0.0
        for n in range(batch):
            for k in range(area):
                first += maps[n, c, k]
                second += maps[n, c, k] * maps[n, c, k]
        mean, square = first / (batch * area), second / (batch * area)
        scale[c] = gain[c, 0, 0] / np.sqrt(square - mean * mean + 1e-5)
        shift[c] = bias[c, 0, 0] - mean * scale[c]
    for image in prange(batch):
        for channel in range(channels):
            a, b = scale[channel], shift[channel]
            for k in range(area):
                normed[image, channel, k] = max(maps[image, channel, k] * a + b, f32(0))


def layer_norm_backward(
    dy: Array,
    normed: Array,
    inverse_std: Array,
    gain: Array,
    dx: Array,
    d_gain: Array,
    d_bias: Array,
) -> None:
    rows, width = dy.shape
    parts = count_parts(rows)
    sums = np.empty((parts, 2, width), f32)
    for part in prange(parts):
        for j in range(width):
            sums[part, 0, j] = sums[part, 1, j] = 0
        begin, end = share(part, parts, rows)
        for i in range(begin, end):
            a = b = f32(0)
            for j in range(width):
                a += dy[i, j] * gain[j]
                b += dy[i, j] * gain[j] * normed[i, j]
            a, b, scale = a / f32(width), b / f32(width), inverse_std[i, 0]
            for j in range(width):
                dx[i, j] = (dy[i, j] * gain[j] - a - normed[i, j] * b) * scale
            for j in range(width):
                sums[part, 0, j] += dy[i, j] * normed[i, j]
                sums[part, 1, j] += dy[i, j]
    for j in range(width):
        d_gain[j], d_bias[j] = sums[0, 0, j], sums[0, 1, j]
    for other in range(1, parts):
        for j in range(width):
            d_gain[j] += sums[other, 0, j]
            d_bias[j] += sums[other, 1, j]


def cross_entropy(
    logits: Array, labels: Array, words: Array, loss: Array, gradient: Array
) -> None:
    for i in prange(labels.size):
        top = logits[i, 0]
        for j in range(words.size):
            top = max(top, logits[i, j])
        for j in range(words.size):
            gradient[i, j] = np.exp(logits[i, j] - top)
        mass = total(gradient[i])
        for j in range(words.size):
            gradient[i, j] /= mass
        gradient[i, labels[i]] -= f32(1)
        loss[i] = np.log(mass) + top - logits[i, labels[i]]
