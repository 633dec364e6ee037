"""Which strides of an argument are compiled into its kernel."""

import numpy as np
import pytest

import mgb
from support.jitting import Counted, assert_same, check, numbers

SQUARE = """
func.func @square(%x: tensor<SHAPExf32>) -> tensor<SHAPExf32> {
  %y = mgb.Elemwise mul %x, %x
      : (tensor<SHAPExf32>, tensor<SHAPExf32>) -> tensor<SHAPExf32>
  return %y : tensor<SHAPExf32>
}
"""

VIEWS = {
    "?, -1": lambda x: x[:, ::-1],
    "?, 1": lambda x: x[::-1],
    "?, 2": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "?, -4": lambda x: np.repeat(x, 4, axis=1)[:, ::-4],
    "?, ?": lambda x: np.repeat(x, 5, axis=1)[:, ::5],
    "3, ?": lambda x: np.repeat(x, 3, axis=1)[:, ::3].T,
    "0, 1": lambda x: np.broadcast_to(x[0], x.shape),
    "1, 0": lambda x: np.broadcast_to(x.ravel()[: len(x), None], x.shape),
}


def square(x):
    return x * x


@pytest.mark.parametrize("strides", VIEWS)
def test_small_steps_are_static_whatever_the_shape(strides):
    counted = Counted(square)
    text = mgb.compile(SQUARE.replace("SHAPE", "?x?"))
    compiles = []
    for shape in [(2, 2), (3, 3), (5, 4), (4, 70), (33, 2), (9, 131), (70, 17)]:
        x = VIEWS[strides](numbers(*shape))
        check(square, x, compiled=counted)
        before = mgb.cache_info().compiles
        assert_same(text(x), x * x)
        compiles.append(mgb.cache_info().compiles - before)
    assert counted.kernels <= 4
    assert not any(compiles[1:])
    assert f"strided<[{strides}]" in mgb.jit(square).ir(x)
    assert f"strided<[{strides}]" in text.ir(x)


@pytest.mark.parametrize("step", [-4, -1, 2, 3])
def test_a_strided_output_keeps_its_gaps(step):
    x, memory = numbers(100), numbers(100 * abs(step))
    expected = memory.copy()
    expected[::step] = x * x
    mgb.jit(square)(x, out=memory[::step])
    assert_same(memory, expected)


@pytest.mark.parametrize(
    ("shape", "order", "strides"),
    [
        ("5x6x7", (2, 1, 0), "1, 5, 30"),
        ("5x6x7", (1, 0, 2), "7, 35, 1"),
        ("5x6x?", (2, 1, 0), "1, 5, 30"),
        ("5x?x7", (2, 1, 0), "1, 5, ?"),
    ],
)
def test_a_permuted_array_has_the_strides_of_its_static_extents(shape, order, strides):
    compiled = mgb.compile(SQUARE.replace("SHAPE", shape))
    x = numbers(5, 6, 7).transpose(order).copy().transpose(order)
    assert f"strided<[{strides}]" in compiled.ir(x)
    assert_same(compiled(x), x * x)
