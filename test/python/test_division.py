"""Vectors of integers are divided as floats, or by shifts and multiplications."""

import numpy as np
import pytest

from support import checks, exact, samples
from support.capi import Path
from support.dtypes import INTS
from support.extents import Symbol
from support.graph import Graph, elemwise
from support.running import CPU_TARGETS, compile_graph

DIVISIONS = ("floor_div", "mod", "trunc_div", "trunc_mod")


def any_size(rng, dtype, count):
    """Each number of digits is as likely."""
    shifts = rng.integers(8 * dtype.itemsize, size=count, dtype=dtype)
    return samples.random_bits(rng, dtype, count) >> shifts


def beside_multiples(rng, y):
    """There a quotient in floats is nearest to the wrong integer."""
    x = any_size(rng, y.dtype, y.size)
    return x - np.fmod(x, y) + rng.integers(-1, 2, y.size).astype(y.dtype)


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", INTS)
def test_division_by_arrays(dtype, target, rng):
    graph, n = Graph(), Symbol("n")
    arguments = graph.argument(dtype, n), graph.argument(dtype, n)
    graph.returns(*(elemwise(mode, *arguments) for mode in DIVISIONS))
    y = any_size(rng, dtype, 20_000)
    x = beside_multiples(rng, y)
    results = compile_graph(graph, Path.FUSED_VECTOR, target)(x, y)
    for mode, actual in zip(DIVISIONS, results, strict=True):
        checks.assert_identical(actual, exact.apply(mode, x, y), mode, [x, y])


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", INTS)
def test_division_by_constants(dtype, target, rng):
    info = np.iinfo(dtype)
    divisors = {0, 1, -1, 8, -8, 7, -7, info.max // 2 + 1, info.max, info.min}
    cases = [(mode, y) for mode in DIVISIONS for y in sorted(divisors) if y >= info.min]
    graph = Graph()
    argument = graph.argument(dtype, Symbol("n"))
    graph.returns(*(elemwise(mode, argument, y) for mode, y in cases))
    x = np.append(samples.extreme_values(dtype), any_size(rng, dtype, 500))
    results = compile_graph(graph, Path.FUSED_VECTOR, target)(x)
    for (mode, y), actual in zip(cases, results, strict=True):
        operands = x, np.full_like(x, y)
        checks.assert_identical(actual, exact.apply(mode, *operands), mode, operands)
