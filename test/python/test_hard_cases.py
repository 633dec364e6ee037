"""Cases that other fusion compilers got wrong. Each stands for a kind of fault."""

import numpy as np
import pytest
from numpy import inf, nan

from support import models, samples
from support.checks import assert_identical
from support.dtypes import bf16, f16, f32, i1, i8, i32, ui8
from support.extents import Symbol
from support.graph import Cut, Graph, elemwise
from support.running import LOWERINGS, check, compile_graph, compile_ir, run
from support.samples import LENGTHS

N = Symbol("n")
MIN = np.iinfo(i32).min


@pytest.fixture(params=["affine", "vector", "gpu"])
def path(request):
    return LOWERINGS[request.param][0]


def mode(name):
    return lambda *operands: elemwise(name, *operands)


def at_each_length(function, dtype, numbers, path):
    """Gives what `function` yields on arrays filled with `numbers`, static or not."""
    graph = Graph()
    for extent in (N, *LENGTHS):
        graph.returns(function(*(graph.argument(dtype, extent) for _ in numbers)))
    executable = compile_graph(graph, path)
    for length in LENGTHS:
        arrays = [np.full(n, x, dtype) for n in (length, *LENGTHS) for x in numbers]
        yield np.concatenate(executable(*arrays))


EXACT_CASES = {
    "max of NaN and 1": (mode("max"), f32, (nan, 1), nan),
    "max of 1 and NaN": (mode("max"), f32, (1, nan), nan),
    "relu of NaN": (mode("relu"), f32, (nan,), nan),
    "ceil to -0": (mode("ceil"), f32, (-0.25,), -0.0),
    "adding 0 to -0": (
        lambda x: elemwise("true_div", 1, elemwise("ceil", x) + 0),
        *(f32, (-0.5,), inf),
    ),
    "log of exp": (lambda x: elemwise("log", elemwise("exp", x)), f32, (89,), inf),
    "through f16": (lambda x: x.astype(f16).astype(f32), f32, (1 / 7,), 0.142822265625),
    "through i32": (lambda x: x.astype(i32).astype(i1), f32, (-0.2,), False),
    "negated byte": (lambda x, y: elemwise("lt", -x, y), ui8, (6, 4), False),
    "MIN by -1": (mode("floor_div"), i32, (MIN, -1), MIN),
    "by zero": (mode("floor_div"), i32, (7, 0), 0),
    "mod in a masked tail": (mode("mod"), i32, (5, 16), 5),
    "negative base": (mode("pow"), f32, (-2, 3), -8),
    "0 to the 0": (mode("pow"), f32, (0, 0), 1),
    "just under a half": (mode("round"), f32, (0.49999997,), 0),
}

# Each is right to the digits that are given.
APPROXIMATE_CASES = {
    "erf": ((1e-7,), "1.128e-07"),
    "expm1": ((1e-8,), "1.00000e-08"),
    "erfc": ((4,), "1.54e-08"),
    "cosh": ((88.85,), "1.932e+38"),
    "sin": ((-24115104,), "-2.99986e-02"),
    "log_sum_exp": ((100, 100), "1.00693e+02"),
}


@pytest.mark.parametrize("name", EXACT_CASES)
def test_exact_value(name, path):
    function, dtype, numbers, expected = EXACT_CASES[name]
    for actual in at_each_length(function, dtype, numbers, path):
        assert_identical(actual, np.full_like(actual, expected))


@pytest.mark.parametrize("name", APPROXIMATE_CASES)
def test_approximate_value(name, path):
    numbers, expected = APPROXIMATE_CASES[name]
    decimals = expected.index("e") - expected.index(".") - 1
    for actual in at_each_length(mode(name), f32, numbers, path):
        assert {f"{x:.{decimals}e}" for x in actual} == {expected}


def compile_for_rows(function, path, dtype=f32):
    graph = Graph()
    graph.returns(function(graph.argument(dtype, Symbol("rows"), N)))
    executable = compile_graph(graph, path)
    return lambda array: executable(np.atleast_2d(array).astype(dtype))[0]


def test_tanh_never_passes_one(path):
    tanh = compile_for_rows(mode("tanh"), path)
    for length in (*LENGTHS, 2**21):  # The last has every f32 in the range.
        assert tanh(np.linspace(7, 8, length)).max() <= 1


def test_softmax_of_huge_values(path, rng):
    """Computing x * c twice, once fused into the subtraction, gives infinities."""
    softmax = compile_for_rows(lambda x: models.softmax(x * -1.7e14), path)
    for length in LENGTHS:
        result = softmax(rng.standard_normal((5, length)))
        assert np.isfinite(result).all()
        assert (result.max(axis=1) == 1).all()


def test_softmax_of_a_row_that_opens_with_minus_infinity(path, rng):
    softmax = compile_for_rows(models.softmax, path)
    for masked in (*LENGTHS, 5000):
        (result,) = softmax(
            np.append(np.full(masked, -inf), rng.standard_normal(20000))
        )
        assert not result[:masked].any()
        assert result.sum(dtype=float) == pytest.approx(1, abs=1e-6)


def test_layer_norm_far_from_zero(path):
    layer_norm = compile_for_rows(models.layer_norm, path)
    for length in LENGTHS:
        result = layer_norm(np.tile(np.arange(40000, 40004), (length, length)))
        expected = np.tile([-1.3416, -0.4472, 0.4472, 1.3416], (length, length))
        np.testing.assert_allclose(result, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("shape", "axes"),
    [((1, 10**6), [1]), ((10**6, 1), [0]), ((10**6, 3), [0]), ((1000, 1000), [0, 1])],
    ids=str,
)
def test_sum_of_a_million_terms(shape, axes, path):
    total = compile_for_rows(lambda x: x.reduce("sum", *axes), path)
    np.testing.assert_allclose(total(np.full(shape, 1 / 255)), 3921.57, atol=0.005)


@pytest.mark.parametrize(("name", "sign"), [("min", 1), ("max", -1)])
def test_padding_never_wins(name, sign, path, rng):
    extreme = compile_for_rows(lambda x: x.reduce(name, 1), path, i8)
    for length in (*LENGTHS, 18):
        magnitudes = rng.integers(1, 128, length)
        assert extreme(sign * magnitudes).item() == sign * magnitudes.min()


def test_outputs_keep_their_own_shapes(path, rng):
    graph = Graph()
    row, column = graph.argument(f32, N), graph.argument(f32, 3, 1)
    doubled = row * 2
    graph.returns(doubled, doubled + column, -column, doubled.slice(Cut(1)))
    executable = compile_graph(graph, path)
    for length in LENGTHS:
        arrays = [samples.ordinary(rng, f32, shape) for shape in (length, (3, 1))]
        check(graph, executable, *arrays)


def test_slices_that_start_one_element_in(path, rng):
    graph = Graph()
    x = graph.argument(f32, N)
    graph.returns(x * x, x.slice(Cut(front=1)) - x.slice(Cut(back=1)))
    executable = compile_graph(graph, path)
    for length in LENGTHS:
        x = samples.ordinary(rng, f32, length + 1)[1:]
        out = [np.empty(n + 1, f32)[1:] for n in (length, length - 1)]
        check(graph, executable, x, out=out)


def test_more_than_2_to_the_31_elements(path):
    """Untouched zero pages cost nothing, so only the output takes memory."""
    length = 2**31 + 65
    graph = Graph()
    x = graph.argument(ui8, N)
    executable = compile_graph(graph.returns(x + 1), path)
    x, out = np.zeros(length, ui8), np.zeros(length, ui8)
    marks = [0, 2**31 - 1, 2**31, length - 1]
    x[marks] = [10, 20, 30, 40]
    executable(x, out=[out])
    assert out[marks].tolist() == [11, 21, 31, 41]
    assert out.min() == 1


def test_offsets_past_2_to_the_32(path):
    shape = (2**16 + 2, 2**16)
    graph = Graph()
    x = graph.argument(ui8, *shape)
    graph.returns(x.slice(Cut(step=2**16), Cut(step=-(2**12))).reduce("sum", 1))
    x = np.zeros(shape, ui8)
    x[0, -1], x[2**16, -1] = 3, 5
    assert run(graph, path, x)[0].tolist() == [[3], [5]]


@pytest.mark.parametrize("rounds", [32, 500])
def test_shared_values_are_not_copied_for_each_use(rounds, path, rng):
    """Copying would take 3 ** rounds steps."""
    graph = Graph()
    y = graph.argument(f32, N)
    for _ in range(rounds):
        y = y * y + y
    executable = compile_graph(graph.returns(y), path)
    assert executable.num_kernels == 1
    for length in LENGTHS:
        check(graph, executable, -rng.random(length, f32))


def test_bf16_scalars_reach_shared_kernels_unchanged(lowering):
    """On x86, a bf16 that is held as a float goes through f32, and loses subnormals."""
    source = """
    !v = tensor<?xbf16>
    func.func @f(%a: bf16, %b: bf16, %n: index) -> (!v, !v) {
      %0 = mgb.Broadcast %a to [%n] : bf16 -> !v
      %1 = mgb.Broadcast %b to [%n] : bf16 -> !v
      return %0, %1 : !v, !v
    }"""
    a, b = (np.array(bits, np.uint16).view(bf16) for bits in (0x0001, 0x8003))
    results = compile_ir(source, *lowering)(a, b, np.array(5, np.int64))
    assert [set(r.view(np.uint16)) for r in results] == [{0x0001}, {0x8003}]


@pytest.mark.parametrize("dtype", [ui8, f32], ids=str)
@pytest.mark.parametrize("channels", [3, 7, 9, 11, 13])
def test_channels_that_fill_no_square(channels, dtype, rng):
    graph = Graph()
    planes = graph.argument(dtype, channels, N)
    pixels = graph.argument(dtype, N, channels)
    graph.returns(planes.dimshuffle(1, 0), pixels.dimshuffle(1, 0))
    executable = compile_graph(graph, LOWERINGS["vector"][0])
    for length in (1, 8, 37, 300):
        shapes = (channels, length), (length, channels)
        check(graph, executable, *(samples.ordinary(rng, dtype, x) for x in shapes))
