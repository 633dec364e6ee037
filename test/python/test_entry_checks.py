"""A call that does not fit the function is refused, and says why."""

import re

import numpy as np
import pytest

from support.capi import CallError, Executable
from support.dtypes import f32, f64
from support.extents import Symbol
from support.graph import Graph, concat
from support.running import compile_graph

M, N = Symbol("m"), Symbol("n")


def ones(*shape):
    return np.ones(shape, f32)


def assert_refused(executable, arguments, *phrases, out=None):
    with pytest.raises(CallError) as caught:
        executable(*arguments, out=out)
    message = str(caught.value)
    assert all(re.search(rf"\b{phrase}\b", message) for phrase in phrases), message


@pytest.fixture
def scale_and_shift(path):
    graph = Graph()
    scale, x, shift = (graph.argument(f32, *s) for s in ((M, 1), (M, N), (N,)))
    return compile_graph(graph.returns(scale * x + shift), path)


def test_extents_that_disagree_name_both_arguments(scale_and_shift):
    arguments = ones(4, 1), ones(4, 15), ones(13)
    assert_refused(scale_and_shift, arguments, "argument 1", "argument 2", 15, 13)
    arguments = ones(7, 1), ones(4, 15), ones(15)
    assert_refused(scale_and_shift, arguments, "argument 0", "argument 1", 7, 4)


def test_a_dynamic_one_does_not_stretch(scale_and_shift):
    arguments = ones(4, 1), ones(4, 15), ones(1)
    assert_refused(scale_and_shift, arguments, "argument 1", "argument 2", 15)


def test_a_one_stretches_once_specialised(path):
    graph = Graph()
    graph.returns(graph.argument(f32, M, N) + graph.argument(f32, M, N))
    column, row = np.arange(4, dtype=f32)[:, None], np.arange(17, dtype=f32)[None]
    (actual,) = compile_graph(graph, path, examples=[column, row])(column, row)
    assert actual.tolist() == (column + row).tolist()


def test_wrong_arguments(scale_and_shift):
    scale, x, shift = ones(4, 1), ones(4, 15), ones(15)
    wrong_type = scale, x.astype(f64), shift
    assert_refused(scale_and_shift, wrong_type, "argument 1", r"\w*f(loat)?64")
    assert_refused(scale_and_shift, (scale, x, x), "argument 2")
    assert_refused(scale_and_shift, (x, x, shift), "argument 0")
    assert_refused(scale_and_shift, (scale, x), 3, 2)


def test_wrong_result_is_left_unwritten(scale_and_shift):
    out = np.zeros((4, 16), f32)
    arguments = ones(4, 1), ones(4, 15), ones(15)
    assert_refused(scale_and_shift, arguments, "result 0", out=[out])
    assert not out.any()


def test_dynamic_extent_against_a_static_one(path):
    graph = Graph()
    graph.returns(graph.argument(f32, N) + graph.argument(f32, 8))
    assert_refused(compile_graph(graph, path), (ones(9), ones(8)), "argument 0", 8, 9)


def test_concat_of_unequal_widths(path):
    graph = Graph()
    graph.returns(concat([graph.argument(f32, 2, N), graph.argument(f32, 3, N)], 0))
    arguments = ones(2, 5), ones(3, 6)
    assert_refused(
        compile_graph(graph, path), arguments, "argument 0", "argument 1", 5, 6
    )


def test_assign_to_a_buffer_of_another_length(path):
    graph = Graph(buffer_form=True)
    x, out = graph.argument(f32, N), graph.argument(f32, N)
    graph.assign(-x, out)
    arguments = ones(9), ones(5)
    assert_refused(
        compile_graph(graph, path), arguments, "argument 0", "argument 1", 9, 5
    )


def test_reshape_to_another_size(path):
    graph = Graph()
    graph.returns(graph.argument(f32, N).reshape(3, 4))
    assert_refused(compile_graph(graph, path), [ones(13)], 12, 13)


@pytest.mark.parametrize("step", [2, -2])
def test_slice_bounds_from_arguments(step, path):
    executable = Executable(
        f"""
        func.func @main(%x: tensor<?xf32>, %offset: index, %size: index)
            -> tensor<?xf32> {{
          %0 = mgb.Subtensor %x[%offset] [%size] [{step}]
              : tensor<?xf32> -> tensor<?xf32>
          return %0 : tensor<?xf32>
        }}""",
        path,
    )
    x = np.arange(9, dtype=f32)
    assert executable(x, 4, 3)[0].tolist() == x[4::step].tolist()
    for offset, size in (4, 4), (9, 1), (-1, 1), (4, -1):
        with pytest.raises(CallError):
            executable(x, offset, size)
