"""Maths code differs by target: FMA or not, and which of SLEEF's builds it calls."""

import functools
import platform

import numpy as np
import pytest

from support import checks, exact, maths, samples
from support.capi import Path
from support.dtypes import FLOATS, f32, f64
from support.extents import Symbol
from support.graph import Graph, elemwise
from support.modes import MODES
from support.running import compile_graph

TARGETS = ["native"]
if platform.machine() == "x86_64":
    TARGETS += ["x86-64-v3", "x86-64"]

COUNTS = {f32: 20_000, f64: 300}  # The reference for f64 is slow.


def run_on(target, function, *operands):
    """The vector path's result, which must be the scalar path's too."""
    graph = Graph()
    graph.returns(function(*(graph.argument(x.dtype, Symbol("n")) for x in operands)))
    (vector,), (scalar,) = (
        compile_graph(graph, path, target=target)(*operands)
        for path in (Path.FUSED_VECTOR, Path.FUSED_AFFINE)
    )
    checks.assert_identical(vector, scalar, "vector and scalar", operands)
    return vector


def extreme_powers(rng, dtype, count):
    """Bases and exponents whose power is near either end of the range."""
    info = np.finfo(dtype)
    margin = np.abs(samples.scattered(rng, f64, count, -30, 5))
    logarithm = rng.choice([-1, 1], count) * (np.log(float(info.max)) - margin)
    base = rng.uniform(0.7, 0.8, count).astype(dtype)
    return [base, (logarithm / np.log(base.astype(f64))).astype(dtype)]


@functools.cache
def case_for(name, dtype):
    """Shuffled, so that ordinary lanes share vectors with those that are mended."""
    rng, count, arity = np.random.default_rng(0), COUNTS[dtype], MODES[name].arity
    parts = [samples.whole_range(rng, dtype, arity, count)]
    if name == "pow":
        parts.append(extreme_powers(rng, dtype, 10 * count))
    if arity == 1:
        exp_overflows = np.log(float(np.finfo(dtype).max))
        parts.append([(exp_overflows + rng.uniform(-1, 1, count)).astype(dtype)])
        parts.append([samples.scattered(rng, dtype, count, -56, -24)])
    operands = list(rng.permutation(np.concatenate(parts, axis=1), axis=1).copy())
    return operands, maths.reference(name, *operands)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("dtype", [f32, f64])
@pytest.mark.parametrize("name", maths.FUNCTIONS)
def test_function_keeps_its_bound(name, dtype, target):
    operands, expected = case_for(name, dtype)
    actual = run_on(target, functools.partial(elemwise, name), *operands)
    limit = maths.allowed_ulps(name, dtype)
    checks.assert_ulps(actual, expected, limit, name, operands)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("dtype", [f32, f64])
def test_mod_is_exact_beside_multiples(dtype, target, rng):
    """There the quotient rounds up to an integer. Some are too large for one FMA."""
    y = samples.scattered(rng, dtype, 5000, -10, 10)
    multiples = y * np.rint(samples.scattered(rng, dtype, y.size, 0, 60))
    x = np.nextafter(multiples, multiples * rng.integers(3, size=y.size).astype(dtype))
    actual = run_on(target, functools.partial(elemwise, "mod"), x, y)
    checks.assert_identical(actual, np.fmod(x, y), "mod", [x, y])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("source", FLOATS)
def test_float_conversions(source, target, rng):
    (x,) = samples.whole_range(rng, source, 1, 20_000)
    for dtype in FLOATS:
        actual = run_on(target, lambda value, to=dtype: value.astype(to), x)
        checks.assert_identical(actual, exact.cast(x, dtype), dtype, [x])
