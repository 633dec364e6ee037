"""Softmax, layer norm and Adam are one kernel each, with no temporary in memory."""

import numpy as np
import pytest

from support import models, samples
from support.dtypes import f32
from support.extents import Symbol
from support.graph import Graph
from support.running import check, compile_graph

SHAPES = [(1, 1), (5, 17), (64, 1024), (3, 4099)]
ROWS, COLUMNS = Symbol("rows"), Symbol("columns")


@pytest.fixture(params=[(64, 1024), (5, 17), (ROWS, 1024), (ROWS, COLUMNS)], ids=str)
def shape(request):
    return request.param


def check_single_kernel(graph, path, make_arguments):
    executable = compile_graph(graph, path)
    assert executable.num_kernels == 1
    declared = graph.arguments[0].shape
    for shape in SHAPES:
        pairs = zip(declared, shape, strict=True)
        if all(isinstance(wanted, Symbol) or wanted == n for wanted, n in pairs):
            arguments = make_arguments(shape)
            assert executable.workspace_bytes(*arguments) == 0
            check(graph, executable, *arguments)


def test_softmax(shape, path, rng):
    graph = Graph()
    graph.returns(models.softmax(graph.argument(f32, *shape)))
    check_single_kernel(
        graph, path, lambda shape: [samples.ordinary(rng, f32, shape) * 9]
    )


def test_layer_norm(shape, path, rng):
    graph = Graph()
    x = graph.argument(f32, *shape)
    weight, bias = (graph.argument(f32, shape[1]) for _ in range(2))
    graph.returns(models.layer_norm(x) * weight + bias)

    def make_arguments(shape):
        return [samples.ordinary(rng, f32, s) for s in (shape, shape[1], shape[1])]

    check_single_kernel(graph, path, make_arguments)


@pytest.mark.parametrize("in_place", [False, True], ids=["tensors", "in_place"])
def test_adam(in_place, shape, path, rng):
    graph = Graph(buffer_form=in_place)
    parameter, gradient, mean, variance = (
        graph.argument(f32, *shape) for _ in range(4)
    )
    updates = models.adam(
        parameter, gradient, mean, variance, graph.scalar_argument(f32)
    )
    if in_place:
        for update, buffer in zip(updates, (parameter, mean, variance), strict=True):
            graph.assign(update, buffer)
    else:
        graph.returns(*updates)

    def make_arguments(shape):
        *signed, positive = samples.ordinary(rng, f32, (4, *shape))
        return [*signed, np.abs(positive), np.float32(1e-3)]

    check_single_kernel(graph, path, make_arguments)
