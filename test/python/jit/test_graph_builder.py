"""The graph builder, as a front end other than `mgb.jit` would use it."""

import numpy as np
import pytest

import mgb
from mgb import _core
from mgb.emitter import Emitter
from mgb.errors import Location
from mgb.graph import Graph, Node, add_node
from mgb.layout import Layout
from support.dtypes import f32, i1, i64
from support.jitting import assert_same, numbers

PLACE = Location("model.onnx", 7)


@pytest.fixture
def graph():
    return Graph(lambda: PLACE)


def test_the_dialect_gives_types_and_shapes(graph):
    x = graph.array_input(f32, Layout.dense((3, 1)), source=0)
    y = graph.array_input(f32, Layout.dense((4,)), source=1)
    less = graph.elemwise("lt", x, y)
    position = graph.reduce("argmax", less, [1])
    joined = graph.concat([x, graph.subtensor(x, [range(2, 0, -1), range(1)])], 0)
    found = [(value.dtype, value.shape) for value in (less, position, joined)]
    assert found == [(i1, (3, 4)), (i64, (3, 1)), (f32, (5, 1))]


def test_a_rejected_operator_leaves_the_graph_usable(graph):
    graph.array_input(i64, Layout.dense((9,)), source=0)
    x = graph.array_input(f32, Layout.dense((3,)), source=1)
    with pytest.raises(ValueError, match="mode 'shl' takes integer elements"):
        graph.elemwise("shl", x, x)
    with pytest.raises(ValueError, match="names axis 1, but its operand has rank 1"):
        graph.reduce("sum", x, [1])
    with pytest.raises(ValueError, match="as many elements"):
        graph.reshape(x, (2, 2))

    program = graph.finish([graph.elemwise("relu", graph.elemwise("sub", x, 3))])
    text = Emitter(program, {}).text(with_locations=True)
    assert '"model.onnx":7' in text
    # The argument that nothing reads is gone.
    assert_same(mgb.compile(text)(numbers(3)), np.maximum(numbers(3) - 3, 0))


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (Node("Nonesuch", (0,)), "'Nonesuch' is no operator"),
        (Node("Elemwise", (0,), "nonesuch"), "has a wrong mode"),
        (Node("Elemwise", (), "add"), "lacks an operand"),
        (Node("Elemwise", (0,), "add"), "takes 2 operands"),
        (Node("Subtensor", (0,), attributes=(1, 1)), "requires 1 offsets"),
        (Node("scalar", element_type="f128"), "lacks an operand or an element type"),
        (Node("sconst", element_type="index"), "lacks an operand or an element type"),
    ],
)
def test_malformed_nodes(node, message):
    builder = _core.Builder()
    add_node(builder, Node("tensor", element_type="f32"), (3,), PLACE)
    with pytest.raises(ValueError, match=message):
        add_node(builder, node, (), PLACE)
