"""Kernels touch nothing outside their buffers, each of which meets a guard page."""

import ctypes
import faulthandler
from dataclasses import replace

import numpy as np
import pytest

from support import samples
from support.capi import Path
from support.cases import Case, choose_seeds
from support.children import exit_code, start_fork
from support.compilers import COMPILERS
from support.dtypes import f32, ui8
from support.extents import Symbol
from support.fences import fenced
from support.graph import Cut, Graph
from support.running import CPU_TARGETS, check, compile_graph
from support.trials import Fence

M, N = Symbol("m"), Symbol("n")


@pytest.mark.parametrize("at_end", [False, True])
def test_a_fence_stops_a_read_of_the_next_byte(at_end):
    array = fenced(np.zeros(5, ui8), at_end)

    def read(offset):
        faulthandler.disable()
        ctypes.string_at(array.ctypes.data + offset, 1)

    inside, outside = (4, 5) if at_end else (0, -1)
    assert exit_code(start_fork(read, inside)) == 0
    assert exit_code(start_fork(read, outside)) not in (0, None)


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", [f32, ui8])
def test_tails(dtype, target, rng):
    graph = Graph()
    x = graph.argument(dtype, M, N)
    graph.returns(x + x, x.dimshuffle(1, 0), x.reduce("max", 0), x.reduce("max", 1))
    graph.returns(*(x.slice(Cut(), Cut(step=step)) for step in (-1, 2)))
    executable = compile_graph(graph, Path.FUSED_VECTOR, target)

    for length in samples.LENGTHS:
        x = rng.integers(1, 100, (3, length)).astype(dtype)
        blanks = list(map(np.zeros_like, executable(x)))
        for at_end in False, True:
            out = [fenced(blank, at_end) for blank in blanks]
            check(graph, executable, fenced(x, at_end), out=out)


@pytest.mark.parametrize("seed", choose_seeds(range(200, 220)))
def test_random_graph(seed):
    """Strided and overlapping buffers too."""
    trial = Case(seed, exact=True).trial()
    for fence in Fence:
        replace(trial, fence=fence).run(COMPILERS["vector"]["native"])
