"""Chains of updates to slices, as the loops of a NumPy program unroll to."""

import pytest

from support import capi
from support.dtypes import f64, i64
from support.graph import Cut, Graph
from support.printer import to_ir
from support.running import LOWERINGS, check, compile_graph
from support.sources import CSource

INNER, BEFORE, AFTER = Cut(1, 1), Cut(0, 2), Cut(2, 0)
EVERY_WAY = LOWERINGS | {"c": (CSource("clang-22"), None)}


def part(start, stop, extent):
    return Cut(start, extent - stop)


def jacobi(steps):
    graph = Graph(buffer_form=True)
    buffers = a, b = graph.argument(f64, 19, 21), graph.argument(f64, 19, 21)
    for _ in range(2 * steps):
        total = a.slice(INNER, INNER) + a.slice(INNER, BEFORE) + a.slice(AFTER, INNER)
        a, b = b.set_slice(total * 0.33, INNER, INNER), a
    for value, buffer in zip((a, b), buffers, strict=True):
        graph.assign(value, buffer)
    return graph


def eliminate(n, add=True):
    """Rows and lengths differ at each step, and so does a constant."""
    graph = Graph(buffer_form=True)
    buffer = a = graph.argument(f64, n, n)
    for i in range(n):
        for j in range(i):
            row, pivot = (part(i, i + 1, n), part(j, n, n)), part(j, j + 1, n)
            a = a.set_slice(a.slice(*row) - a.slice(pivot, row[1]) * 0.125, *row)
    for i in range(n if add else 0):
        column = Cut(), part(i, i + 1, n)
        a = a.set_slice(a.slice(*column) + i / 3, *column)
    graph.assign(a, buffer)
    return graph


def count_lines(graph):
    return capi.print_stage(to_ir(graph), capi.Stage.LOOPS).count("\n")


@pytest.mark.parametrize("way", EVERY_WAY)
def test_a_stencil_step_is_one_kernel_that_copies_nothing(way, rng):
    graph = jacobi(10)
    executable = compile_graph(graph, *EVERY_WAY[way])
    arrays = rng.normal(size=(2, 19, 21))
    assert executable.num_kernels == 20
    assert executable.workspace_bytes(*arrays) == 0
    check(graph, executable, *arrays)


def test_a_long_time_loop_has_the_code_of_a_short_one():
    assert count_lines(jacobi(500)) == count_lines(jacobi(5))


@pytest.mark.parametrize("way", EVERY_WAY)
def test_triangular_loops_share_their_kernels(way, rng):
    graph = eliminate(16)
    executable = compile_graph(graph, *EVERY_WAY[way])
    a = rng.normal(size=(16, 16))
    assert executable.workspace_bytes(a) == 0
    check(graph, executable, a)


def test_a_triangular_nest_is_rolled_up_again():
    assert count_lines(eliminate(48, add=False)) == count_lines(
        eliminate(24, add=False)
    )


def test_an_overlapping_update_takes_only_its_own_size(path, rng):
    graph = Graph(buffer_form=True)
    buffer = x = graph.argument(f64, 1000)
    for _ in range(6):
        x = x.set_slice(x.slice(part(0, 64, 1000)) * 0.5, part(1, 65, 1000))
        x = x.set_slice(x.slice(part(1, 65, 1000)) + 1.0, part(0, 64, 1000))
    graph.assign(x, buffer)
    executable = compile_graph(graph, path)
    array = rng.normal(size=1000)
    assert executable.workspace_bytes(array) == 64 * 8
    check(graph, executable, array)


def test_each_turn_of_a_loop_checks_its_own_indices(path, rng):
    graph = Graph(buffer_form=True)
    buffer = x = graph.argument(f64, 20, 9)
    order = graph.argument(i64, 20, 9)
    for i in range(1, 20):
        row = part(i, i + 1, 20)
        x = x.set_slice(x.slice(part(i - 1, i, 20)).gather({1: order.slice(row)}), row)
    graph.assign(x, buffer)
    executable = compile_graph(graph, path)
    array, indices = rng.normal(size=(20, 9)), rng.integers(-9, 9, (20, 9))
    check(graph, executable, array, indices)
    indices[13, 4] = 9
    with pytest.raises(capi.CallError, match=rf"<source>:{1 + 4 * 12 + 3}:.* has 9"):
        executable(array, indices)
