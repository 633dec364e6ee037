"""What upstream's ops leave undefined fails the call, and not the process."""

import functools

import numpy as np
import pytest

from support.capi import CallError, Executable
from support.dtypes import f32
from support.sources import CSource

SOURCE = """
!v = tensor<?xf32>
!m = tensor<?x?xf32>

func.func @main(%x: !v, %a: !m, %b: !m, %at: index, %size: index, %by: index)
    -> (tensor<4xf32>, !m, f32, !v, index, index) {
  %four = tensor.cast %x : !v to tensor<4xf32>
  %0 = mgb.Elemwise negate %four : (tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.matmul ins(%a, %b : !m, !m) outs(%a : !m) -> !m
  %2 = tensor.extract %x[%at] : !v
  %3 = tensor.extract_slice %x[1] [%size] [1] : !v to !v
  %4 = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%at, %by]
  %5 = arith.remui %at, %size : index
  return %0, %1, %2, %3, %4, %5 : tensor<4xf32>, !m, f32, !v, index, index
}"""
X, A = np.arange(4, dtype=f32), np.ones((2, 2), f32)

# A divisor that is data, and a temporary whose size varies.
LATE = """
func.func @main(%x: tensor<2xi32>, %size: index) -> (i32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = tensor.extract %x[%c0] : tensor<2xi32>
  %b = tensor.extract %x[%c1] : tensor<2xi32>
  %quotient = arith.divsi %a, %b : i32
  %one = arith.constant 1.0 : f32
  %total = scf.for %i = %c0 to %c2 step %c1 iter_args(%in = %one) -> f32 {
    %n = arith.addi %size, %i : index
    %memory = memref.alloc(%n) : memref<?xf32>
    scf.for %j = %c0 to %n step %c1 {
      memref.store %in, %memory[%j] : memref<?xf32>
    }
    %sum = mgb.Reduce sum %memory axes [0] : memref<?xf32> -> tensor<1xf32>
    %out = tensor.extract %sum[%c0] : tensor<1xf32>
    memref.dealloc %memory : memref<?xf32>
    scf.yield %out : f32
  }
  return %quotient, %total : i32, f32
}"""


@pytest.fixture(scope="module")
def call():
    run = Executable(SOURCE)
    return lambda x=X, b=A, at=3, size=2, by=2: run(
        x, A, b, *map(np.int64, (at, size, by))
    )


def test_within_bounds(call):
    expected = [(-X).tolist(), [[3, 3], [3, 3]], 3, [1, 2], 1, 1]
    assert [result.tolist() for result in call()] == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": np.ones(5, f32)}, r"'tensor.cast' at <source>:7:11 .*found 5 and 4"),
        ({"b": np.ones((3, 2), f32)}, "'linalg.matmul' .* equal extents"),
        ({"at": 4}, "'tensor.extract' .* an index up to the operand's last"),
        ({"at": -1}, "'tensor.extract' .* an index that is not negative"),
        ({"size": 4}, "'tensor.extract_slice' .* indices up to the operand's last"),
        ({"by": 0}, "division at <source>:12:8 requires a divisor that is not 0"),
        ({"size": 0}, "division at <source>:13:8 requires a divisor that is not 0"),
    ],
)
def test_the_entry_checks(call, arguments, message):
    with pytest.raises(CallError, match=message):
        call(**arguments)


@functools.cache
def compile_late(language):
    return Executable(LATE) if language == "llvm" else CSource("clang-22")(LATE)


@pytest.mark.parametrize("language", ["llvm", "c"])
def test_a_division_by_data_does_not_trap(language):
    def divide(*operands):
        return compile_late(language)(np.int32(operands), np.int64(1))[0]

    assert divide(7, 2) == 3
    assert divide(-(2**31), -1) == -(2**31)
    assert divide(7, 0) == 7


@pytest.mark.parametrize("language", ["llvm", "c"])
def test_an_allocation_that_fails_in_a_loop(language):
    run, x = compile_late(language), np.int32([1, 1])
    with pytest.raises(CallError, match="cannot allocate a temporary"):
        run(x, np.int64(2**58))
    assert run(x, np.int64(3))[1] == 3 * 4
