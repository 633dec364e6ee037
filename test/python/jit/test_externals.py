"""External functions from Python: traced, alone, and from IR text."""

import ctypes
import math
import pickle
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mgb
from mgb.callbacks import ENTRY
from support.capi import Executable
from support.externals import UNARY, doubled

MATRIX = "tensor<?x?xf64>"
matmul = mgb.Extern(
    "f", f"({MATRIX}, {MATRIX}) -> {MATRIX}", shapes="(m, k), (k, n) -> (m, n)"
)
cumsum = mgb.Extern("f", "(tensor<?xf64>) -> tensor<?xf64>", shapes="(n) -> (n)")
unary = mgb.Extern("f", "(f32) -> f32")


@pytest.fixture(autouse=True)
def _empty_table():
    yield
    mgb.unregister_extern("f")


def fill_cumsum(x, out):
    out[:] = x.cumsum()


def test_a_scalar_function_fuses():
    mgb.register_extern("f", ctypes.CDLL("libm.so.6").nextafter)
    following = mgb.Extern("f", "(f64, f64) -> f64", cost=10)
    f = mgb.jit(lambda x, y: (following(x * 2, y) - following(x, 0)).max(0))
    for n in 3, 17, 65:
        x, y = np.arange(2.0 * n).reshape(n, 2).T, np.float32([[9], [-9]])
        expected = (np.nextafter(x * 2, y) - np.nextafter(x, 0)).max(0)
        assert_array_equal(f(x, y), expected)
    explanation = f.explain(x, y)
    assert len(explanation.kernels) == 1
    assert not explanation.retraces
    assert_array_equal(following(x, y), np.nextafter(x, y), strict=True)
    assert pickle.loads(pickle.dumps(following))(1.0, 2) == math.nextafter(1, 2)


def test_kernel_threads_may_call_python():
    mgb.register_extern("f", UNARY(math.floor))
    costly = mgb.Extern("f", "(f32) -> f32", cost=100_000)
    x = np.arange(4096, dtype=np.float32) / 3
    assert_array_equal(mgb.jit(lambda x: costly(x))(x), np.floor(x))
    text = doubled("f").replace("-> f32", "-> f32 cost 100000")
    assert_array_equal(mgb.compile(text)(x), 2 * np.floor(x))


def test_extents_of_one_stretch_in_text():
    mgb.register_extern("f", symbol="fdimf", library="libm.so.6")
    f = mgb.compile("""
!v = tensor<?xf32>
mgb.extern @f(f32, f32) -> f32
func.func @main(%x: !v, %y: !v) -> !v {
  %0 = mgb.call @f(%x, %y) : (!v, !v) -> !v
  return %0 : !v
}""")
    assert_array_equal(f(np.float32([3]), np.float32([1, 2, 5])), [2, 1, 0])


def test_a_tensor_function_between_kernels(rng):
    layouts = []

    def multiply(a, b, out):
        layouts.extend(x.flags.c_contiguous for x in (a, b, out))
        assert not a.flags.writeable
        np.matmul(a, b, out=out)

    mgb.register_extern("f", multiply)
    f = mgb.jit(lambda x, w: np.tanh(matmul(x * 2, w) + 1))
    for m, k, n in (3, 4, 5), (17, 9, 2), (8, 65, 33), (1, 1, 1), (4, 0, 3):
        x, w = rng.random((m, k)), rng.random((n, 2 * k)).T[::2]
        assert_allclose(f(x, w), np.tanh(x * 2 @ w + 1), rtol=1e-14)
    assert all(layouts)


def test_several_results_scalars_and_strides():
    strides = []

    def split(x, scale, differences, total):
        strides.append(x.strides)
        differences[:] = np.diff(x) * scale
        total[...] = x.sum()

    mgb.register_extern("f", split)
    function = mgb.Extern(
        "f",
        "(tensor<?xi32>, f32) -> (tensor<?xf32>, tensor<i64>)",
        shapes="(n), () -> (n - 1), ()",
        strided=True,
    )
    for n in 4, 9, 30:
        x = (np.arange(3 * n, dtype=np.int32) ** 2)[::-3]
        differences, total = function(x, 0.5)
        assert_array_equal(differences, np.diff(x) / 2)
        assert total == x.sum()
    assert set(strides) == {(-12,)}
    with pytest.raises(ValueError, match="result extent that is not negative"):
        function(np.int32([]), 0.5)


def test_an_output_may_be_the_input():
    def reverse(x, out):
        for i, element in enumerate(x):
            out[-1 - i] = element

    mgb.register_extern("f", reverse)
    text = """
!v = tensor<?xf64>
mgb.extern @f(!v) -> !v shapes [n] (n) -> (n)
func.func @main(%x: !v) -> !v {
  %0 = mgb.call @f(%x) : (!v) -> !v
  return %0 : !v
}"""
    x = np.arange(9.0)
    mgb.jit(lambda x: cumsum(x))(x, out=x)
    assert_array_equal(x, np.arange(9.0)[::-1])
    Executable(text)(x, out=[x])
    assert_array_equal(x, np.arange(9.0))


def test_the_shape_rule_is_checked():
    mgb.register_extern("f", np.matmul)
    with pytest.raises(ValueError, match=r"does not match @f.*but 4 is not 3"):
        matmul(np.ones((2, 3)), np.ones((4, 5)))
    f = mgb.compile(f"""{matmul.declaration}
func.func @main(%a: {MATRIX}, %b: {MATRIX}) -> {MATRIX} {{
  %0 = mgb.call @f(%a, %b) : ({MATRIX}, {MATRIX}) -> {MATRIX}
  return %0 : {MATRIX}
}}""")
    with pytest.raises(ValueError, match="axis 0 of argument 1 is not axis 1 of arg"):
        f(np.ones((2, 3)), np.ones((4, 5)))
    with pytest.raises(TypeError, match="must fill its outputs"):
        f(np.ones((2, 3)), np.ones((3, 5)))


def test_an_exception_reaches_the_caller_and_ends_the_call():
    calls = []

    def fill(x, out):
        calls.append(threading.get_ident())
        if x[0] < 0:
            raise np.linalg.LinAlgError("singular")
        fill_cumsum(x, out)

    mgb.register_extern("f", fill)
    f = mgb.jit(lambda x: cumsum(cumsum(x + 1) * 2) + 1)
    out = np.full(3, 7.0)
    with pytest.raises(np.linalg.LinAlgError, match="singular") as error:
        f(np.full(3, -5.0), out=out)
    assert "@f at test_externals.py:" in error.value.__notes__[0]
    assert calls == [threading.get_ident()]
    assert_array_equal(out, 7)
    assert_array_equal(f(np.zeros(3), out=out), [3, 7, 13])


def test_a_status_and_its_message_reach_the_caller():
    def fail(context, call, status):
        ctypes.memmove(status, b"no %s luck\0", 11)
        return 3

    mgb.register_extern("f", ENTRY(fail))
    with pytest.raises(mgb.ExternalError, match=r"@f at .* status 3: no %s luck$"):
        cumsum(np.ones(3))


def test_a_status_from_ir_within_a_loop():
    f = mgb.compile("""
!v = tensor<4xf32>
mgb.extern @halve(!v) -> !v
    implementations [#mgb.implementation<backend = "host", function = @body>]
func.func private @body(%x: memref<4xf32>, %y: memref<4xf32>) -> i32 {
  %half = arith.constant 0.5 : f32
  affine.for %i = 0 to 4 {
    %0 = affine.load %x[%i] : memref<4xf32>
    %1 = arith.mulf %0, %half : f32
    affine.store %1, %y[%i] : memref<4xf32>
  }
  %first = affine.load %x[0] : memref<4xf32>
  %small = arith.cmpf olt, %first, %half : f32
  %status = arith.extsi %small : i1 to i32
  return %status : i32
}
func.func @main(%x: !v, %n: index) -> !v {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> !v {
    %1 = mgb.call @halve(%y) : (!v) -> !v
    scf.yield %1 : !v
  }
  %2 = mgb.Elemwise negate %0 : (!v) -> !v
  return %2 : !v
}""")
    x = np.float32([8, 16, 24, 32])
    assert_array_equal(f(x, 3), [-1, -2, -3, -4])
    with pytest.raises(mgb.ExternalError, match=r"@halve at .* with status -1"):
        f(x, 9)


def test_a_tensor_function_for_a_device(opencl):
    devices = []

    def fill(context, call, status):
        # PoCL's memory is the host's. An `MgbCall` opens with its arguments.
        words = (ctypes.c_void_p * 3).from_address(call)
        source, result = ((ctypes.c_void_p * 2).from_address(words[i]) for i in (0, 2))
        devices.append(source[1] & 0xFFFFFFFF)
        ctypes.memmove(result[0], source[0], 9 * 8)
        return len(devices) - 1

    f = mgb.jit(lambda x: cumsum(x * 2) + 1, device=opencl)
    x = np.arange(9.0)
    mgb.register_extern("f", fill_cumsum)
    with pytest.raises(mgb.CompileError, match=r"'opencl' \(registered: 'host'\)"):
        f(x)
    mgb.register_extern("f", ENTRY(fill), backend="opencl")
    assert_array_equal(f(x), x * 2 + 1)
    assert devices == [4]
    with pytest.raises(mgb.ExternalError, match="status 1"):
        f(x)


def test_mismatched_calls():
    x = np.ones(3, np.float32)
    with pytest.raises(TypeError, match="takes 1 arguments, but was given 2"):
        unary(x, x)
    with pytest.raises(TypeError, match="takes float32, which cannot hold float64"):
        unary(np.ones(3))
    with pytest.raises(ValueError, match="argument 0 is 'tensor<3xf64>'"):
        matmul(x, x)
    with pytest.raises(ValueError, match="@f has two meanings"):
        mgb.jit(lambda x: cumsum(unary(x)))(x)
    with pytest.raises(mgb.CompileError, match="registered: nothing"):
        unary(x)
    mgb.register_extern("f", fill_cumsum)
    with pytest.raises(mgb.CompileError, match="'host' is for tensors"):
        unary(x)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: mgb.Extern('f"', "(f32) -> f32"),
        lambda: mgb.Extern("f", "(f32) -> f32 // x"),
        lambda: mgb.Extern("f", cumsum.type, shapes="(n) -> (n) strided"),
        lambda: mgb.register_extern("f g", symbol="sinf"),
        lambda: mgb.register_extern("f", symbol="x); evil("),
        lambda: mgb.register_extern("f", 0),
        lambda: mgb.register_extern("f", UNARY(abs), library="libm.so.6"),
        lambda: mgb.register_extern("f", symbol="sinf", lanes=3),
    ],
)
def test_text_stays_text(attempt):
    with pytest.raises(ValueError, match=r"is not a|requires|null"):
        attempt()
