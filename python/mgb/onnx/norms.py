"""Normalisations. Each centres before it squares, and works in f32 at least."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..formulas import pad
from ..graph import Value
from .errors import UnsupportedError
from .graph import ModelGraph
from .reductions import Axes, mean, norm
from .registry import converts, dtype_of

_EPSILON = float(np.float32(1e-5))


class _Moments(NamedTuple):
    mean: Value
    centered: Value
    variance: Value


def _moments(g: ModelGraph, x: Value, axes: Axes) -> _Moments:
    center = mean(g, x, axes)
    centered = g.elemwise("sub", x, center)
    return _Moments(center, centered, mean(g, g.elemwise("square", centered), axes))


def _inverse_deviation(g: ModelGraph, variance: Value, epsilon: float) -> Value:
    return g.elemwise("rsqrt", g.elemwise("add", variance, epsilon))


def _standardize(g: ModelGraph, x: Value, axes: Axes, epsilon: float) -> Value:
    _, centered, variance = _moments(g, x, axes)
    return g.elemwise("mul", centered, _inverse_deviation(g, variance, epsilon))


def _stash(g: ModelGraph, x: Value, stash_type: int) -> Value:
    x = g.widen(x)
    return g.cast(x, np.promote_types(x.dtype, dtype_of(stash_type)))


def _scale(g: ModelGraph, x: Value, scale: Value, bias: Value | None = None) -> Value:
    x = g.elemwise("mul", x, g.cast(scale, x.dtype))
    return g.elemwise("add", x, g.cast(bias, x.dtype)) if bias else x


def _by_channel(g: ModelGraph, vector: Value, x: Value) -> Value:
    return g.unsqueeze(g.cast(vector, x.dtype), range(1, len(x.shape) - 1))


def _trailing(g: ModelGraph, x: Value, axis: int) -> Axes:
    return range(g.axis(axis, len(x.shape)), len(x.shape))


@converts("LayerNormalization")
def _layer_norm(
    g: ModelGraph,
    x: Value,
    scale: Value,
    bias: Value | None = None,
    *,
    axis: int = -1,
    epsilon: float = _EPSILON,
    stash_type: int = 1,
) -> list[Value]:
    moments = _moments(g, _stash(g, x, stash_type), _trailing(g, x, axis))
    inverse = _inverse_deviation(g, moments.variance, epsilon)
    y = _scale(g, g.elemwise("mul", moments.centered, inverse), scale, bias)
    saved = (g.cast(each, dtype_of(stash_type)) for each in (moments.mean, inverse))
    return [g.cast(y, x.dtype), *saved]


@converts("RMSNormalization")
def _rms_norm(
    g: ModelGraph,
    x: Value,
    scale: Value,
    *,
    axis: int = -1,
    epsilon: float = _EPSILON,
    stash_type: int = 1,
) -> Value:
    x = _stash(g, x, stash_type)
    power = mean(g, g.elemwise("square", x), _trailing(g, x, axis))
    normal = g.elemwise("mul", x, _inverse_deviation(g, power, epsilon))
    return g.cast(_scale(g, normal, scale), scale.dtype)


@converts("InstanceNormalization")
def _instance_norm(
    g: ModelGraph, x: Value, scale: Value, bias: Value, *, epsilon: float = _EPSILON
) -> Value:
    y = _standardize(g, g.widen(x), range(2, len(x.shape)), epsilon)
    y = _scale(g, y, _by_channel(g, scale, y), _by_channel(g, bias, y))
    return g.cast(y, x.dtype)


@converts("GroupNormalization")
def _group_norm(
    g: ModelGraph,
    x: Value,
    scale: Value,
    bias: Value,
    *,
    num_groups: int,
    epsilon: float = _EPSILON,
    stash_type: int = 1,
    opset: int,
) -> Value:
    if num_groups < 1:
        raise ValueError(f"num_groups is {num_groups}")
    batch, channels, *rest = x.shape
    shape = (batch, num_groups, channels // num_groups, *rest)
    grouped = g.reshape(_stash(g, x, stash_type), shape)
    y = _standardize(g, grouped, range(2, len(shape)), epsilon)
    # Before opset 21, a group's channels share their scale and bias.
    each = (num_groups, shape[2] if opset >= 21 else 1, *[1] * len(rest))
    y = _scale(g, y, g.reshape(scale, each), g.reshape(bias, each))
    return g.reshape(g.cast(y, x.dtype), x.shape)


@converts("BatchNormalization")
def _batch_norm(
    g: ModelGraph,
    x: Value,
    scale: Value,
    bias: Value,
    input_mean: Value,
    input_variance: Value,
    *,
    epsilon: float = _EPSILON,
    momentum: float = 0.9,
    training_mode: int = 0,
    spatial: int = 1,
) -> list[Value]:
    if not spatial:
        raise UnsupportedError("mgb lacks spatial=0")
    wide, running = g.widen(x), []
    if training_mode:
        axes = [axis for axis in range(len(x.shape)) if axis != 1]
        center, centered, variance = _moments(g, wide, axes)
        for old, new in ((input_mean, center), (input_variance, variance)):
            terms = g.cast(old, wide.dtype), momentum, g.squeeze(new, axes)
            blend = g.elemwise("fuse_mul_add4", *terms, 1 - momentum)
            running.append(g.cast(blend, old.dtype))
    else:
        centered = g.elemwise("sub", wide, _by_channel(g, input_mean, wide))
        variance = _by_channel(g, input_variance, wide)
    inverse = _inverse_deviation(g, variance, epsilon)
    gain = g.elemwise("mul", inverse, _by_channel(g, scale, wide))
    return [
        g.cast(_scale(g, centered, gain, _by_channel(g, bias, wide)), x.dtype),
        *running,
    ]


@converts("MeanVarianceNormalization")
def _mean_variance_norm(
    g: ModelGraph, x: Value, *, axes: Sequence[int] = (0, 2, 3), epsilon: float = 1e-9
) -> Value:
    reduced = g.axes(axes, len(x.shape)) or range(len(x.shape))
    _, centered, variance = _moments(g, g.widen(x), reduced)
    deviation = g.elemwise("add", g.elemwise("sqrt", variance), epsilon)
    return g.cast(g.elemwise("true_div", centered, deviation), x.dtype)


@converts("LpNormalization")
def _lp_norm(g: ModelGraph, x: Value, *, axis: int = -1, p: int = 2) -> Value:
    if p not in (1, 2):
        raise ValueError(f"p is {p}, but must be 1 or 2")
    wide = g.widen(x)
    length = norm(p, g, wide, [g.axis(axis, len(x.shape))])
    unit = g.elemwise("true_div", wide, length)
    return g.cast(g.elemwise("select", g.elemwise("eq", length, 0), 0, unit), x.dtype)


@converts("LRN")
def _local_response_norm(
    g: ModelGraph,
    x: Value,
    *,
    size: int,
    alpha: float = 0.0001,
    beta: float = 0.75,
    bias: float = 1,
) -> Value:
    if size < 1:
        raise ValueError(f"size is {size}")
    wide, channels = g.widen(x), x.shape[1]
    padded = pad(g, wide, 1, (size - 1) // 2, size // 2, g.constant(0, wide.dtype))
    squares = (g.elemwise("square", g.cut(padded, 1, i, channels)) for i in range(size))
    total = functools.reduce(functools.partial(g.elemwise, "add"), squares)
    base = g.elemwise("fuse_mul_add3", total, alpha / size, bias)
    return g.cast(g.elemwise("true_div", wide, g.elemwise("pow", base, beta)), x.dtype)
