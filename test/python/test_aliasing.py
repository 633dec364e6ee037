"""An output may overlap an input in any way: it is as if all reads came first."""

import numpy as np
import pytest

from support import models, samples
from support.capi import CallError
from support.checks import assert_identical
from support.dtypes import f32, f64, ui8
from support.extents import Symbol
from support.graph import Cut, Graph, concat
from support.running import check, compile_graph
from support.samples import LENGTHS

N = Symbol("n")

FUNCTIONS = {
    "elementwise": lambda x: x * x + 1,
    "identity": lambda x: x,
    "reversal": lambda x: x.slice(Cut(step=-1)),
    "with its reversal": lambda x: x - x.slice(Cut(step=-1)),
    "rotation": lambda x: concat([x.slice(Cut(1)), x.slice(Cut(step=2**30))], 0),
    "softmax": lambda x: models.softmax(x, 0),
    "widening": lambda x: x.astype(f64),
    "narrowing": lambda x: (x * 50).astype(ui8),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_result_overlaps_the_argument(name, any_path, rng):
    graph = Graph()
    result = FUNCTIONS[name](graph.argument(f32, N))
    executable = compile_graph(graph.returns(result), any_path)
    for length in (*LENGTHS, 100_003):
        for shift in 0, -2, 2, 16:
            memory = samples.ordinary(rng, f32, 2 * length + 32)
            out = memory[2 + shift :].view(result.dtype)[:length]
            check(graph, executable, memory[2:][:length], out=[out])


def test_results_exchange_the_arguments_memory(any_path, rng):
    graph = Graph()
    x, y = graph.argument(f32, N), graph.argument(f32, N)
    executable = compile_graph(graph.returns(x + y, x - y), any_path)
    for length in LENGTHS:
        x, y = samples.ordinary(rng, f32, (2, length))
        check(graph, executable, x, y, out=[y, x])


def test_result_covers_a_broadcast_argument(any_path, rng):
    graph = Graph()
    x, row = graph.argument(f32, 4, N), graph.argument(f32, N)
    executable = compile_graph(graph.returns(x - row), any_path)
    for length in LENGTHS:
        x = samples.ordinary(rng, f32, (4, length))
        check(graph, executable, x, x[0], out=[x])


def test_one_array_as_two_arguments_is_read_before_it_is_written(any_path, rng):
    graph = Graph(buffer_form=True)
    first, second, out = (graph.argument(f32, N) for _ in range(3))
    graph.assign(first + 1, first)
    graph.assign(second.slice(Cut(step=-1)) * first, out)
    executable = compile_graph(graph, any_path)
    for length in LENGTHS:
        x, out = samples.ordinary(rng, f32, (2, length))
        check(graph, executable, x, x, out)


@pytest.fixture
def two_outputs(path):
    graph = Graph(buffer_form=True)
    x, plus, minus = (graph.argument(f32, N, N, strided=True) for _ in range(3))
    graph.assign(x + 1, plus)
    graph.assign(x - 1, minus)
    return graph, compile_graph(graph, path)


def test_output_is_the_transposed_input(two_outputs, rng):
    for length in LENGTHS:
        x, other = samples.ordinary(rng, f32, (2, length, length))
        check(*two_outputs, x, x.T, other)


def test_interleaved_outputs_do_not_overlap(two_outputs, rng):
    pairs = np.empty((9, 9, 2), f32)
    check(
        *two_outputs, samples.ordinary(rng, f32, (9, 9)), pairs[..., 0], pairs[..., 1]
    )


OVERLAPPING = {
    "the same": lambda memory: (memory[:4], memory[:4]),
    "one row shared": lambda memory: (memory[:4], memory[3:7]),
    "a repeated row": lambda memory: (memory[:4], np.broadcast_to(memory[7], (4, 4))),
    "sliding windows": lambda memory: (
        memory[:4],
        np.lib.stride_tricks.sliding_window_view(memory[4:].ravel()[:7], 4),
    ),
}


@pytest.mark.parametrize("name", OVERLAPPING)
def test_overlapping_outputs_are_an_error(name, two_outputs):
    _, executable = two_outputs
    memory = np.zeros((8, 4), f32)
    with pytest.raises(CallError) as caught:
        executable(np.ones((4, 4), f32), *OVERLAPPING[name](memory))
    assert "overlap" in str(caught.value)
    assert_identical(memory, np.zeros_like(memory))
