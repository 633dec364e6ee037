"""Reshapes and slices whose sizes are known only at run time."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.capi import CallError, Executable


def index(value):
    return np.array(value, np.int64)


CENTER_THEN_FLATTEN = """
!cube = tensor<?x{b}x{c}xf32>
!flat = tensor<?x{c}xf32>
func.func @f(%x: !cube) -> !flat {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = tensor.dim %x, %c0 : !cube
  %b = tensor.dim %x, %c1 : !cube
  %c = tensor.dim %x, %c2 : !cube
  %rows = arith.muli %a, %b : index
  %max = mgb.Reduce max %x axes [2] : !cube -> tensor<?x{b}x1xf32>
  %0 = mgb.Elemwise sub %x, %max : (!cube, tensor<?x{b}x1xf32>) -> !cube
  %1 = mgb.Reshape %0 to [%rows, {size}] : !cube -> !flat
  return %1 : !flat
}}"""


@pytest.mark.parametrize("b", ["4", "?"])
@pytest.mark.parametrize("c", ["19", "?"])
def test_reduction_then_flattening(path, rng, b, c):
    source = CENTER_THEN_FLATTEN.format(b=b, c=c, size="%c" if c == "?" else c)
    executable = Executable(source, path)
    for a in (3, 0):
        x = rng.normal(size=(a, 4, 19)).astype(np.float32)
        expected = (x - x.max(2, keepdims=True)).reshape(a * 4, 19)
        assert_array_equal(executable(x)[0], expected, strict=True)


def test_reshape_between_empty_shapes_reads_nothing(any_path):
    source = """
    func.func @f(%y: tensor<?x1xf32>, %rows: index, %length: index) -> tensor<?x1xf32> {
      %c0 = arith.constant 0 : index
      %n = tensor.dim %y, %c0 : tensor<?x1xf32>
      %0 = mgb.Broadcast %y to [%n, %length] : tensor<?x1xf32> -> tensor<?x?xf32>
      %1 = mgb.Reshape %0 to [%rows, %length] : tensor<?x?xf32> -> tensor<?x?xf32>
      %2 = mgb.Reduce sum %1 axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
      return %2 : tensor<?x1xf32>
    }"""
    executable = Executable(source, any_path)
    y = np.float32([[1], [2]])
    assert_array_equal(executable(y, index(2), index(3))[0], y * 3)
    assert_array_equal(executable(y, index(3_000_000), index(0))[0], 0)


def test_product_of_sizes_must_not_wrap(path):
    source = """
    func.func @f(%x: tensor<?xf32>, %n: index, %m: index) -> tensor<2x2xf32> {
      %0 = mgb.Reshape %x to [%n, %m] : tensor<?xf32> -> tensor<?x?xf32>
      %1 = mgb.Subtensor %0[4, 0] [2, 2] [1, 1] : tensor<?x?xf32> -> tensor<2x2xf32>
      return %1 : tensor<2x2xf32>
    }"""
    executable = Executable(source, path)
    x = np.arange(18, dtype=np.float32)
    assert_array_equal(executable(x, index(6), index(3))[0], x.reshape(6, 3)[4:, :2])
    with pytest.raises(CallError, match="keeps the elements countable"):
        executable(x[:0], index(2**32), index(2**32))


@pytest.mark.parametrize(
    ("step", "cause"),
    [(2**60, "stays within"), (-(2**60), "stays within"), (0, "is not 0")],
)
def test_bad_steps(path, step, cause):
    source = """
    func.func @f(%x: tensor<?xf32>, %step: index) -> tensor<17xf32> {
      %0 = mgb.Subtensor %x[0] [17] [%step] : tensor<?xf32> -> tensor<17xf32>
      return %0 : tensor<17xf32>
    }"""
    executable = Executable(source, path)
    x = np.arange(33, dtype=np.float32)
    assert_array_equal(executable(x, index(2))[0], x[::2])
    with pytest.raises(CallError, match=f"requires a step that {cause}"):
        executable(x, index(step))
