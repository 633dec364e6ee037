"""MegEngine's buffer form: the order of reads and writes, and strided buffers."""

import numpy as np
import pytest

from support import samples
from support.capi import Executable
from support.checks import assert_identical
from support.dtypes import f32
from support.extents import Symbol
from support.graph import Cut, Graph
from support.layouts import Layout
from support.running import check, compile_graph
from support.samples import LENGTHS

N = Symbol("n")

# Each program gives (source, buffer) pairs lazily, so that ops and assigns interleave.
# Beside it is what the three buffers then hold.


def read_after_write(a, b, c):
    yield a + b, a
    yield a * 2, c


def read_before_write(a, b, c):
    doubled = a * 2
    yield b, a
    yield doubled, c


def last_write_wins(a, b, c):
    yield a, c
    yield b, c


def write_twice(a, b, c):
    yield a + 1, a
    yield a * a, a


def exchange_in_order(a, b, c):
    yield b, a
    yield a, b


def swap(a, b, c):
    first, second = -a, -b
    yield second, a
    yield first, b


def reverse_in_place(a, b, c):
    yield a.slice(Cut(step=-1)) + b, a


def subtract_own_maximum(a, b, c):
    yield a - a.reduce("max", 0), a


def fill(a, b, c):
    yield a.graph.constant(7, f32), a
    yield b.reduce("min", 0), c


def assign_to_itself(a, b, c):
    yield a, a


PROGRAMS = {
    read_after_write: lambda a, b, c: (a + b, b, (a + b) * 2),
    read_before_write: lambda a, b, c: (b, b, a * 2),
    last_write_wins: lambda a, b, c: (a, b, b),
    write_twice: lambda a, b, c: ((a + 1) * (a + 1), b, c),
    exchange_in_order: lambda a, b, c: (b, b, c),
    swap: lambda a, b, c: (-b, -a, c),
    reverse_in_place: lambda a, b, c: (a[::-1] + b, b, c),
    subtract_own_maximum: lambda a, b, c: (a - a.max(), b, c),
    fill: lambda a, b, c: (np.full_like(a, 7), b, np.full_like(c, b.min())),
    assign_to_itself: lambda a, b, c: (a, b, c),
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_order_of_reads_and_writes(program, any_path, rng):
    graph = Graph(buffer_form=True)
    for source, buffer in program(*(graph.argument(f32, N) for _ in range(3))):
        graph.assign(source, buffer)
    executable = compile_graph(graph, any_path)
    for length in (*LENGTHS, 100_003):
        buffers = samples.ordinary(rng, f32, (3, length))
        expected = np.stack(PROGRAMS[program](*buffers))
        executable(*buffers)
        assert_identical(buffers, expected)


def test_assigning_a_matrix_its_own_transpose(any_path, rng):
    graph = Graph(buffer_form=True)
    x = graph.argument(f32, N, N)
    graph.assign(x.dimshuffle(1, 0), x)
    executable = compile_graph(graph, any_path)
    for length in (*LENGTHS, 400):
        check(graph, executable, samples.ordinary(rng, f32, (length, length)))


def test_any_strides(path, rng):
    """Each element of the output is written, and no gap between them."""
    graph = Graph(buffer_form=True)
    x, out = (graph.argument(f32, Symbol("m"), N, strided=True) for _ in range(2))
    graph.assign(x - x.reduce("max", 1), out)
    executable = compile_graph(graph, path)

    for length in LENGTHS * 4:
        shape = (5, length)
        source, target = Layout.random(rng, 2), Layout.random(rng, 2)
        x = source.view(rng.random(source.span(f32, shape), f32), f32, shape)
        actual, expected = np.ones((2, target.span(f32, shape)), f32)
        target.view(expected, f32, shape)[...] = x - x.max(axis=1, keepdims=True)
        executable(x, target.view(actual, f32, shape))
        assert_identical(actual, expected)


VIEWS = {
    "reversed": lambda x: x[::-1, ::-1],
    "fortran": np.asfortranarray,
    "padded": lambda x: np.pad(x, 3)[3:-3, 3:-3],
    "every other": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "repeated row": lambda x: np.broadcast_to(x[0], x.shape),
    "repeated column": lambda x: np.broadcast_to(x[:, :1], x.shape),
}


@pytest.mark.parametrize("view", VIEWS)
def test_tensors_specialised_on_a_view(view, path, rng):
    graph = Graph()
    x = graph.argument(f32, 5, N)
    graph.returns(x * 2, x.reduce("argmax", 1), x.dimshuffle(1, 0).reshape(5, N))
    for length in (1, 17, 65):
        array = VIEWS[view](samples.ordinary(rng, f32, (5, length)))
        check(graph, compile_graph(graph, path, examples=[array]), array)


@pytest.mark.parametrize("picks_x", [True, False])
def test_assign_through_a_buffer_chosen_at_run_time(any_path, picks_x):
    source = """
    !b = memref<5xf32>
    func.func @f(%x: !b, %y: !b, %out: !b, %picks_x: i1) {
      %either = arith.select %picks_x, %x, %y : !b
      %0 = mgb.Elemwise negate %x : (!b) -> !b
      mgb.assign %0, %either : !b, !b
      mgb.assign %x, %out : !b, !b
      mgb.return
    }"""
    start = np.arange(1, 6, dtype=np.float32)
    x, y, out = start.copy(), np.zeros_like(start), np.zeros_like(start)
    Executable(source, any_path)(x, y, out, np.array(picks_x))
    assert_identical(out, -start if picks_x else start)
