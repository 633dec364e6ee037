"""TypeCvt between every pair of element types."""

import numpy as np
import pytest

from support import checks, dtypes, exact, samples
from support.capi import Executable
from support.dtypes import FLOATS, HALVES, INTS, bits_of, f32, from_bits, i8, ui8, widen
from support.extents import Symbol
from support.graph import Graph
from support.running import compile_graph


def near_ties(rng, source):
    """Values around the midpoints of narrower floats, which two roundings miss."""
    for target in (*HALVES, f32):
        below = samples.scattered(rng, target, 200, -20, 15 if source in FLOATS else 62)
        above = from_bits(bits_of(below) + 1, target)
        midpoints = (widen(below) + widen(above)) / 2
        bits = bits_of(exact.cast(midpoints.astype(dtypes.f64), source))
        yield from (from_bits(near, source) for near in (bits - 1, bits, bits + 1))


@pytest.mark.parametrize("source", dtypes.ALL)
def test_cast_to_every_type(source, lowering, rng):
    graph = Graph()
    x = graph.argument(source, Symbol("n"))
    executable = compile_graph(graph.returns(*map(x.astype, dtypes.ALL)), *lowering)

    parts = samples.whole_range(rng, source, 1, 1000)
    if source in FLOATS + INTS and source.itemsize >= 4:
        parts += near_ties(rng, source)
    values = np.concatenate(parts)
    for array in values, *(rng.choice(values, n) for n in samples.LENGTHS):
        for target, actual in zip(dtypes.ALL, executable(array), strict=True):
            checks.assert_identical(actual, exact.cast(array, target), target, [array])


def test_signedness_from_attributes(path):
    """MegEngine keeps buffers signless, and puts signedness on the cast."""
    ir = """
    func.func @main(%bytes: memref<3xi8>, %x: memref<3xf32>,
                    %wide: memref<3xf32>, %narrow: memref<3xi8>) {
      %0 = "mgb.TypeCvt"(%bytes) {idtype = ui8, dtype = 0 : i32}
          : (memref<3xi8>) -> memref<3xf32>
      %1 = "mgb.TypeCvt"(%x) {idtype = f32, dtype = 1 : i32}
          : (memref<3xf32>) -> memref<3xi8>
      mgb.assign %0, %wide : memref<3xf32>, memref<3xf32>
      mgb.assign %1, %narrow : memref<3xi8>, memref<3xi8>
      mgb.return
    }"""
    wide, narrow = np.empty(3, f32), np.empty(3, i8)
    inputs = np.array([1, 200, 255], ui8), np.array([-5, 200.9, 300], f32)
    Executable(ir, path)(*inputs, wide, narrow)
    assert wide.tolist() == [1, 200, 255]
    assert narrow.view(ui8).tolist() == [0, 200, 255]
