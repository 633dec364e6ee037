"""The functions that --mgb-grad adds, against finite differences."""

import math

import numpy as np
import pytest

import mgb
from support import differences, extents
from support.cases import choose_seeds
from support.differences import assert_agrees
from support.dtypes import bf16, f16, f32, f64, i1
from support.evaluator import evaluate
from support.extents import Symbol
from support.generator import Generator
from support.graph import Cut, Graph, elemwise
from support.modes import MODES, REDUCE_MODES
from support.printer import to_ir
from support.tools import mgb_opt

FLOAT_MODES = [name for name, mode in MODES.items() if f64 in mode.types]


def gradient_of(ir, *flags):
    return mgb.compile(mgb_opt(ir, "--mgb-grad", *flags), function="main_grad")


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def one_mode(name, dtype):
    graph = Graph()
    types = [dtype] * MODES[name].arity
    if name == "select":
        types[0] = i1
    operands = [graph.argument(each, Symbol("n")) for each in types]
    return graph.returns(elemwise(name, *operands).astype(dtype))


def moved(arrays, position, step):
    return [np.asarray(x + step) if i == position else x for i, x in enumerate(arrays)]


@pytest.mark.parametrize("name", FLOAT_MODES)
def test_mode(name, rng):
    """A mode with no rule gives zeros, and so fails unless it is flat."""
    graph = one_mode(name, f64)
    twice = mgb_opt(to_ir(graph), "--mgb-grad", "--mgb-grad=function=main_grad")
    first = mgb.compile(twice, function="main_grad")
    second = mgb.compile(twice, function="main_grad_grad")
    count = 32
    arrays = [
        rng.random(count) < 0.5
        if x.dtype == i1
        else rng.uniform(-1, 1, count) * rng.choice([1, 8], count)
        for x in graph.arguments
    ]
    floats = [i for i, x in enumerate(arrays) if x.dtype == f64]
    seed, *weights = rng.uniform(0.5, 2, (1 + len(floats), count))
    gradients = as_tuple(first(*arrays, seed))
    curvatures = second(*arrays, seed, *weights)

    is_defined = np.ones(count, bool)
    for position, gradient in zip(floats, gradients, strict=True):
        values = {}

        def forward(step, position=position, values=values):
            if step not in values:
                (bounds,) = evaluate(graph, *moved(arrays, position, step))
                values[step] = bounds.low / 2 + bounds.high / 2
            return values[step] * seed

        smooth = differences.is_smooth(forward)
        assert_agrees(gradient[smooth], differences.slope(forward)[smooth])
        is_defined &= smooth
    assert is_defined.sum() >= 4

    for position, curvature in zip([*floats, len(arrays)], curvatures, strict=True):

        def backward(step, position=position):
            found = first(*moved([*arrays, seed], position, step))
            return sum(map(np.multiply, as_tuple(found), weights))

        smooth = is_defined & differences.is_smooth(backward)
        assert smooth.any()
        assert_agrees(curvature[smooth], differences.slope(backward)[smooth])


def check_directions(ir, arrays, rng):
    """Compares along a random direction for each float argument."""
    forward = mgb.compile(ir)
    results = as_tuple(forward(*arrays))
    seeds = [rng.standard_normal(x.shape) for x in results if x.dtype == f64]
    gradients = iter(as_tuple(gradient_of(ir)(*arrays, *seeds)))
    compared = 0
    for position, x in enumerate(arrays):
        if np.result_type(x) != f64:
            continue
        direction, gradient = rng.standard_normal(x.shape), next(gradients)

        def loss(step, position=position, direction=direction):
            found = as_tuple(forward(*moved(arrays, position, step * direction)))
            floats = [x for x in found if x.dtype == f64]
            return sum(np.sum(x * seed) for x, seed in zip(floats, seeds, strict=True))

        assert gradient.shape == x.shape
        if differences.is_smooth(loss):
            assert_agrees(np.sum(gradient * direction), differences.slope(loss))
            compared += 1
    return compared


@pytest.mark.parametrize("keepdim", [True, False])
@pytest.mark.parametrize("mode", [x for x in REDUCE_MODES if not x.startswith("arg")])
def test_reduction(mode, keepdim, rng):
    graph = Graph()
    x = graph.argument(f64, Symbol("a"), 3, Symbol("b"))
    graph.returns(x.reduce(mode, 0, 2, keepdim=keepdim))
    assert check_directions(to_ir(graph), [rng.uniform(0.5, 1.5, (2, 3, 4))], rng)


def test_product_with_zeros(rng):
    graph = Graph()
    graph.returns(graph.argument(f64, 4, 3).reduce("product", 1))
    x = np.array([[2.0, 3, 4], [2, 0, 4], [0, 3, 0], [0, 0, 0]])
    found = gradient_of(to_ir(graph))(x, np.ones((4, 1)))
    assert found.tolist() == [[12, 8, 6], [0, 8, 0], [0, 0, 0], [0, 0, 0]]
    twice = mgb_opt(to_ir(graph), "--mgb-grad", "--mgb-grad=function=main_grad")
    weights = rng.standard_normal((4, 3))
    first = gradient_of(to_ir(graph))
    found, _ = mgb.compile(twice, function="main_grad_grad")(
        x, np.ones((4, 1)), weights
    )
    assert_agrees(
        found,
        differences.gradient(lambda x: np.sum(first(x, np.ones((4, 1))) * weights), x),
    )


@pytest.mark.parametrize("count", [3, 12])
def test_overlapping_slices(count, rng):
    """Few are padded and added, and many are added in place."""
    graph = Graph()
    x = graph.argument(f64, Symbol("n"), 5)
    parts = [x.slice(Cut(i, count - i), Cut(step=-2)) for i in range(count)]
    graph.returns(math.prod(parts[1:], start=parts[0]), x * x)
    assert check_directions(to_ir(graph), [rng.uniform(0.5, 1.5, (20, 5))], rng)


INDEXING = {
    "rows": (
        "%x: tensor<?x?xf64>, %i: tensor<?x1xi32>",
        "mgb.Gather %x[%i] axes [0] : (tensor<?x?xf64>, tensor<?x1xi32>)",
        [(4, 3), np.int32([[1], [-1], [1], [3], [1]])],
    ),
    "along an axis": (
        "%x: tensor<?x4xf64>, %i: tensor<?x3xi64>",
        "mgb.Gather %x[%i] axes [1] : (tensor<?x4xf64>, tensor<?x3xi64>)",
        [(2, 4), np.array([[0, 0, -1], [2, 1, 2]])],
    ),
    "one of each row": (
        "%x: tensor<?x?xf64>, %i: tensor<?x1xi64>",
        "mgb.Gather %x[%i] axes [1] : (tensor<?x?xf64>, tensor<?x1xi64>)",
        [(3, 4), np.array([[0], [-1], [2]])],
    ),
    "one of a shared row": (
        "%x: tensor<1x4xf64>, %i: tensor<3x1xi64>",
        "mgb.Gather %x[%i] axes [1] : (tensor<1x4xf64>, tensor<3x1xi64>)",
        [(1, 4), np.array([[3], [-1], [2]])],
    ),
    "two axes": (
        "%x: tensor<3x4xf64>, %i: tensor<2x1xi64>, %j: tensor<3xi64>",
        "mgb.Gather %x[%i, %j] axes [0, 1]"
        " : (tensor<3x4xf64>, tensor<2x1xi64>, tensor<3xi64>)",
        [(3, 4), np.array([[2], [2]]), np.array([0, 3, 0])],
    ),
    "replaced slice": (
        "%x: tensor<?x6xf64>, %y: tensor<3xf64>",
        "mgb.SetSubtensor %x[1, 5] [2, 3] [1, -2] to %y"
        " : (tensor<?x6xf64>, tensor<3xf64>)",
        [(4, 6), (3,)],
    ),
    "dynamic step": (
        "%x: tensor<?x6xf64>, %step: index",
        "mgb.Subtensor %x[0, 5] [2, 3] [1, %step] : tensor<?x6xf64>",
        [(4, 6), -2],
    ),
}


def indexing_ir(name):
    arguments, op, _ = INDEXING[name]
    result = "tensor<?x1xf64>" if name.startswith("one") else "tensor<?x?xf64>"
    return f"""func.func @main({arguments}) -> {result} {{
        %0 = {op} -> {result}
        %1 = mgb.Elemwise sin %0 : ({result}) -> {result}
        return %1 : {result} }}"""


@pytest.mark.parametrize("name", INDEXING)
def test_indexing(name, rng):
    given = INDEXING[name][-1]
    arrays = [rng.standard_normal(x) if type(x) is tuple else x for x in given]
    compared = check_directions(indexing_ir(name), arrays, rng)
    assert compared == sum(type(x) is tuple for x in given)


def test_index_out_of_range():
    with pytest.raises(IndexError):
        gradient_of(indexing_ir("rows"))(
            np.ones((4, 3)), np.int32([[1], [4]]), np.ones((2, 3))
        )


class SmoothGenerator(Generator):
    """Graphs of tensors, in f64, whose values stay moderate."""

    def __init__(self, rng):
        super().__init__(rng, exact=False)
        self.graph, self.max_elements = Graph(), 3000

    def element_type(self):
        return f64

    def pick(self):
        x = super().pick()
        return x if x.dtype == f64 else self.values[0]

    def cast(self, x):
        return None

    def choose_mode(self, x):
        return self.random.choice(
            ("add", "sub", "mul", "mul", "tanh", "sin", "silu", "select", "hypot")
        )

    def convert(self, x, dtype):
        return elemwise("gt", x, 0.3) if dtype == i1 else super().convert(x, dtype)


def test_random_graphs():
    compared, seeds = 0, choose_seeds(range(15))
    for seed in seeds:
        rng = np.random.default_rng(seed)
        generator = SmoothGenerator(rng)
        graph = generator.generate()
        graph.returns(graph.arguments[0])
        shapes = (
            extents.resolve_all(x.shape, generator.sizes) for x in graph.arguments
        )
        arrays = [
            np.asarray(
                rng.uniform(-1, 1, shape)
                if x.dtype == f64
                else rng.integers(0, 9, shape) // 3,
                x.dtype,
            )
            for x, shape in zip(graph.arguments, shapes, strict=True)
        ]
        try:
            compared += check_directions(to_ir(graph), arrays, rng)
        except Exception as error:
            error.add_note(f"seed {seed}\n{to_ir(graph)}")
            raise
    assert compared > len(seeds)


def slopes(name, *operands, dtype=f32):
    arrays = [np.array(x, dtype) for x in operands]
    found = gradient_of(to_ir(one_mode(name, dtype)))(*arrays, np.ones_like(arrays[0]))
    return np.array(as_tuple(found), f64)


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("sigmoid", [[-1e30, -100, -80, 100]], [[0, math.exp(-100), math.exp(-80), 0]]),
        ("tanh", [[-1e30, 100]], [[0, 0]]),
        ("softplus", [[-1e30, -80, 1e30]], [[0, math.exp(-80), 1]]),
        ("logsigmoid", [[-1e30, 80, 1e30]], [[1, math.exp(-80), 0]]),
        ("silu", [[-1e30, -200, 1e30]], [[0, 0, 1]]),
        ("gelu", [[-1e30, 1e30]], [[0, 1]]),
        ("fast_tanh", [[-1e30, 1e30]], [[1 / 9, 1 / 9]]),
        ("expm1", [[-50, 0]], [[math.exp(-50), 1]]),
        ("asinh", [[-1e30, 1e30]], [[1e-30, 1e-30]]),
        ("abs", [[0, -0.0]], [[0, 0]]),
        ("relu", [[0, -math.inf]], [[0, 0]]),
        ("max", [[1, 2], [1, 1]], [[0.5, 1], [0.5, 0]]),
        ("hypot", [[0, 3e30], [0, 4e30]], [[0, 0.6], [0, 0.8]]),
        ("atan2", [[3e-30], [4e-30]], [[1.6e29], [-1.2e29]]),
        ("atan2", [[3e30], [4e30]], [[1.6e-31], [-1.2e-31]]),
        ("pow", [[0, 0], [2, 1]], [[0, 1], [0, 0]]),
        ("true_div", [[1e30, 1e-30], [1e30, 1e-30]], [[1e-30, 1e30], [-1e-30, -1e30]]),
        (
            "log_sum_exp",
            [[1e30, -math.inf, 0], [-1e30, -math.inf, -math.inf]],
            [[1, 0.5, 1], [0, 0.5, 0]],
        ),
    ],
)
def test_extremes(name, operands, expected):
    np.testing.assert_allclose(slopes(name, *operands), expected, 1e-5, atol=3e-45)


@pytest.mark.parametrize("dtype", [f16, bf16])
def test_narrow_floats_round_once(dtype):
    """In f16, the count would overflow."""
    graph = Graph()
    graph.returns(graph.argument(dtype, Symbol("n")).reduce("mean", 0))
    found = gradient_of(to_ir(graph))(np.ones(70_000, dtype), np.array([700], dtype))
    assert found.dtype == dtype
    assert (found == np.array(0.01, dtype)).all()


def test_dynamic_extent_cannot_stretch():
    """Its gradient would need a sum that the types did not ask for."""
    graph = Graph()
    x, y = (graph.argument(f64, Symbol("n")) for _ in range(2))
    gradient = gradient_of(to_ir(graph.returns(x * y)))
    with pytest.raises((ValueError, mgb.CompileError), match="extent"):
        gradient(np.ones(4), np.ones(1), np.ones(4))
