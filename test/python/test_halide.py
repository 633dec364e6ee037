"""The Halide backend: see `make test-halide`. MGB_TEST_SEEDS chooses other seeds."""

import numpy as np
import pytest

from support import capi, dtypes, models, samples
from support.cases import Case, check_case, choose_seeds
from support.dtypes import f32, f64
from support.extents import Symbol
from support.graph import Graph, concat
from support.primitives import check_primitives
from support.printer import to_ir
from support.running import check, compile_graph

pytestmark = pytest.mark.halide

M, N = Symbol("m"), Symbol("n")


def halide(ir, examples=None):
    return capi.Executable(ir, backend="HALIDE", examples=examples)


def count_kernels(graph):
    """How many Halide takes, and how many there are."""
    loops = capi.print_stage(to_ir(graph), capi.Stage.LOOPS, backend="HALIDE")
    kernels = capi.explain(to_ir(graph), backend="HALIDE")["kernels"]
    return loops.count("call @mgb_halide"), len(kernels)


@pytest.mark.parametrize("seed", choose_seeds(range(25, 35)))
@pytest.mark.parametrize("exact", [True, False], ids=["exact", "bounded"])
def test_random_graph(exact, seed):
    check_case(Case(seed, exact), halide)


@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_primitives_and_casts(dtype, rng):
    check_primitives(dtype, halide, rng)


@pytest.mark.parametrize("dtype", [f32, f64])
def test_floats_are_strict(dtype, rng):
    graph = Graph()
    a, b, c = (graph.argument(dtype, N) for _ in range(3))
    graph.returns(a * b + c, (a + b) - b, a * 0, a / 3)
    assert count_kernels(graph) == (4, 4)
    arrays = samples.whole_range(rng, dtype, 3, 1000)
    check(graph, compile_graph(graph, halide), *arrays)


def test_what_it_cannot_do_runs_as_loops(rng):
    graph = Graph()
    x = graph.argument(f32, M, N)
    graph.returns(models.softmax(x), concat([x, x], 0))
    taken, total = count_kernels(graph)
    assert total - taken == 3  # Two reductions and the concatenation.
    assert taken > 0
    check(graph, compile_graph(graph, halide), samples.ordinary(rng, f32, (5, 37)))


def test_strides_beyond_32_bits():
    graph = Graph(buffer_form=True)
    source = graph.argument(dtypes.i8, N, strided=True)
    graph.assign(-source, graph.argument(dtypes.i8, N))
    assert count_kernels(graph) == (1, 1)
    x = np.zeros(2**32 + 1, np.int8)[:: 2**31]  # Its pages are never touched.
    x[:] = 1, 2, 3
    y = np.zeros(3, np.int8)
    compile_graph(graph, halide)(x, y)
    assert y.tolist() == [-1, -2, -3]
