"""Averages, norms and softmaxes, which are a few reductions each."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .array import Tracer
from .operands import as_array
from .registry import implements
from .trace import Trace
from .unfused import call_in_library


@implements(np.ptp)
def _ptp(trace: Trace, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)


@implements(np.average)
def _average(
    trace: Trace,
    a: Any,
    axis: Any = None,
    weights: Any = None,
    returned: Any = False,
    *,
    keepdims: Any = False,
) -> Any:
    x: Any = as_array(trace, a)
    if weights is None:
        mean = x.mean(axis, keepdims=keepdims)
        total = mean.dtype.type(x.size / (mean.size or 1))
    else:
        w = _align_weights(as_array(trace, weights), x, axis)
        floor = [np.float64] if x.dtype.kind in "iub" else []
        dtype = np.result_type(x.dtype, w.dtype, *floor)
        total = w.sum(axis, dtype, keepdims=keepdims)
        mean = np.multiply(x, w, dtype=dtype).sum(axis, keepdims=keepdims) / total
    if not returned:
        return mean
    return mean, np.full_like(mean, total) if mean.ndim else total


def _align_weights(weights: Any, x: Tracer, axis: Any) -> Any:
    if weights.shape == x.shape:
        return weights
    if axis is None:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    axes = normalize_axis_tuple(axis, x.ndim)
    if weights.shape != tuple(x.shape[a] for a in axes):
        raise ValueError(
            "Shape of weights must be consistent with shape of a along specified axis."
        )
    others = [a for a in range(x.ndim) if a not in axes]
    return np.expand_dims(weights.transpose(np.argsort(axes)), others)


def _as_floats(trace: Trace, a: Any) -> Any:
    x = as_array(trace, a)
    return x.astype(np.float64) if x.dtype.kind in "iub" else x


@implements(np.linalg.norm)
def _norm(
    trace: Trace, x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False
) -> Any:
    floats = _as_floats(trace, x)
    axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    along: dict[str, Any] = {"axis": axes, "keepdims": keepdims}
    is_vector, is_matrix = len(axes) == 1, len(axes) == 2
    if (
        (ord is None and (axis is None or is_vector or is_matrix))
        or (is_matrix and ord in ("f", "fro"))
        or (is_vector and ord == 2)
    ):
        return np.sqrt((floats * floats).sum(**along))
    if not is_vector or isinstance(ord, str):
        arguments = x, ord, axis, keepdims
        return call_in_library(trace, np.linalg.norm, "numpy.linalg.norm", *arguments)
    sizes = abs(floats)
    if ord in (np.inf, -np.inf):
        return sizes.max(**along, initial=0) if ord > 0 else sizes.min(**along)
    if ord in (0, 1):
        return (sizes if ord else (sizes != 0).astype(sizes.dtype)).sum(**along)
    power = sizes.dtype.type(ord)
    return (sizes**power).sum(**along) ** np.reciprocal(power)


@implements("scipy.special.softmax")
def _softmax(trace: Trace, x: Any, axis: Any = None) -> Any:
    x = as_array(trace, x)
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def _finite_peak(x: Any, axis: Any) -> Any:
    peak = x.max(axis, keepdims=True)
    return np.where(np.isfinite(peak), peak, 0)


@implements("scipy.special.log_softmax")
def _log_softmax(trace: Trace, x: Any, axis: Any = None) -> Any:
    x = as_array(trace, x)
    shifted = x - _finite_peak(x, axis)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


@implements("scipy.special.logsumexp")
def _logsumexp(
    trace: Trace,
    a: Any,
    axis: Any = None,
    b: Any = None,
    keepdims: Any = False,
    return_sign: Any = False,
) -> Any:
    x = np.atleast_1d(_as_floats(trace, a))
    weights: Any = x.dtype.type(1)
    if b is not None:
        dtype = np.result_type(a, b if np.isscalar(b) else as_array(trace, b), 0.0)
        given = as_array(trace, b).astype(dtype)
        x, weights = np.broadcast_arrays(x.astype(dtype), given)
        x = np.where(weights == 0, -np.inf, x)
    peak = x.max(axis, keepdims=True, initial=-np.inf)
    # The largest terms stay out of the sum, so that they do not round the rest away.
    is_peak = x == peak
    lead = np.where(is_peak, weights, 0).sum(axis, keepdims=True)
    rest = np.where(is_peak, 0, weights * np.exp(x - peak)).sum(axis, keepdims=True)
    total = lead + rest
    is_led = (lead > 0) & (rest > -lead)
    result = peak + np.where(
        is_led,
        np.log1p(rest / lead) + np.log(lead),
        np.log(abs(total) if return_sign else total),
    )
    results = [y if keepdims else y.squeeze(axis)[()] for y in (result, np.sign(total))]
    return tuple(results) if return_sign else results[0]
