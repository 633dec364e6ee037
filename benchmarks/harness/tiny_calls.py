"""The fixed cost of a call from Python."""

import types
from timeit import Timer

import numpy as np

from ..suites import load_suite
from .timing import medians_in_turns

UFUNC = "np.add(a, b)"
CALLS = (
    UFUNC,
    "add(a, b)",
    "multiply_add(a, b, c)",
    "softmax(a)",
    "step(a, b, 0.1)",
    "captured(a)",
    "add(a, b, out=c)",
)


def time_tiny_calls() -> dict[str, float]:
    """Seconds for each of CALLS, on 8 elements."""
    import mgb

    config = types.SimpleNamespace(scale=0.5, bias=np.ones(8, np.float32))
    a, b, c = np.ones((3, 8), np.float32)
    scope = {
        **{"np": np, "a": a, "b": b, "c": c},
        "add": mgb.jit(lambda a, b: a + b),
        "multiply_add": mgb.jit(lambda a, b, c: a * b + c),
        "softmax": mgb.jit(load_suite("core")["softmax"].source),
        "step": mgb.jit(lambda a, b, rate: a - (1 - rate) * b),
        "captured": mgb.jit(lambda a: np.sqrt(a) * config.scale + config.bias),
    }
    timers = [Timer(call, setup=call, globals=scope) for call in CALLS]
    return dict(zip(CALLS, medians_in_turns(timers, 10_000), strict=True))
