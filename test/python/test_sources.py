"""C and CUDA source, run against NumPy. MGB_TEST_SEEDS=FIRST:END chooses seeds."""

import numpy as np
import pytest

from support import capi, dtypes, models, samples
from support.build import SOURCE_DIR
from support.capi import CallError
from support.cases import Case, check_case, choose_seeds
from support.devices import StandIn, require_cuda_wheels
from support.dtypes import f32, f64, i32
from support.extents import Symbol
from support.graph import Graph
from support.primitives import check_primitives
from support.running import check, compile_graph
from support.sources import SANITIZE, CSource, CudaSource, translate

M, N = Symbol("m"), Symbol("n")
OPTIMISED = {"gcc": CSource("gcc"), "clang": CSource("clang-22")}
CHECKED = {"c": CSource("clang-22", ("-std=c11", *SANITIZE)), "cuda": CudaSource()}


def each(lowerings):
    return pytest.mark.parametrize("source", lowerings.values(), ids=list(lowerings))


@each(OPTIMISED | {"cuda": CHECKED["cuda"]})
@pytest.mark.parametrize("seed", choose_seeds(range(8)))
@pytest.mark.parametrize("exact", [True, False], ids=["exact", "bounded"])
def test_random_graph(exact, seed, source):
    check_case(Case(seed, exact), source)


@each(CHECKED)
@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_primitives_and_casts_over_the_whole_range(dtype, source, rng):
    check_primitives(dtype, source, rng)


@each(OPTIMISED)
@pytest.mark.parametrize("dtype", [f32, f64])
def test_a_product_is_rounded_before_it_is_added(dtype, source, rng):
    graph = Graph()
    a, b, c = (graph.argument(dtype, N) for _ in range(3))
    graph.returns(a * b + c)
    arrays = [rng.normal(size=1000).astype(dtype) for _ in range(3)]
    check(graph, compile_graph(graph, source), *arrays)


@each(OPTIMISED)
def test_fast_math_is_refused(source):
    with pytest.raises(RuntimeError, match="needs IEEE arithmetic"):
        CSource(source.compiler, ("-ffast-math",))("func.func @main() { return }")


def test_c_checks_its_arguments():
    graph = Graph()
    graph.returns(graph.argument(f32, N) + graph.argument(f32, M).reshape(N))
    arrays = np.ones(3, f32), np.ones(4, f32)
    messages = []
    for path in CHECKED["c"], 0:
        with pytest.raises(CallError) as error:
            compile_graph(graph, path)(*arrays)
        messages.append(str(error.value).partition(" requires ")[2])
    assert messages[0] == messages[1] != ""


@pytest.mark.parametrize("grid_barrier", [False, True])
@pytest.mark.parametrize("axis", [0, 1], ids=["columns", "rows"])
def test_cuda_threads_work_together(axis, grid_barrier, rng):
    """Shuffles, shared memory and the grid's barrier, in each size's kernel."""
    graph = Graph()
    x = graph.argument(i32, M, N)
    graph.returns(x - x.reduce("sum", axis), x.reduce("argmax", axis))
    executable = compile_graph(graph, CudaSource(grid_barrier))
    for terms, others in (3, 37), (132, 8), (1001, 5), (4100, 4), (33_000, 2):
        shape = (others, terms) if axis else (terms, others)
        check(graph, executable, samples.ordinary(rng, i32, shape))


def test_cuda_transposes_and_softmax(rng):
    graph = Graph()
    x = graph.argument(f32, M, N)
    graph.returns(-x.dimshuffle(1, 0), models.softmax(graph.argument(f32, 5, 200)))
    executable = compile_graph(graph, CudaSource())
    for shape in (64, 40), (33, 31):
        arrays = [samples.ordinary(rng, f32, each) for each in (shape, (5, 200))]
        check(graph, executable, *arrays)


def test_c_runs_control_flow_around_kernels():
    ir = """
    !t = tensor<?xf32>
    func.func @main(%x: !t, %n: index, %flag: i1) -> (!t, i32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> !t {
        %b = scf.if %flag -> !t {
          %sum = mgb.Reduce sum %a axes [0] : !t -> tensor<1xf32>
          %0 = mgb.Elemwise add %a, %sum : (!t, tensor<1xf32>) -> !t
          scf.yield %0 : !t
        } else {
          scf.yield %a : !t
        }
        scf.yield %b : !t
      }
      %z = mgb.Elemwise add %y, %x : (!t, !t) -> !t
      %one = arith.constant 1 : i32
      %limit = arith.constant 100 : i32
      %fibonacci:2 = scf.while (%a = %one, %b = %one) : (i32, i32) -> (i32, i32) {
        %small = arith.cmpi slt, %a, %limit : i32
        scf.condition(%small) %a, %b : i32, i32
      } do {
      ^bb0(%a: i32, %b: i32):
        %next = arith.addi %a, %b : i32
        scf.yield %b, %next : i32, i32
      }
      return %z, %fibonacci#0 : !t, i32
    }"""
    run = CHECKED["c"](ir)
    x = np.array([1, 2, 3], f32)
    for flag, expected in (True, [32, 34, 36]), (False, [2, 4, 6]):
        results = run(x, np.int64(2), np.bool_(flag))
        assert [each.tolist() for each in results] == [expected, 144]


NAMES = ['a"b', "a b", "a*/b", "a//b", "a\\", "a\nint b;", "a??/", "{0}", "é"]


def quoted(name):
    return '"' + "".join(f"\\{byte:02X}" for byte in name.encode()) + '"'


def softmax_named(name):
    text = (SOURCE_DIR / "examples/softmax.mlir").read_text()
    return text.replace("@softmax", f"@{quoted(name)}")


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text(name):
    with pytest.raises(RuntimeError, match="only letters, digits and underscores"):
        translate(softmax_named(name), "--mgb-to-c")

    plain = "".join("a" if c == 97 else "_" for c in name.encode())
    cuda, usual = (
        translate(softmax_named(each), "--mgb-to-cuda") for each in (name, plain)
    )
    differing = [
        pair
        for pair in zip(cuda.split("("), usual.split("("), strict=True)
        if pair[0] != pair[1]
    ]
    for ours, theirs in differing:
        assert ours.rpartition(" ")[0] == theirs.rpartition(" ")[0]
        assert ours.rpartition(" ")[2].isidentifier()


def test_a_message_stays_text():
    message = " | ".join(NAMES)
    run = CHECKED["c"](f"""
    func.func @main(%holds: i1) {{
      cf.assert %holds, {quoted(message)}
      return
    }}""")
    assert run(np.True_) == []
    with pytest.raises(CallError) as error:
        run(np.False_)
    assert message in str(error.value)


EXTERNAL = """
mgb.extern @scale(i8, f32) -> f32 implementations [
  #mgb.implementation<backend = "c", source = "static {0}">,
  #mgb.implementation<backend = "cuda-source", source = "__device__ {0}">]
func.func @main(%n: tensor<3xi8>, %x: tensor<3xf32>) -> tensor<3xf32> {{
  %0 = mgb.call @scale(%n, %x) : (tensor<3xi8>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}}""".format("float scale(int8_t n, float x) { return ldexpf(x, n); }")


def test_c_calls_a_function_given_as_source():
    (y,) = CHECKED["c"](EXTERNAL)(np.array([-1, 0, 3], np.int8), np.full(3, 3, f32))
    assert y.tolist() == [1.5, 3, 24]


def test_c_calls_what_its_headers_declare():
    run = CHECKED["c"]("""
    mgb.extern @ldexpf(f32, i32) -> f32 implementations [
      #mgb.implementation<backend = "c">]
    mgb.extern @ilogbf(f32) -> i32 implementations [#mgb.implementation<backend = "c">]
    func.func @main(%x: tensor<2xf32>, %n: i32) -> tensor<2xi32> {
      %0 = mgb.call @ldexpf(%x, %n) : (tensor<2xf32>, i32) -> tensor<2xf32>
      %1 = mgb.call @ilogbf(%0) : (tensor<2xf32>) -> tensor<2xi32>
      return %1 : tensor<2xi32>
    }""")
    assert run(np.array([1, 64], f32), np.int32(-3))[0].tolist() == [-3, 3]


def test_nvrtc_calls_a_function_given_as_source():
    StandIn()
    options = {"device": "cuda", "backend": "NVRTC", "toolkit": require_cuda_wheels()}
    assert "ldexpf" in capi.print_stage(EXTERNAL, capi.Stage.LLVM, **options)
    assert capi.Executable(EXTERNAL, **options).num_kernels == 1
