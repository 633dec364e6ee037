"""Chains of updates to slices, as the loops of a NumPy program unroll to."""

import random

import pytest

from support import capi
from support.cases import choose_seeds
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


def test_equal_kernels_on_different_buffers_share_their_tasks(rng):
    graph = Graph()
    graph.returns(*(graph.argument(f64, 100_000) * 3.0 for _ in range(9)))
    assert capi.print_stage(to_ir(graph), capi.Stage.LOOPS).count("scf.parallel") == 1
    check(
        graph,
        compile_graph(graph, capi.Path.FUSED_VECTOR),
        *rng.normal(size=(9, 100_000)),
    )


class RandomLoop:
    """Assignments between slices of square arrays, whose bounds follow a counter."""

    TURNS, SIDE = 14, 36

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.graph = graph = Graph(buffer_form=seed % 3 > 0)
        buffers = [graph.argument(f64, self.SIDE, self.SIDE) for _ in range(2)]
        # Unlike a buffer, its view keeps its elements when the buffer is assigned to.
        self.arrays = [buffer.dimshuffle(0, 1) for buffer in buffers]
        self.saved = self.arrays[0]
        body = [self.statement() for _ in range(self.random.randint(1, 3))]
        for turn in range(self.TURNS):
            for statement in body:
                statement(turn)
        for array, buffer in zip(self.arrays, buffers, strict=True):
            if graph.buffer_form:
                graph.assign(array, buffer)
            else:
                graph.returns(array)

    def slicer(self, lengths):
        """A function from the turn to cuts of those lengths."""
        choose = self.random.choice
        axes = [
            (choose((0, 1, 2)), choose((0, 1)), choose((1, 1, -1))) for _ in lengths
        ]

        def cut(turn, length, start, speed, step):
            start += speed * turn
            return Cut(start, self.SIDE - start - length[0] - length[1] * turn, step)

        return lambda turn: [
            cut(turn, n, *axis) for n, axis in zip(lengths, axes, strict=True)
        ]

    def statement(self):
        lengths = self.random.choices([(1, 0), (1, 0), (9, 0), (2, 1), (16, -1)], k=2)
        written, read = self.slicer(lengths), self.slicer(lengths)
        target, source = self.random.choices((0, 1), k=2)
        kind = self.random.choice(("copy", "add", "add", "swap", "stale", "max"))

        def run(turn):
            arrays, here, there = self.arrays, written(turn), read(turn)
            old, value = arrays[target].slice(*here), arrays[source].slice(*there)
            if kind == "add":
                value = old * 0.5 + value * (1 / (turn + 2))
            elif kind == "max":
                value = old - value.reduce("max", 1)
            elif kind == "stale":
                value, self.saved = self.saved.slice(*there), arrays[source]
            arrays[target] = arrays[target].set_slice(value, *here)
            if kind == "swap":
                arrays[source] = arrays[source].set_slice(old, *there)

        return run


@pytest.mark.parametrize("seed", choose_seeds(range(24)))
def test_random_loop(seed, rng):
    graph = RandomLoop(seed).graph
    way = "gpu" if seed % 8 == 7 else "affine" if seed % 4 == 1 else "vector"
    arrays = rng.normal(size=(2, RandomLoop.SIDE, RandomLoop.SIDE))
    check(graph, compile_graph(graph, *LOWERINGS[way]), *arrays)
