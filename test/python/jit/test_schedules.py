"""Each access pattern gets its schedule, and gives NumPy's bits by it."""

import hashlib
import os
import platform
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

import mgb
from support import jitting
from support.capi import Executable
from support.checks import assert_identical
from support.children import in_new_process
from support.fences import fenced
from support.schedules import as_if_large, scheduled, schedules_of

SPLIT_ROW, SPLIT_COLUMN = "row.*batch_size", "column.*batch_size"
PANEL_COLUMN = "column.*block(?!.*batch_size)"


class Pattern(NamedTuple):
    function: object
    shapes: list
    schedule: str  # What f32 gets on AVX-512.


def total(x, axis=None):
    """Integers wrap and small floats are exact, so the order does not matter."""
    return x.sum(axis, dtype=x.dtype, keepdims=True)


def center(x, axis):
    top = x.max(axis, keepdims=True)
    y = (top - x) * (x + x) * x * x - x
    return np.maximum(y, y.min(axis, keepdims=True) + top), top


def turn(x, cosine, sine):
    half = x.shape[-1] // 2
    a, b = x[..., :half], x[..., half:]
    return np.concatenate([a * cosine - b * sine, b * cosine + a * sine], -1)


def roll(x):
    left = np.concatenate([x[:, 1:], x[:, :1]], 1)
    return left - np.concatenate([x[-3:], x[:-3]])


def mix(x):
    shared = x[:, 0] * x[:, 1] + x[:, 2]
    return np.stack([shared + x[:, 1], shared * x[:, 0], shared], -1)


def loss_and_gradient(x):
    z = x - x.min(1, keepdims=True)
    scale = total(z * z, 1)
    return scale[:, 0] - total(z, 1)[:, 0], z * scale


def edges(image):
    p = image.astype(np.float64)
    across, down = p[:, 2:] - p[:, :-2], p[2:] - p[:-2]
    x = across[:-2] + across[1:-1] + across[2:]
    return x * (down[:, :-2] + down[:, 1:-1] + down[:, 2:])


PATTERNS = {
    "flat": Pattern(lambda a, b: a * b + a, [(70_001,)] * 2, "loop"),
    "bias": Pattern(lambda a, b: a + b, [(67, 1031), (1031,)], "loop"),
    "stencil": Pattern(lambda a: a[2:, 1:-1] + a[:-2, 2:], [(67, 1031)], "loop"),
    "reversed": Pattern(lambda a: a[::-1] + a, [(1031,)], "loop"),
    "steps": Pattern(lambda a: a[::3] + a[::-3], [(3 * 1024 - 2,)], "loop"),
    "long steps": Pattern(lambda a: a[::7] * a[::-7], [(7 * 1031 - 6,)], "loop"),
    "far steps": Pattern(lambda a: a[::11] * a[::-11], [(11 * 131 - 10,)], "loop"),
    "halves": Pattern(turn, [(17, 67, 80), (67, 40), (67, 40)], "loop"),
    "whole halves": Pattern(turn, [(17, 5, 256), (5, 128), (5, 128)], "loop"),
    "roll": Pattern(roll, [(19, 1031)], "loop"),
    "border": Pattern(lambda a: np.hstack([a, a[:, :3]]), [(17, 4096)], "loop"),
    "transpose": Pattern(lambda a, b: a.T + b, [(259, 277), (277, 259)], "tile"),
    "transposes": Pattern(
        lambda a: (a.swapaxes(1, 2).copy(), a + a), [(3, 64, 160)], "tile"
    ),
    **{
        f"{k} channels": Pattern(
            lambda a, b: ((a * b).T.copy(), a + b), [(2071, k), (k,)], "channel"
        )
        for k in (2, 3, 4, 5, 8)
    },
    "reversed channels": Pattern(
        lambda a, b: total(a[:, ::-1] * b, 1), [(2071, 3), (3,)], PANEL_COLUMN
    ),
    "turn": Pattern(lambda a: a[:, ::-1].T.copy(), [(131, 259)], "tile"),
    "filter": Pattern(
        lambda a: a[:-3:2] * a[1:-2:2] + a[2:-1:2] * a[3::2], [(2050,)], "loop"
    ),
    "stack": Pattern(mix, [(2071, 3)], "channel"),
    **{
        f"rows of {k}": Pattern(lambda a: center(a, 1), [(1031, k)], PANEL_COLUMN)
        for k in (2, 3, 7, 16, 19)
    },
    "rows": Pattern(lambda a: center(a, 1), [(67, 1031)], "row.*staged"),
    "rows with a seam": Pattern(lambda a: center(roll(a), 1), [(67, 1031)], "row"),
    "short runs": Pattern(lambda a: total(a * a, (0, 2)), [(67, 70, 49)], "row"),
    "nearest": Pattern(
        lambda a, b: total(a[:, None] * b, 2).argmin(1), [(259, 5), (10, 5)], "column"
    ),
    "loss and gradient": Pattern(loss_and_gradient, [(67, 1031)], "row"),
    "edges": Pattern(edges, [(67, 1031)], "loop"),
    "pooling": Pattern(
        lambda a: a.reshape(9, 2, -1, 2).max((1, 3)), [(18, 262)], "column.*copies"
    ),
    "short columns": Pattern(lambda a: center(a, 0), [(21, 1031)], "column.*staged"),
    "middle axis": Pattern(lambda a: total(a, 1), [(19, 50, 67)], "column"),
    "columns": Pattern(lambda a: total(a, 0), [(259, 1031)], SPLIT_COLUMN),
    "centered columns": Pattern(lambda a: center(a, 0), [(2071, 67)], SPLIT_COLUMN),
    "column positions": Pattern(lambda a: a.argmax(0), [(2071, 67)], SPLIT_COLUMN),
    "whole": Pattern(lambda a: total(a), [(200_003,)], SPLIT_ROW),
    "whole positions": Pattern(
        lambda a: ((a == 7).argmax(), a.argmin(), (a > 0).all()),
        [(200_003,)],
        SPLIT_ROW,
    ),
    "long rows": Pattern(lambda a: center(a, 1), [(2, 300_007)], SPLIT_ROW),
    "outer axes": Pattern(lambda a: center(a, (0, 2)), [(331, 2, 1031)], SPLIT_ROW),
}

TARGETS = [None, "x86-64-v3", "x86-64"] if platform.machine() == "x86_64" else [None]
DTYPES = [np.float32, np.uint8, np.float64, np.int16]


def arguments_of(pattern, dtype):
    return [
        jitting.numbers(*shape, dtype=dtype, seed=seed)
        for seed, shape in enumerate(pattern.shapes)
    ]


def results_of(function, arguments):
    results = function(*arguments)
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize("name", PATTERNS)
def test_pattern_gets_its_schedule(name):
    pattern = PATTERNS[name]
    ir = mgb.jit(pattern.function).ir(*arguments_of(pattern, np.float32))
    (schedule,) = schedules_of(scheduled(ir, "x86-64-v4"))
    assert re.match(pattern.schedule, schedule)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", PATTERNS)
def test_pattern_equals_numpy(name, dtype):
    pattern = PATTERNS[name]
    arguments = arguments_of(pattern, dtype)
    expected = list(map(np.asarray, results_of(pattern.function, arguments)))
    ir = mgb.jit(pattern.function).ir(*arguments)
    # Between them, the types of a pattern meet every target.
    turn = list(PATTERNS).index(name) + DTYPES.index(dtype)
    ir = scheduled(ir, TARGETS[turn % len(TARGETS)])
    for text in ir, as_if_large(ir):
        executable = Executable(text)
        for at_end in True, False:
            out = [fenced(np.zeros_like(result), at_end) for result in expected]
            executable(*(fenced(array, at_end) for array in arguments), out=out)
            for found, wanted in zip(out, expected, strict=True):
                assert_identical(found, wanted)


@pytest.mark.parametrize("axis", [0, 1])
def test_dynamic_rows_meet_every_variant(axis):
    compiled = mgb.jit(lambda x: center(x, axis))
    for length in 2, 3, 15, 16, 17, 129, 1031, 40_003:
        for count in 2, 3, 35:
            shape = (count, length) if axis else (length, count)
            x = jitting.numbers(*shape)
            jitting.check(lambda x: center(x, axis), x, compiled=compiled)


def test_a_last_lane_is_stored_alone():
    """LLVM would store the value's width from before its truncation."""
    x = jitting.numbers(17, dtype=np.int32)
    executable = Executable(mgb.jit(lambda x: x.astype(np.int8)).ir(x))
    assert_identical(executable(x)[0], x.astype(np.int8))


def digests_with_threads(count):
    os.environ["MGB_NUM_THREADS"] = str(count)
    rng = np.random.default_rng(0)
    digests = {}
    for name, pattern in PATTERNS.items():
        arguments = [rng.standard_normal(s, np.float32) for s in pattern.shapes]
        results = results_of(mgb.jit(pattern.function), arguments)
        digests[name] = [hashlib.sha256(x.tobytes()).digest() for x in results]
    return digests


def test_thread_count_changes_no_bit():
    one, two, seven = (in_new_process(digests_with_threads, n) for n in (1, 2, 7))
    assert one == two == seven


@pytest.mark.parametrize("shape", [(4_000_000,), (1_000_000, 3), (100_000, 40)])
def test_split_sums_stay_accurate(shape):
    x = np.full(shape, 1 / 255, np.float32)
    exact = x.sum(0, dtype=np.float64)
    np.testing.assert_allclose(mgb.jit(lambda x: x.sum(0))(x), exact, rtol=5e-7)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.uint16, np.int16])
@pytest.mark.parametrize("divisor", [255, 127.5, -32767, 0.1, 3e38, 1e-37])
def test_every_small_integer_over_a_constant(dtype, divisor):
    x = np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1).astype(dtype)
    jitting.check(lambda x: x.astype(np.float32) / divisor, x)


def test_group_norm_needs_no_large_temporary():
    def normalize(x, gain):
        groups = x.reshape(2, 4, -1)
        y = groups - groups.min(-1, keepdims=True)
        return (y / (y * y).max(-1, keepdims=True)).reshape(x.shape) * gain

    x, gain = jitting.numbers(2, 12, 131), jitting.numbers(12, 1)
    jitting.check(normalize, x, gain)
    ir = mgb.jit(normalize).ir(x, gain)
    assert Executable(ir).workspace_bytes(x, gain) < x.nbytes / 10
    assert "gather" not in mgb.compile(ir).ir(stage="loops")


def test_a_staged_scalar_under_a_concat():
    def scale(x, a, b):
        weights = np.concatenate([np.sqrt(a * a), b])[:, None]
        return (x - weights) / (x * weights).sum(0)

    jitting.check(scale, *(jitting.numbers(*s) for s in [(20, 300), (12,), (8,)]))


def run_on_small_stacks():
    for function, kibibytes in (lambda x: total(x), 128), (lambda x: center(x, 1), 384):
        compiled = mgb.jit(function)
        for extent in range(100, 105):
            x = jitting.numbers(extent + 20, extent)
            compiled(x)
        threading.stack_size(kibibytes << 10)
        with ThreadPoolExecutor(1) as pool:
            jitting.assert_same(pool.submit(compiled, x).result(), function(x))


def test_variants_do_not_add_up_their_stacks():
    in_new_process(run_on_small_stacks)
