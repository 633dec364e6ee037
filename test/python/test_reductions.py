"""Every reduction, by type and by which axes it covers."""

import functools
import itertools

import numpy as np
import pytest

from support import checks, dtypes, samples
from support.capi import CallError, CompileError
from support.dtypes import FLOATS, HALVES, f32, f64, i1, i32
from support.extents import Symbol
from support.graph import Graph
from support.modes import reduce_modes
from support.running import check, compile_graph, run
from support.samples import without_zeros

AXES_OF_THREE = [
    axes for count in (1, 2, 3) for axes in itertools.combinations(range(3), count)
]


@functools.cache
def all_modes(dtype, rank, axes, path):
    """One function with each reduction of an array of any shape."""
    graph = Graph()
    x = graph.argument(dtype, *(Symbol(f"n{axis}") for axis in range(rank)))
    graph.returns(*(x.reduce(mode, *axes) for mode in reduce_modes(dtype)))
    return graph, compile_graph(graph, path)


def run_all_modes(array, axes, path):
    graph, executable = all_modes(array.dtype, array.ndim, axes, path)
    results = check(graph, executable, array)
    return dict(zip(reduce_modes(array.dtype), results, strict=True))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_each_type(dtype, axis, path, rng):
    for terms, others in [*((n, 19) for n in samples.LENGTHS), (1000, 3), (300, 300)]:
        shape = (others, terms) if axis else (terms, others)
        run_all_modes(without_zeros(rng, dtype, shape), (axis,), path)


@pytest.mark.parametrize("axes", AXES_OF_THREE, ids=str)
@pytest.mark.parametrize("dtype", [f32, i32])
def test_each_axis_pattern(dtype, axes, path, rng):
    for shape in (1, 1, 1), (2, 3, 5), (17, 1, 16), (3, 65, 7), (33, 40, 129):
        run_all_modes(without_zeros(rng, dtype, shape), axes, path)


@pytest.mark.parametrize("axes", AXES_OF_THREE, ids=str)
def test_static_shapes_without_keepdim(axes, path, rng):
    graph = Graph()
    x = graph.argument(i32, 5, 18, 35)
    graph.returns(*(x.reduce(m, *axes, keepdim=False) for m in ("sum", "argmax")))
    check(graph, compile_graph(graph, path), samples.ordinary(rng, i32, x.shape))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_ties_go_to_the_first(dtype, axis, path):
    for length in (*samples.LENGTHS, 300):  # Positions past 255 need more than a byte.
        steps = np.triu(np.ones((length, length))) + (dtype != i1)
        results = run_all_modes(steps.astype(dtype), (axis,), path)
        first = results["argmax"] if axis else results["argmin"] - 1
        assert first.ravel()[:-1].tolist() == list(range(length - 1))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("dtype", FLOATS)
def test_nan_wins_from_any_position(dtype, axis, path, rng):
    for length in samples.LENGTHS:
        array = without_zeros(rng, dtype, (length, length))
        np.fill_diagonal(array, np.nan)
        array[-1, :] = array[:, -1] = np.nan
        results = run_all_modes(array, (axis,), path)
        for mode in "argmin", "argmax":
            assert results.pop(mode).ravel().tolist() == [*range(length - 1), 0]
        assert all(np.isnan(result).all() for result in results.values())


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("number", [-np.inf, np.inf])
def test_all_infinite(number, axis, path):
    for length in samples.LENGTHS:
        results = run_all_modes(np.full((length, length), number, f32), (axis,), path)
        for mode in "sum", "mean", "min", "max":
            assert (results[mode] == number).all(), mode


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("dtype", FLOATS)
def test_every_term_is_counted_once(dtype, axis, path, rng):
    """Sums of small whole numbers are exact in any order, in f32 at least."""
    for terms in (*samples.LENGTHS, 4099, 70001):
        array = rng.integers(1, 4, (3, terms) if axis else (terms, 3))
        results = run_all_modes(array.astype(dtype), (axis,), path)
        for mode, power in ("sum", 1), ("sum_sqr", 2):
            total = (array**power).sum(axis, keepdims=True).astype(f64)
            checks.assert_identical(results[mode], total.astype(dtype), mode)


@pytest.mark.parametrize("dtype", HALVES)
def test_halves_accumulate_in_f32(dtype, path):
    results = run_all_modes(np.full((1, 4096), 256, dtype), (1,), path)
    assert results["mean"].item() == 256


@pytest.mark.parametrize("extent", [0, Symbol("n")], ids=["static", "dynamic"])
@pytest.mark.parametrize("axis", [0, 1])
def test_empty_reductions(extent, axis, path):
    graph = Graph()
    x = graph.argument(f32, *((3, extent) if axis else (extent, 3)))
    identities = {"sum": 0, "sum_sqr": 0, "product": 1, "mean": np.nan}
    graph.returns(*(x.reduce(mode, axis, keepdim=False) for mode in identities))
    results = run(graph, path, np.empty((3, 0) if axis else (0, 3), f32))
    for (mode, identity), actual in zip(identities.items(), results, strict=True):
        checks.assert_identical(actual, np.full(3, identity, f32), mode)


@pytest.mark.parametrize("mode", ["min", "max", "argmin", "argmax"])
@pytest.mark.parametrize(
    ("extent", "error"), [(0, CompileError), (Symbol("n"), CallError)]
)
def test_empty_extremes_are_errors(mode, extent, error, path):
    graph = Graph()
    graph.returns(graph.argument(f32, 3, extent).reduce(mode, 1))
    with pytest.raises(error, match="requires at least one element on axis 1"):
        run(graph, path, np.empty((3, 0), f32))


def test_no_rows_to_reduce(path):
    results = run_all_modes(np.empty((0, 5), f32), (1,), path)
    assert {result.shape for result in results.values()} == {(0, 1)}
