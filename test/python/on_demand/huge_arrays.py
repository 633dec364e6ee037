"""Each kind of index beyond 2^31, on each path that takes the caller's memory.

An input is zeros but for a few marks, so that only results take memory: 4 GB at most.
"""

import numpy as np
import pytest

from support.capi import Path
from support.dtypes import i64, ui8
from support.extents import Symbol
from support.graph import Cut, Graph, concat
from support.running import Gpu, compile_graph
from support.sources import CSource

ROWS, COLUMNS = 2**15 + 1, 2**16 + 1
SIZE = ROWS * COLUMNS
PLACES = np.array([1, 2**31 - 1, 2**31, SIZE - 2])
MARKS = np.array([10, 20, 30, 40], ui8)
ROW, COLUMN = np.divmod(PLACES, COLUMNS)

PATHS = {
    "affine": Path.FUSED_AFFINE,
    "vector": Path.FUSED_VECTOR,
    "c": CSource("clang-22"),
    "pocl": Gpu(),
}
pytestmark = pytest.mark.parametrize("way", PATHS.values(), ids=list(PATHS))


def run(function, way, shape, result_shape, dtype=ui8):
    graph = Graph()
    extents = (Symbol(f"n{axis}") for axis in range(len(shape)))
    graph.returns(function(graph.argument(ui8, *extents)))
    x, out = np.zeros(SIZE, ui8), np.full(result_shape, 0xFF, dtype)
    x[PLACES] = MARKS
    compile_graph(graph, way)(x.reshape(shape), out=[out])
    return out


def assert_marks(array, *places):
    assert array[places].tolist() == MARKS.tolist()
    assert np.count_nonzero(array) == len(MARKS)


def test_reversal(way):
    out = run(lambda x: x.slice(Cut(step=-1)), way, [SIZE], SIZE)
    assert_marks(out, SIZE - 1 - PLACES)


def test_concat(way):
    out = run(
        lambda x: concat([x.slice(Cut(1)), x.slice(Cut(step=2**40))], 0),
        way,
        [SIZE],
        SIZE,
    )
    assert_marks(out, PLACES - 1)


def test_transpose(way):
    out = run(lambda x: x.dimshuffle(1, 0), way, [ROWS, COLUMNS], (COLUMNS, ROWS))
    assert_marks(out, COLUMN, ROW)


def test_sums_of_columns(way):
    out = run(lambda x: x.reduce("sum", 0), way, [ROWS, COLUMNS], (1, COLUMNS))
    assert_marks(out, 0, COLUMN)


def test_argmax(way):
    assert run(lambda x: x.reduce("argmax", 0), way, [SIZE], 1, i64) == PLACES[-1]


def test_gather(way):
    def gather(x):
        offsets = x.graph.iota(i64, 0, 2)
        return x.gather({0: offsets + (2**31 - 1)})

    assert run(gather, way, [SIZE], 2).tolist() == [20, 30]
