"""Where no masked move exists, the lanes beside a seam are copied in pieces."""

import numpy as np
import pytest

from support import samples
from support.capi import Path
from support.dtypes import i16, ui8
from support.extents import Symbol
from support.graph import Graph, concat
from support.running import CPU_TARGETS, compile_graph


@pytest.mark.parametrize("target", CPU_TARGETS)
@pytest.mark.parametrize("dtype", [ui8, i16])
def test_a_run_of_each_length_from_each_lane(dtype, target, rng):
    graph = Graph()
    graph.returns(concat([graph.argument(dtype, Symbol(n)) for n in "abc"], 0))
    join = compile_graph(graph, Path.FUSED_VECTOR, target)
    data = samples.random_bits(rng, dtype, 100)
    for start, length in np.ndindex(33, 33):
        parts = data[:start], data[40 : 40 + length], data[80:]
        np.testing.assert_array_equal(*join(*parts), np.concatenate(parts))
