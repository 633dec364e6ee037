"""One small program for each kind of operator, in the language of each front end."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch


class Feature(NamedTuple):
    """Takes a matrix `x`, a row `v`, and row numbers `i`."""

    numpy: Callable[[Any, Any, Any], Any]
    torch: Callable[[Any, Any, Any], Any]
    onnx: str


def make_arguments(rows: int, columns: int) -> list[Any]:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, columns), np.float32)
    return [x, rng.random(columns, np.float32), rng.integers(0, rows, rows)]


FEATURES = {
    "Broadcast": Feature(
        lambda x, v, i: np.maximum(x, x * v),
        lambda x, v, i: torch.maximum(x, x * v),
        "a = Mul(x, v) y = Max(x, a)",
    ),
    "Maths": Feature(
        lambda x, v, i: np.sin(x) * np.log(v),
        lambda x, v, i: x.sin() * v.log(),
        "a = Sin(x) b = Log(v) y = Mul(a, b)",
    ),
    "Cast": Feature(
        lambda x, v, i: np.rint(x * v).astype(np.int8),
        lambda x, v, i: (x * v).round().to(torch.int8),
        "a = Mul(x, v) b = Round(a) y = Cast<to = 3>(b)",
    ),
    "Row norm": Feature(
        lambda x, v, i: x / np.abs(x).sum(1, keepdims=True),
        lambda x, v, i: x / x.abs().sum(1, keepdim=True),
        "one = Constant<value_ints = [1]>() a = ReduceL1(x, one) y = Div(x, a)",
    ),
    "Column maxima": Feature(
        lambda x, v, i: np.abs(x).max(0),
        lambda x, v, i: x.abs().amax(0),
        """zero = Constant<value_ints = [0]>()
        a = Abs(x) y = ReduceMax<keepdims = 0>(a, zero)""",
    ),
    "Argmin": Feature(
        lambda x, v, i: (x - v).argmin(1),
        lambda x, v, i: (x - v).argmin(1),
        "a = Sub(x, v) y = ArgMin<axis = 1, keepdims = 0>(a)",
    ),
    "Transpose": Feature(
        lambda x, v, i: (x - v).T.copy(),
        lambda x, v, i: (x - v).T.contiguous(),
        "a = Sub(x, v) y = Transpose(a)",
    ),
    "Concat": Feature(
        lambda x, v, i: np.concatenate([x, x * v], 1),
        lambda x, v, i: torch.cat([x, x * v], 1),
        "a = Mul(x, v) y = Concat<axis = 1>(x, a)",
    ),
    "Slices": Feature(
        lambda x, v, i: x[1:] - x[:-1],
        lambda x, v, i: x[1:] - x[:-1],
        """zero = Constant<value_ints = [0]>() one = Constant<value_ints = [1]>()
        last = Constant<value_ints = [-1]>() end = Constant<value_ints = [99999]>()
        a = Slice(x, one, end) b = Slice(x, zero, last) y = Sub(a, b)""",
    ),
    "Gather": Feature(
        lambda x, v, i: x[i] + v,
        lambda x, v, i: x[i] + v,
        "a = Gather(x, i) y = Add(a, v)",
    ),
}
