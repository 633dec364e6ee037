"""Shapes that change between calls."""

import numpy as np
import pytest

from support.jitting import Counted, check, numbers


def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def halves(x):
    left, right = np.array_split(x, [x.shape[1] // 2], axis=1)
    return np.concatenate([right * 2, left], axis=1)


FUNCTIONS = {
    "softmax": softmax,
    "numbers from shapes": lambda x: x / x.shape[0] + x.size / np.sqrt(x.shape[1]),
    "statistics": lambda x: x.var(axis=0, ddof=1),
    "differences": lambda x: x[1:] - x[:-1] + x[-1, ::-1],
    "reshapes": lambda x: x.reshape(-1).reshape(x.shape[::-1]).T + x,
    "halves": halves,
    "real arrays": lambda x: x * np.arange(x.shape[1]),
}


@pytest.mark.filterwarnings("ignore:Degrees of freedom")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_200_shapes_take_at_most_4_kernels(name, rng):
    counted = Counted(FUNCTIONS[name])
    for shape in rng.integers(1, 40, (200, 2)):
        check(FUNCTIONS[name], numbers(*shape), compiled=counted, ulps=16)
    assert counted.kernels <= 4


def test_extents_that_start_to_vary_one_by_one():
    def f(x):
        return x.sum((1, 3)) / x.shape[4]

    counted, shape = Counted(f), [2] * 6
    for axis in range(12):
        check(f, numbers(*shape), compiled=counted)
        shape[axis % 6] += 1
    assert counted.kernels == 4


def test_an_extent_of_one_stretches_whatever_came_before():
    counted = Counted(np.add)
    for first, second in [
        (3, 3),
        (5, 5),
        (1, 5),
        (7, 1),
        (1, 1),
        (0, 1),
        (0, 0),
        (1, 9),
    ]:
        check(np.add, numbers(first), numbers(second, seed=1), compiled=counted)
    with pytest.raises(ValueError, match="cannot broadcast 4 with 6"):
        counted(numbers(4), numbers(6))


def test_python_may_branch_on_shapes():
    def f(x):
        return x.sum(0) if len(x) % 2 else sum(x)

    counted = Counted(f)
    for rows in (2, 3, 4, 5, 2, 3):
        check(f, numbers(rows, 3), compiled=counted)
    assert counted.traces == 4


def test_plans_are_bounded():
    counted, x = Counted(lambda x: x + 1), numbers(5000)
    for length in range(2, 5000):
        counted(x[:length])
    counted(x[:4999])
    assert counted.traces == 4998
    counted(x[:2])
    assert (counted.traces, counted.kernels) == (4999, 2)
