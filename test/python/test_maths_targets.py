"""Maths code differs by target: FMA or not, and which of SLEEF's builds it calls."""

import functools
import pathlib

import numpy as np
import pytest

from support import checks, exact, maths, samples
from support.capi import Path
from support.dtypes import FLOATS, bits_of, f32, f64
from support.extents import Symbol
from support.graph import Graph, elemwise
from support.running import CPU_TARGETS, compile_graph

COUNTS = {f32: 10_000, f64: 200}  # The reference for f64 is slow.

NUMPY_DATA = pathlib.Path(np.__file__).parent / "_core" / "tests" / "data"
NUMPY_FUNCTIONS = sorted(
    path.stem.split("-")[-1] for path in NUMPY_DATA.glob("umath-validation-set-*.csv")
)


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


@functools.cache
def case_for(name, dtype):
    rng = np.random.default_rng(0)
    operands = maths.hard_arguments(rng, name, dtype, COUNTS[dtype])
    return operands, maths.reference(name, *operands)


@functools.cache
def constant_power_case(exponent, dtype):
    (x,) = samples.whole_range(np.random.default_rng(0), dtype, 1, COUNTS[dtype] // 2)
    y = np.full_like(x, exponent)
    return x, y, maths.reference("pow", x, y)


@functools.cache
def numpy_cases(name, dtype):
    """The inputs, outputs and bounds with which NumPy tests its own function."""
    path = NUMPY_DATA / f"umath-validation-set-{name}.csv"
    lines = (line.strip().split(",") for line in path.read_text().splitlines())
    rows = [row[1:] for row in lines if row[0] == f"np.{dtype}"]
    numbers = np.array([[int(cell, 16) for cell in row] for row in rows], np.uint64)
    x, expected, limit = numbers.T.astype(f"u{dtype.itemsize}", order="C")
    return x.view(dtype), expected.view(dtype), limit


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", [f32, f64])
@pytest.mark.parametrize("name", maths.FUNCTIONS)
def test_function_keeps_its_bound(name, dtype, target):
    operands, expected = case_for(name, dtype)
    actual = run_on(target, functools.partial(elemwise, name), *operands)
    limit = maths.allowed_ulps(name, dtype)
    checks.assert_ulps(actual, expected, limit, name, operands)


def test_numpy_has_its_data():
    assert len(NUMPY_FUNCTIONS) >= 20


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", [f32, f64])
@pytest.mark.parametrize("name", NUMPY_FUNCTIONS)
def test_function_passes_numpys_validation_set(name, dtype, target):
    x, expected, limit = numpy_cases(name, dtype)
    actual = run_on(target, functools.partial(elemwise, name.replace("arc", "a")), x)
    same = checks.identical(actual, expected)
    steps = np.abs(bits_of(actual).astype(object) - bits_of(expected).astype(object))
    columns = {"x": x, "actual": actual, "expected": expected}
    checks.assert_all(same | (steps <= limit), name, **columns)


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", [f32, f64])
@pytest.mark.parametrize(
    "exponent", [0, 1, 2, 3, 4, 7, 16, -1, -2, -3, 0.5, -0.5, 1.5, -1.5, 2.5, 2.2]
)
def test_constant_exponent(exponent, dtype, target):
    x, y, expected = constant_power_case(exponent, dtype)
    actual = run_on(target, lambda base: elemwise("pow", base, exponent), x)
    checks.assert_ulps(actual, expected, maths.allowed_ulps("pow", dtype), "", [x, y])


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", [f32, f64])
@pytest.mark.parametrize("base", [0, 1, 2, 10, 0.9, -2])
def test_constant_base(base, dtype, target):
    (y,), _ = case_for("exp2", dtype)
    x, y = np.full(COUNTS[dtype], base, dtype), y[: COUNTS[dtype]]
    actual = run_on(target, lambda exponent: elemwise("pow", base, exponent), y)
    expected, limit = maths.reference("pow", x, y), maths.allowed_ulps("pow", dtype)
    checks.assert_ulps(actual, expected, limit, "", [x, y])


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", [f32, f64])
def test_logarithms_of_powers_are_exact(dtype, target):
    for name, base, count in (("log2", 2, 127), ("log10", 10, 11)):
        powers = np.array([base**n for n in range(count)], dtype)
        actual = run_on(target, functools.partial(elemwise, name), powers)
        checks.assert_identical(actual, np.arange(count, dtype=dtype), name, [powers])


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", [f32, f64])
def test_mod_is_exact_beside_multiples(dtype, target, rng):
    """There the quotient rounds up to an integer. Some are too large for one FMA."""
    y = samples.scattered(rng, dtype, 5000, -10, 10)
    multiples = y * np.rint(samples.scattered(rng, dtype, y.size, 0, 60))
    x = np.nextafter(multiples, multiples * rng.integers(3, size=y.size).astype(dtype))
    actual = run_on(target, functools.partial(elemwise, "mod"), x, y)
    checks.assert_identical(actual, np.fmod(x, y), "mod", [x, y])


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("source", FLOATS)
def test_float_conversions(source, target, rng):
    (x,) = samples.whole_range(rng, source, 1, 20_000)
    for dtype in FLOATS:
        actual = run_on(target, lambda value, to=dtype: value.astype(to), x)
        checks.assert_identical(actual, exact.cast(x, dtype), dtype, [x])
