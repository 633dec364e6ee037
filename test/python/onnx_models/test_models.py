"""Models of several nodes, against ONNX's reference evaluator."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

import mgb
from mgb.onnx import Backend, UnsupportedError, to_ir
from support.build import BUILD_DIR


def parse(text, opset=23, **initializers):
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>'
    model = onnx.parser.parse_model(f"{header} main {text}")
    for name, elements in initializers.items():
        array = np.asarray(elements)
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model


def random_inputs(model, rng, **sizes):
    inputs = {}
    for info in model.graph.input:
        tensor = info.type.tensor_type
        shape = [sizes.get(dim.dim_param, dim.dim_value) for dim in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        inputs[info.name] = rng.uniform(-3, 3, shape).astype(dtype)
    return inputs


def assert_matches(results, model, inputs):
    results = results if isinstance(results, tuple) else (results,)
    expected = ReferenceEvaluator(model).run(None, inputs)
    for found, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-5, strict=True)


WEIGHTS = np.random.default_rng(1).standard_normal((16, 8)).astype(np.float32)

MODELS = {
    "embedding": parse(
        """(int64[b, s] tokens, float[8] gain) => (float[b, s, 8] y) {
            words = Gather(table, tokens)
            length = Shape<start = 1>(tokens)
            places = Slice(table, zero, length)
            x = Add(words, places)
            normal = LayerNormalization(x, gain)
            y = Gelu<approximate = "tanh">(normal)
        }""",
        table=WEIGHTS,
        zero=[0],
    ),
    "heads": parse(
        """(float[b, s, 8] x) => (float[b, s, 8] y, int64[2] leading) {
            shape = Shape(x)
            leading = Gather(shape, first_two)
            split = Concat<axis = 0>(leading, heads)
            parts = Reshape(x, split)
            moved = Transpose<perm = [0, 2, 1, 3]>(parts)
            weights = Softmax<axis = 2>(moved)
            back = Transpose<perm = [0, 2, 1, 3]>(weights)
            y = Reshape(back, joined)
        }""",
        first_two=[0, 1],
        heads=[-1, 4],
        joined=[0, 0, -1],
    ),
    "attention": parse(
        """(float[b, s, 16] x) => (float[b, s, 8] y, float[b, 8] z) {
            q = MatMul(x, weights)
            k = Transpose<perm = [0, 2, 1]>(q)
            scores = MatMul(q, k)
            shares = Softmax(scores)
            y = MatMul(shares, q)
            pooled = ReduceMean<keepdims = 0>(x, one)
            z = Gemm<alpha = 2.0>(pooled, weights, half)
        }""",
        weights=WEIGHTS / 8,
        one=[1],
        half=np.float32(0.5),
    ),
    "causal mask": parse(
        """(float[b, s] x) => (float[b, s, s] y) {
            shape = Shape(x)
            length = Gather(shape, one)
            steps = Range(zero, length, one)
            column = Unsqueeze(steps, last)
            visible = LessOrEqual(steps, column)
            rows = Unsqueeze(x, last)
            wanted = Concat<axis = 0>(shape, last)
            is_open = Equal(wanted, last)
            target = Where(is_open, one, wanted)
            spread = Expand(rows, target)
            count = Cast<to = 1>(length)
            y = Where(visible, spread, count)
        }""",
        zero=0,
        one=1,
        last=[-1],
    ),
    "slices": parse(
        """(float[b, s] x, float[b, 2] idle) => (float[b, t] y, float[b, u] z) {
            odd = Slice(x, one, end, one, two)
            reversed = Slice(x, last, start, one, last)
            y = Concat<axis = 1>(odd, reversed)
            padded = Pad<mode = "reflect">(y, pads)
            z = Tile(padded, repeats)
        }""",
        one=[1],
        two=[2],
        last=[-1],
        end=[2**63 - 1],
        start=[-(2**63)],
        pads=[0, 2, 0, 1],
        repeats=[1, 2],
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_symbolic_dimensions(name, rng):
    model = MODELS[name]
    prepared, compiled = Backend.prepare(model), mgb.compile(to_ir(model))
    for b, s in [(2, 5), (3, 8), (1, 3)]:
        inputs = random_inputs(model, rng, b=b, s=s)
        assert_matches(prepared.run(inputs), model, inputs)
        assert_matches(compiled(*inputs.values()), model, inputs)


@pytest.mark.parametrize("sizes", [(3, 3), (1, 3), (3, 1), (1, 0)])
def test_sizes_follow_a_broadcast_of_two_dimensions(sizes, rng):
    model = parse(
        """(float[m] x, float[n] y) => (int64[1] shape, float[a] tail, float[b] ones) {
            z = Add(x, y)
            again = Mul(y, z)
            shape = Shape(again)
            tail = Slice(z, last, start, zero, last)
            unused = Sub(x, y)
            size = Shape(unused)
            ones = ConstantOfShape(size)
        }""",
        zero=[0],
        last=[-1],
        start=[-(2**63)],
    )
    inputs = random_inputs(model, rng, m=sizes[0], n=sizes[1])
    assert_matches(mgb.compile(to_ir(model))(*inputs.values()), model, inputs)


def test_reshapes_by_one_of_two_dimensions_that_broadcast(rng):
    model = parse(
        """(float[m, 2, 3] x, float[n, 1, 1] y) => (float[m, 6] flat) {
            z = Add(x, y)
            rows = Shape<end = 1>(x)
            shape = Concat<axis = 0>(rows, rest)
            flat = Reshape(z, shape)
        }""",
        rest=[-1],
    )
    inputs = random_inputs(model, rng, m=4, n=4)
    assert_matches(mgb.compile(to_ir(model))(*inputs.values()), model, inputs)


def test_placeholders_are_not_one_dimension():
    model = parse("(float[n, n] x) => (int64[2] shape) { shape = Shape(x) }")
    for dim in model.graph.input[0].type.tensor_type.shape.dim:
        dim.dim_param = "?"
    assert mgb.compile(to_ir(model))(np.ones((2, 3), np.float32)).tolist() == [2, 3]


@pytest.mark.parametrize("divisor", [3, -3])
def test_a_symbolic_quotient_rounds_towards_zero(divisor):
    model = parse(
        """(float[n] x) => (float[m] y) {
            size = Shape(x)
            excess = Sub(size, five)
            quotient = Div(excess, divisor)
            shape = Add(quotient, five)
            y = ConstantOfShape(shape)
        }""",
        five=[5],
        divisor=[divisor],
    )
    compiled = mgb.compile(to_ir(model))
    for n in range(10):
        assert len(compiled(np.ones(n, np.float32))) == int((n - 5) / divisor) + 5


def test_a_mean_of_integers_does_not_overflow():
    node = onnx.helper.make_node("ReduceMean", ["x"], ["y"])
    (y,) = Backend.run_node(node, [np.int32([2**30, 2**30, 2**30 + 4])])
    np.testing.assert_array_equal(y, np.int32([2**30 + 1]), strict=True)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_an_old_clip_has_default_bounds(dtype):
    node = onnx.helper.make_node("Clip", ["x"], ["y"], min=0.0)
    (y,) = Backend.run_node(node, [dtype([-1, 2, np.inf])], opset_version=9)
    top = np.inf if dtype is np.float16 else float(np.finfo(np.float32).max)
    assert y.tolist() == [0, 2, top]


def run_node(name, *inputs):
    node = onnx.helper.make_node(name, [f"x{i}" for i in range(len(inputs))], ["y"])
    return Backend.run_node(node, inputs)[0]


def test_bounds_of_one_element_leave_a_scalar_one():
    y = run_node("Clip", np.float32(3), np.float32([0]), np.float32([2]))
    np.testing.assert_array_equal(y, np.float32(2), strict=True)
    with pytest.raises(ValueError, match="Clip"):
        run_node("Clip", np.float32([3, 4]), np.float32([0, 1]))


def test_an_empty_list_squeezes_no_axis():
    assert run_node("Squeeze", np.ones((1, 2)), np.int64([])).shape == (1, 2)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_huge_exponent_stays_odd(dtype):
    x, y = dtype([[-1], [-2], [-0.0], [0.5]]), np.array([2**62 + 1, 2**62, -1 - 2**60])
    inf = np.inf
    expected = [[-1, 1, -1], [-inf, inf, -0.0], [-0.0, 0, -inf], [0, 0, inf]]
    assert run_node("Pow", x, y).tobytes() == dtype(expected).tobytes()


@pytest.mark.parametrize("name", ["HardSigmoid", "LeakyRelu", "Mish", "Softsign"])
def test_a_narrow_activation_rounds_once(name):
    x = np.linspace(-9, 9, 999, dtype=np.float16)
    expected = run_node(name, x.astype(np.float32)).astype(np.float16)
    np.testing.assert_array_equal(run_node(name, x), expected, strict=True)


@pytest.mark.parametrize(
    "bounds", [(2, 2**63 - 1, -1), (2, -(2**63), 1), (2**63 - 1, 2, 1)]
)
def test_a_slice_towards_the_wrong_end_is_empty(bounds):
    constants = dict(zip("abc", np.array(bounds)[:, None], strict=True))
    text = "(float[n] x) => (float[m] y) { y = Slice(x, a, b, axes, c) }"
    model, x = parse(text, axes=[0], **constants), np.ones(6, np.float32)
    assert Backend.run_model(model, x).y.shape == (0,)
    assert mgb.compile(to_ir(model))(x).shape == (0,)


def test_a_bad_index_is_an_index_error_at_every_call():
    model = parse("(float[4] x, int64[2] i) => (float[2] y) { y = Gather(x, i) }")
    prepared = Backend.prepare(model)
    for _ in range(2):
        with pytest.raises(IndexError, match="has 4"):
            prepared.run([np.ones(4, np.float32), np.array([0, 4])])


def test_types_keep_what_is_known():
    assert "tensor<?x2x?x4xf32>" in to_ir(MODELS["heads"])
    assert "tensor<3x2x?x4xf32>" in to_ir(MODELS["heads"], {"b": 3})
    with pytest.raises(
        ValueError, match=r"dims has 'c', but the model has \['b', 's'\]"
    ):
        to_ir(MODELS["heads"], {"c": 3})


def test_symbolic_slice_is_checked():
    compiled = mgb.compile(to_ir(MODELS["embedding"]))
    with pytest.raises(ValueError, match="Subtensor"):
        compiled(np.zeros((2, 17), np.int64), np.ones(8, np.float32))


def test_new_shapes_share_code_and_fuse(rng):
    model = MODELS["embedding"]
    prepared = Backend.prepare(model)
    for size in range(2, 12):
        before = sum(mgb.cache_info()[:3])
        inputs = random_inputs(model, rng, b=size + 20, s=size)
        prepared.run(inputs)
        assert size < 4 or sum(mgb.cache_info()[:3]) == before
    assert len(prepared.explain(inputs).kernels) == 1


SUM = parse("(float[m, n] x, int64[1] axes) => (float[k] y) { y = ReduceSum(x, axes) }")


def test_specialises_on_axes():
    prepared, x = Backend.prepare(SUM), np.ones((2, 3), np.float32)
    axes = np.array([0])
    for axes[0] in (0, 1, 0):
        assert prepared.run([x, axes])["y"].shape == [(1, 3), (2, 1)][axes[0]]
    with pytest.raises(UnsupportedError, match=r"ReduceSum.*depends on data"):
        to_ir(SUM)


def test_functions_take_attributes():
    model = parse("""(float[2] x) => (float[2] y) {
        a = local.Leak(x)
        y = local.Leak<slope = 0.25>(a)
    }
    <domain: "local", opset_import: ["" : 23]>
    Leak <slope: float = 0.5> (x) => (y) { y = LeakyRelu<alpha: float = @slope>(x) }""")
    assert Backend.run_model(model, np.float32([8, -8])).y.tolist() == [8, -1]


def test_branches_on_an_input():
    model = parse("""(bool flag, float[2] x) => (float[2] y) {
        y = If(flag) <then_branch = a () => (float[2] p) { p = Neg(x) },
                      else_branch = b () => (float[2] q) { q = Abs(x) }> }""")
    prepared, x = Backend.prepare(model), np.float32([1, -2])
    assert prepared.run([True, x]).y.tolist() == [-1, 2]
    assert prepared.run([False, x]).y.tolist() == [1, 2]


def test_layer_norm_far_from_zero():
    node = onnx.helper.make_node("LayerNormalization", ["x", "gain"], ["y"])
    x = np.float32([40000, 40001, 40002, 40003])
    (y,) = Backend.run_node(node, [x, np.ones(4, np.float32)])
    np.testing.assert_allclose(y, [-1.3416, -0.4472, 0.4472, 1.3416], 1e-4)


@pytest.mark.parametrize("mode", ["edge", "reflect", "wrap"])
@pytest.mark.parametrize("pads", [(3, 2), (0, 1), (4, 9)])
def test_borders(mode, pads):
    node = onnx.helper.make_node("Pad", ["x", "pads"], ["y"], mode=mode)
    x = np.arange(8, dtype=np.float32).reshape(2, 4)
    (y,) = Backend.run_node(node, [x, np.array([0, pads[0], 0, pads[1]])])
    assert y.tolist() == np.pad(x, [(0, 0), pads], mode).tolist()


def test_old_opsets(rng):
    model = parse(
        """(float[2, 3, 4] x) => (float[2, 1, 3] y) {
            a = Softmax(x)
            b = Clip<min = 0.05>(a)
            c = Slice<starts = [1], ends = [9], axes = [2]>(b)
            y = ReduceMax<axes = [1]>(c)
        }""",
        opset=9,
    )
    x = rng.standard_normal((2, 3, 4), np.float32)
    softmax = np.exp(x) / np.exp(x).sum((1, 2), keepdims=True)
    expected = np.maximum(softmax, 0.05)[..., 1:].max(1, keepdims=True)
    np.testing.assert_allclose(Backend.run_model(model, x).y, expected, 1e-5)


def test_file_and_device(tmp_path, opencl, rng):
    model = MODELS["heads"]
    onnx.save(model, tmp_path / "heads.onnx")
    inputs = random_inputs(model, rng, b=2, s=5)
    assert Backend.supports_device(opencl)
    assert not Backend.supports_device("abacus")
    prepared = Backend.prepare(tmp_path / "heads.onnx", opencl)
    assert_matches(prepared.run(inputs), model, inputs)
    with pytest.raises(UnsupportedError, match="MatMul:0: a matrix product"):
        Backend.run_model(MODELS["attention"], np.ones((2, 3, 16), np.float32), opencl)


@pytest.mark.parametrize(
    ("nodes", "opset", "message"),
    [
        ("a = Neg(x) y = Det(a)", 22, r"node 1 \(Det, opset 22\): mgb does not have"),
        ("[mine] y = local.Op(x)", 22, r"node 'mine' \(local.Op, opset 1\)"),
        ("y = Add(x, x)", 6, r"\(Add, opset 6\): .* opsets 7 to"),
        ("y = Cast<to = 8>(x)", 22, "Cast.*no element type STRING"),
        ('y = Constant<value_string = "a">()', 22, "attribute 'value_string'"),
    ],
)
def test_unsupported_node(nodes, opset, message):
    model = parse(f"(float[2, 2] x) => (float[2, 2] y) {{ {nodes} }}", opset)
    assert not Backend.is_compatible(model)
    with pytest.raises(UnsupportedError, match=message):
        Backend.prepare(model)


@pytest.mark.parametrize(
    ("nodes", "error", "message"),
    [
        ("t = Transpose(x) y = Add(x, t)", ValueError, "node 1 .*cannot broadcast"),
        ("y = Softmax<axis = 2>(x)", ValueError, "Softmax.*axis 2 is out of bounds"),
        ("y = And(x, x)", ValueError, "And.*f32"),
        (
            "i = ArgMax(x) y = Reshape(x, i)",
            UnsupportedError,
            "Reshape.*depends on data",
        ),
    ],
)
def test_invalid_node(nodes, error, message):
    model = parse(f"(float[900, 3] x) => (float[2] y) {{ {nodes} }}")
    with pytest.raises(error, match=message):
        Backend.run_model(model, np.ones((900, 3), np.float32))


def test_symbolic_size_that_decides():
    model = parse("(float[n, 1] x) => (float[n] y) { y = Squeeze(x) }")
    with pytest.raises(UnsupportedError, match=r"Squeeze.*size n is symbolic.*dims="):
        to_ir(model)


@pytest.mark.parametrize(
    ("inputs", "error", "message"),
    [
        ([np.ones((2, 2), np.float32)], TypeError, r"takes \['x', 'axes'\]"),
        ({"x": 0, "axis": 0}, TypeError, r"not \['x', 'axis'\]"),
        ([np.ones((2, 2)), np.array([0])], TypeError, "'x' must be .* of float32"),
        ([np.ones(2, np.float32), np.array([0])], ValueError, "'x' must have shape"),
    ],
)
def test_wrong_inputs(inputs, error, message):
    with pytest.raises(error, match=message):
        Backend.prepare(SUM).run(inputs)


def test_onnx_is_optional():
    program = (
        f"import sys; sys.path.insert(0, {str(BUILD_DIR / 'python')!r});"
        "sys.modules['onnx'] = None; import mgb; mgb.onnx"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert b"pip install 'mgb[onnx]'" in result.stderr
