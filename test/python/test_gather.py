"""Gathers: what fuses, and what an index out of range does."""

import numpy as np
import pytest

from support.capi import CallError, Path
from support.dtypes import f32, i8, i32, i64, ui8, ui64
from support.extents import Symbol
from support.fences import fenced
from support.graph import Cut, Graph, concat, elemwise
from support.running import LOWERINGS, check, compile_graph
from support.sources import CSource, CudaSource

M, N = Symbol("m"), Symbol("n")
EXTENSION_DEVICE = 12  # DLPack's type for the simulator's memory.
EVERY_WAY = LOWERINGS | {"c": (CSource("clang-22"), None), "cuda": (CudaSource(), None)}


@pytest.mark.parametrize("way", EVERY_WAY)
def test_an_index_out_of_range_fails_the_call(way):
    graph = Graph()
    graph.returns(graph.argument(f32, M).gather({0: graph.argument(i64, N)}))
    executable = compile_graph(graph, *EVERY_WAY[way])
    table = fenced(np.arange(5, dtype=f32), at_end=True)
    for length in 1, 7, 17, 65:
        for bad in 5, -6, 2**32, -(2**63):
            indices = np.arange(length) % 10 - 5
            check(graph, executable, table, indices)
            indices[-1] = bad
            with pytest.raises(CallError) as error:
                executable(table, indices)
            assert error.match(f"'mgb.Gather' at .* within .*, but has {bad}$")


def test_a_call_on_a_device_may_leave_its_faults_to_the_caller():
    graph = Graph()
    graph.returns(graph.argument(f32, 5).gather({0: graph.argument(i64, 3)}))
    executable = compile_graph(graph, CudaSource())
    table, good, bad = (
        np.arange(5, dtype=f32),
        np.array([4, -1, 2]),
        np.array([4, 7, 2]),
    )
    check(graph, executable, table, good)

    result, faults = np.empty(3, f32), np.array([99])
    with pytest.raises(CallError, match="but has 7"):
        executable.run_on_device([table, bad], [result], EXTENSION_DEVICE)
    executable.run_on_device([table, bad], [result], EXTENSION_DEVICE, faults)
    assert faults == [7]
    executable.run_on_device([table, good], [result], EXTENSION_DEVICE, faults)
    assert faults == [0]
    assert result.tolist() == [4, 4, 2]


def test_the_error_names_the_indices_at_fault(lowering):
    graph = Graph()
    x, rows, columns = (
        graph.argument(f32, 3, 200),
        graph.argument(i8, N, 1),
        graph.argument(ui8, N),
    )
    graph.returns(x.gather({0: rows, 1: columns}))
    executable = compile_graph(graph, *lowering)
    table = np.arange(600, dtype=f32).reshape(3, 200)
    check(graph, executable, table, np.int8([[-3], [2]]), np.uint8([199, 130]))
    with pytest.raises(CallError, match="from -3 to 2, but has 3"):
        executable(table, np.int8([[3], [2]]), np.uint8([0, 1]))
    with pytest.raises(CallError, match="from -200 to 199, but has 255"):
        executable(table, np.int8([[0], [2]]), np.uint8([255, 1]))


def test_a_huge_unsigned_index_does_not_wrap(path):
    graph = Graph()
    graph.returns(graph.argument(f32, 4).gather({0: graph.scalar_argument(ui64)}))
    with pytest.raises(CallError, match="requires indices"):
        compile_graph(graph, path)(np.ones(4, f32), np.uint64(2**64 - 1))


def test_any_thread_may_meet_the_fault():
    graph = Graph()
    graph.returns(graph.argument(f32, 9).gather({0: graph.argument(i32, N)}))
    executable = compile_graph(graph, Path.FUSED_VECTOR)
    for place in 0, 123_456, -1:
        indices = np.zeros(300_001, i32)
        indices[place] = 9
        with pytest.raises(CallError, match="but has 9"):
            executable(np.ones(9, f32), indices)


def test_lanes_that_are_no_elements_have_no_faults(lowering):
    """An index that is not loaded counts as 0, which is far out of range here."""
    graph = Graph()
    x, i = graph.argument(f32, 5), graph.argument(i64, N)
    graph.returns(concat([x, x.gather({0: i - 100}), x], 0))
    executable = compile_graph(graph, *lowering)
    for length in 0, 1, 19:
        check(graph, executable, np.arange(5, dtype=f32), 100 + np.arange(length) % 5)


def test_an_empty_array_gives_only_an_empty_result(lowering):
    graph = Graph()
    x, like = graph.argument(f32, M), graph.argument(f32, N)
    graph.returns(x.gather({0: graph.scalar_argument(i64).broadcast(N)}) + like)
    executable = compile_graph(graph, *lowering)
    empty = fenced(np.empty(0, f32), at_end=True)
    check(graph, executable, empty, empty, np.int64(3))
    with pytest.raises(CallError, match="requires at least one element on axis 0"):
        executable(empty, np.ones(2, f32), np.int64(0))


def test_an_embedding_and_its_norm_are_one_kernel(lowering, rng):
    graph = Graph()
    table, tokens = graph.argument(f32, 50, 96), graph.argument(i32, N, 1)
    rows = table.gather({0: tokens}) + graph.argument(f32, 96)
    graph.returns(rows - rows.reduce("mean", 1))
    executable = compile_graph(graph, *lowering)
    assert executable.num_kernels == 1
    weights = rng.normal(size=(51, 96)).astype(f32)
    indices = rng.integers(-50, 50, (33, 1), i32)
    check(graph, executable, weights[:50], indices, weights[50])


def test_indices_fuse_from_reductions_and_other_gathers(lowering, rng):
    graph = Graph()
    x, order = graph.argument(f32, N, 40), graph.argument(i64, 1, 40)
    best = order.gather({1: x.reduce("argmax", 1)})
    graph.returns(x - x.slice(Cut(), Cut(step=-1)).gather({1: best}))
    executable = compile_graph(graph, *lowering)
    assert executable.num_kernels == 1
    arrays = rng.normal(size=(21, 40)).astype(f32), rng.permutation(40)[None]
    check(graph, executable, *arrays)


def test_a_computed_table_is_stored_first(path, rng):
    graph = Graph()
    table = elemwise("exp", graph.argument(f32, N))
    graph.returns(table + table.gather({0: graph.argument(i64, N)}))
    executable = compile_graph(graph, path)
    assert executable.num_kernels == 2
    check(graph, executable, rng.normal(size=37).astype(f32), rng.permutation(37))


def test_an_array_may_be_permuted_into_itself(lowering, rng):
    graph = Graph(buffer_form=True)
    x = graph.argument(i64, N)
    graph.assign(x.gather({0: x}), x)
    check(graph, compile_graph(graph, *lowering), rng.permutation(1000))
