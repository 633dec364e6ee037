"""`mgb.export`, checked by calling its C entry points."""

import ml_dtypes
import numpy as np
import pytest

import mgb
from support.capi import CallError
from support.exported import Library

WEIGHTS = np.arange(12, dtype=np.float32).reshape(3, 4)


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
        lambda x: x.reshape(len(x), 2, -1).max(-1),
        lambda x: x[1:] - x[:-1],
        lambda x: (x[: len(x) // 2], x[len(x) // 2 :], x[::3], x[::-1]),
        lambda x: np.concatenate([x, x]).T,
        lambda x: x.sum(0) / len(x) + x.size,
        lambda x: np.broadcast_to(x[:, :1], (len(x), len(x))),
        lambda x: x + x.var(ddof=1),
        lambda x: x[: (len(x) + 1) // 5 + 1],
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
        (lambda x: x + 1 if len(x) < 1000 else x * 2, "computes something else"),
        (lambda x: sum(x[i] for i in range(len(x))), "computes something else"),
        (lambda x: x / len(x) ** 0.5, "is no sum, product or whole quotient"),
        (lambda x: x[:1000] + 1, "is no sum, product|computes something else"),
        (lambda x: x + np.arange(len(x)), "depends on a dynamic size"),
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
        ({"dynamic": {2: ["n"]}}, "there are 2 arguments"),
        ({"dynamic": {"x": ["n"]}}, "each of argument 0's 2 axes"),
        ({"dynamic": {"x": ["n", None]}}, "must be at least 2"),
        ({"dynamic": {"x": [None, "n"]}}, "fails with n=16"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(ValueError, match=message):
        mgb.export(normalize, (ones(1, 8), ones(8), 0.1), **options)
