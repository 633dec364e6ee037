"""`mgb.export`, checked by calling its C entry points."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import mgb
from support.capi import CallError
from support.exported import Library

WEIGHTS = np.arange(12, dtype=np.float32).reshape(3, 4)
TICKS = itertools.count()
NEEDS_VALUE = r"test_exporting.py:\d+: Python needs the value of a dynamic size"


def ones(*shape):
    return np.ones(shape, np.float32)


def normalize(x, weight, eps):
    centered = x - x.mean(-1, keepdims=True)
    return centered / np.sqrt(x.var(-1, keepdims=True) + eps) * weight


def test_layer_norm(tmp_path, rng):
    dynamic = {"x": ["rows", "width"], "weight": ["width"]}
    exported = mgb.export(normalize, (ones(4, 8), ones(8), 1e-3), dynamic)
    assert "///   argument 0: f32[?, ?]\n///   argument 1: f32[?]\n///   result" in (
        exported.header
    )
    function = Library(exported, tmp_path)
    for shape in (1, 1), (4, 8), (33, 1000):
        x, weight = (rng.standard_normal(s, np.float32) for s in (shape, shape[1]))
        expected = normalize(x.astype(np.float64), weight, 1e-3)
        np.testing.assert_allclose(function(x, weight)[0], expected, 1e-5, 1e-5)
    with pytest.raises(CallError, match=r"found 1 and 8|found 8 and 1"):
        function(ones(4, 8), ones(1))


@pytest.mark.parametrize(
    "f",
    [
        lambda x: x.reshape(-1),
        lambda x: x.reshape(x.shape[0], 2, -1).max(-1),
        lambda x: x[1:] - x[:-1],
        lambda x: (x[: x.shape[0] // 2], x[x.shape[0] // 2 :], x[::3], x[::-1]),
        lambda x: np.concatenate([x, x]).T,
        lambda x: x.sum(0) / x.shape[0] + x.size,
        lambda x: np.broadcast_to(x[:, :1], (x.shape[0], x.shape[0])),
        lambda x: x + x.var(ddof=1),
        lambda x: x[: (x.shape[0] + 1) // 5 + 1],
    ],
)
def test_shapes_and_numbers_follow_the_sizes(f, tmp_path, rng):
    exported = mgb.export(f, (np.ones((5, 4)),), {0: ["n", "m"]}, name="f")
    function = Library(exported, tmp_path)
    for shape in (2, 2), (5, 4), (16, 6), (47, 10):
        x = rng.standard_normal(shape)
        expected = f(x) if isinstance(f(x), tuple) else [f(x)]
        for found, wanted in zip(function(x), expected, strict=True):
            np.testing.assert_allclose(found, wanted, 1e-12, strict=True)


def test_python_may_use_whatever_does_not_vary(tmp_path, rng):
    def f(x, y):
        rows, width = x.shape
        assert x.shape == y.shape
        assert rows % 2 == 0
        scale = width**-0.5 if len(x.T) > 2 else 1
        ramp = np.arange(width) / np.sqrt(width) + np.ones(x.shape[1:])
        return (x * scale + ramp * y[:, :100]).reshape(rows // 2, -1), rows * rows

    axes = ["n", None]
    exported = mgb.export(f, [np.ones((4, 3))] * 2, {"x": axes, "y": axes})
    x, y = rng.standard_normal((2, 10, 3))
    for found, wanted in zip(Library(exported, tmp_path)(x, y), f(x, y), strict=True):
        np.testing.assert_array_equal(found, wanted, strict=True)


def test_new_arrays_and_partial_writes_follow_the_sizes(tmp_path):
    def f(x):
        y = np.zeros(x.shape) + np.arange(x.size)
        y[1:-1] += x[2:] - x[:-2]
        return y

    function = Library(mgb.export(f, [np.ones(6)], {"x": ["n"]}), tmp_path)
    x = np.arange(11.0) ** 2
    np.testing.assert_array_equal(function(x)[0], f(x), strict=True)


def test_remainders_are_tried_together():
    def f(x):
        return x + (x.shape[0] % 2) * (x.shape[1] % 2)

    with pytest.raises(mgb.TraceError, match="is no sum, product"):
        mgb.export(f, [ones(4, 4)], {"x": ["n", "m"]})


def test_variance_of_too_few_elements(tmp_path):
    exported = mgb.export(lambda x: x.var(ddof=3), [ones(8)], {0: ["n"]}, name="f")
    assert Library(exported, tmp_path)(np.float32([1, 2]))[0] == np.inf


def test_externals_take_sizes_and_keep_their_names(tmp_path):
    power = mgb.Extern("main_power", "(f64, f64) -> f64")
    mgb.register_extern("main_power", symbol="pow")
    try:
        exported = mgb.export(
            lambda x: power(x, x.size), [np.ones(4)], {0: ["n"]}, name="f"
        )
    finally:
        mgb.unregister_extern("main_power")
    assert Library(exported, tmp_path)(np.full(3, 2.0))[0].tolist() == [8, 8, 8]


def test_arguments_keep_their_order_and_all_else_is_fixed(tmp_path):
    table, scale = np.array([250, 1, 2, 3], np.uint8), 0.1

    @mgb.jit
    def f(unused, pair, gain, steps):
        x = pair["b"] * gain - pair["a"] * scale / steps
        return x * WEIGHTS, WEIGHTS.T + x[0], table > x, table + table[0], pair["a"], 7

    a, b = np.arange(4, dtype=np.float32), ones(4)
    example = np.int8(0), {"a": b, "b": b}, np.float32(1), 4
    function = Library(mgb.export(f, example), tmp_path)
    expected = f.__wrapped__(0, {"a": a, "b": b}, np.float32(3), 4)
    found = function(np.int8(0), a, b, np.float32(3))
    for result, wanted in zip(found, expected, strict=True):
        np.testing.assert_array_equal(result, wanted, strict=True)


def test_writes_reach_the_arguments(tmp_path):
    def step(gradient, x):
        x -= gradient

    example = np.ones(2, ml_dtypes.bfloat16)
    exported = mgb.export(step, (example, example), {0: ["n"], 1: ["n"]})
    x = np.arange(5).astype(example.dtype)
    assert Library(exported, tmp_path)(np.ones_like(x), x) == []
    assert x.tolist() == [-1, 0, 1, 2, 3]


def test_other_targets(opencl, tmp_path):
    def export(**targets):
        return mgb.export(lambda x: x + x, [ones(2)], {0: ["n"]}, name="f", **targets)

    aarch64 = (183).to_bytes(2, "little")  # ELF's e_machine.
    assert export(target="aarch64").object[18:20] == aarch64
    jetson = export(target="sm_87", host="aarch64").object
    assert jetson[18:20] == aarch64
    assert b".target sm_87" in jetson
    assert Library(export(target="spirv"), tmp_path)(ones(3))[0].tolist() == [2, 2, 2]
    with pytest.raises(mgb.CompileError, match="unknown target 'arm'"):
        export(target="arm")


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda x: x + 1 if x.size < 10**9 else x * 2, NEEDS_VALUE),
        (lambda x: x * 2 if np.shape(x)[0] == 77 else x, NEEDS_VALUE),
        (lambda x: x * 2 if np.size(x) % 16 == 11 else x, NEEDS_VALUE),
        (lambda x: x * 2 if len(x) == 1 else x, NEEDS_VALUE),
        (lambda x: x if x.nbytes else -x, NEEDS_VALUE),
        (lambda x: x * {3: 2}.get(x.size, 1), NEEDS_VALUE),
        (lambda x: x / max(x.size, 3), NEEDS_VALUE),
        (lambda x: x / x.size**0.5, NEEDS_VALUE),
        (lambda x: sum(x), NEEDS_VALUE),
        (lambda x: x + np.arange(x.size).tolist(), NEEDS_VALUE),
        (lambda x: x if np.ones_like(x).sum() < 10**9 else -x, NEEDS_VALUE),
        (lambda x: x[: 10**9] + 1, NEEDS_VALUE),
        (lambda x: x[: -(x.size // 2)], NEEDS_VALUE),
        (lambda x: x[x.size // 2 : 2], "is no sum, product|" + NEEDS_VALUE),
        (lambda x: x.squeeze(), NEEDS_VALUE),
        (lambda x: x.astype(np.int8) < x.size + 200, NEEDS_VALUE),
        (lambda x: x.astype(np.int8).clip(0, x.size + 200), NEEDS_VALUE),
        (lambda x: x + (x.size - 4) % 4 // 3, "is no sum, product or whole quotient"),
        (lambda x: x + x.size // 10**9, "more than 1024 remainders"),
        (lambda x: x + np.full((3, 1), next(TICKS)), "from call to call"),
    ],
)
def test_what_does_not_generalize_is_refused(f, message):
    with pytest.raises(mgb.TraceError, match=message):
        mgb.export(f, (ones(4),), {"x": ["n"]}, name="f")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": 'f" */'}, "cannot be part of a C name"),
        ({"dynamic": {"eps": []}}, "names no array"),
        ({"dynamic": {"weight": ["n"], 1: [None]}}, "both the name and the position"),
        ({"dynamic": {2: ["n"]}}, "there are 2 arguments"),
        ({"dynamic": {"x": ["n"]}}, "each of argument 0's 2 axes"),
        ({"dynamic": {"x": ["n", None]}}, "must be at least 2"),
        ({"dynamic": {"x": [None, "n"]}}, "fails with n=16"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(ValueError, match=message):
        mgb.export(normalize, (ones(1, 8), ones(8), 0.1), **options)
