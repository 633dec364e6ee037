"""`ir`, `explain`, `mgb.compile` and `mgb.cache_info`."""

import inspect
import pickle

import numpy as np
import pytest

import mgb
from support.jitting import assert_same, numbers

AXPY = """
func.func @axpy(%a: f32, %x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<?x?xf32> {
  %0 = mgb.Elemwise fuse_mul_add3 %a, %x, %y
      : (f32, tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @fill(%value: i8, %buffer: memref<?xi8>) {
  mgb.assign %value, %buffer : i8, memref<?xi8>
  mgb.return
}
func.func @repeat(%value: f32, %n: index) -> (tensor<?xf32>, f32) {
  %0 = mgb.Broadcast %value to [%n] : f32 -> tensor<?xf32>
  return %0, %value : tensor<?xf32>, f32
}
"""


@mgb.jit
def centre_twice(x):
    """Rows, and then columns."""
    rows = x - x.mean(1, keepdims=True)
    return rows - rows.mean(0)


def test_the_decorator_keeps_what_describes_the_function():
    assert centre_twice.__name__ == "centre_twice"
    assert centre_twice.__doc__ == "Rows, and then columns."
    assert str(inspect.signature(centre_twice)) == "(x)"


def test_ir_compiles_to_the_same_function():
    x = numbers(4, 8)
    text = centre_twice.ir(x)
    assert "mgb.Reduce mean %arg0 axes [1] : tensor<4x8xf32>" in text
    assert_same(mgb.compile(text)(x), centre_twice(x))


def test_explain_gives_kernels_bytes_and_lines():
    (kernel,) = (
        mgb.jit(lambda a, b: a * b + 1).explain(numbers(100), numbers(100)).kernels
    )
    assert (kernel.bytes_read, kernel.bytes_written) == (800, 400)

    explanation = centre_twice.explain(numbers(64, 256))
    assert len(explanation.kernels) == 2
    assert explanation.cuts
    assert f"cut: {explanation.cuts[0].reason}" in str(explanation)
    assert "  return rows - rows.mean(0)" in str(explanation)


def test_equal_expressions_share_code():
    x = numbers(7, 11, 13)
    before = mgb.cache_info().compiles
    mgb.jit(lambda a: a * 1234 - a)(x)
    mgb.jit(lambda b: b * 1234 - b)(x)
    assert mgb.cache_info().compiles == before + 1


def test_compiled_text_follows_numpy_in_broadcasts_and_strides():
    axpy = mgb.compile(AXPY, function="axpy")
    for x, y in [(numbers(3, 4), numbers(4)), (numbers(4, 3).T, numbers(1))] * 2:
        assert_same(axpy(2.0, x, y), 2 * x + y)
    assert_same(pickle.loads(pickle.dumps(axpy))(3, x, y), 3 * x + y)
    assert "mgb.fusion" in axpy.ir(2.0, x, y, stage="fused")
    assert len(axpy.explain().kernels) == 1


def test_compiled_text_writes_buffers_and_takes_extents():
    buffer = np.zeros(3, np.int8)
    assert mgb.compile(AXPY, function="fill")(5, buffer) is None
    assert buffer.tolist() == [5, 5, 5]
    repeat = mgb.compile(AXPY, function="repeat")
    assert [repeat(0.5, n)[0].tolist() for n in (1, 2)] == [[0.5], [0.5, 0.5]]


@pytest.mark.parametrize(
    ("function", "args", "error", "message"),
    [
        ("axpy", (1.0,), TypeError, "takes 3 arguments, but was given 1"),
        ("axpy", (1.0, numbers(2, 3), [1]), TypeError, "argument 2 must be an array"),
        ("axpy", (1.0, numbers(2, 3), np.ones(3)), ValueError, "element type f32"),
        ("axpy", (1.0, numbers(2, 3), numbers(4)), ValueError, "equal extents"),
        ("fill", (0.5, np.zeros(2, np.int8)), TypeError, "number of type int8"),
        ("fill", (1, np.frombuffer(b"ab", np.int8)), ValueError, "read-only"),
    ],
)
def test_compiled_text_checks_its_arguments(function, args, error, message):
    with pytest.raises(error, match=message):
        mgb.compile(AXPY, function=function)(*args)


def test_invalid_text_names_its_line():
    with pytest.raises(mgb.CompileError, match=r":3:\d+: error"):
        mgb.compile(AXPY.replace("fuse_mul_add3", "nonesuch"))
