"""Assignments to part of an array, under a mask or in a loop."""

import numpy as np
import pytest

import mgb
from mgb.tracing import loops
from support.jitting import Counted, assert_same, check, numbers


def overlapping(x, y):
    x[1:] = x[:-1]
    y[:, ::-1] += y


def through_views(x, y):
    row, flat = x[1], y.T.T.reshape(-1)
    row[::2] = y[0, :2]
    flat[3:9] *= 2
    x.T[0][1:3] -= 1
    return row, flat.copy()


def old_values_stay(x, y):
    first, copy = x[0, 0], x.copy()
    x[0] = 9
    x[1, 1], y[2, 2] = y[2, 2], x[1, 1]
    return first, copy


def under_masks(x, y):
    x[x > 5] = 0.5
    y[x < 3] = np.sqrt(y[x < 3]) + x[x < 3]
    y[y > 4] *= -1
    x[x > 1] = y.max() - x[x > 1]
    x[y[:, 0] > 2] = y[0]
    x[1:, y[0] < 3] += 1
    x[0, y[0] > 1] = np.where(y[1][y[0] > 1] > 3, 1, y[2][y[0] > 1])


def at_indices(x, y):
    x[[0, 2, 0]] = y[:3]
    x[:, np.arange(4) % 2 == 0] = y[:, :2]
    y[x[1].astype(int) % 4, 1] += 1
    y[x.argmax() % 4][1:] = 7
    np.add.at(x, (y[0].astype(int) % 2, 0), y[1])
    x[1].sort()
    y[[0, 3, 0, -1, 1], [1, 2, 1, 2, 0]] = np.arange(5)
    y[:, [1, -1]] = y[:, [-1, 1]]
    y[[]] = 0
    x[3] = range(4)
    x[2] = y[0][x[3].astype(np.uint64) - 1]
    np.fill_diagonal(y[1:], x[0, 0])


@pytest.mark.parametrize(
    "function", [overlapping, through_views, old_values_stay, under_masks, at_indices]
)
@pytest.mark.parametrize("order", "CF")
def test_assignment(function, order):
    compiled = mgb.jit(function)
    for seed in (0, 2):
        x, y = (numbers(4, 4, seed=seed + i).copy(order) for i in (0, 1))
        check(function, x, y, compiled=compiled)


def test_masked_assignments_are_one_kernel():
    def f(x, y):
        x[y > 2] = np.log(y[y > 2])
        x[x > 1] = 1.0

    explanation = mgb.jit(f).explain(numbers(50), numbers(50))
    assert (len(explanation.kernels), explanation.calls) == (1, ())


def test_a_selection_is_reduced_along_any_axes():
    def f(x):
        rows, cells = x[:, 0, 0] > 3, x[0] > 3
        x[rows] -= x[rows].max((1, 2), keepdims=True)
        x[1][cells] = x[:, cells].sum(0)
        return (
            x[rows].min(-1).sum(0),
            x[:, cells].sum(1),
            x[:, rows].sum((0, 1)),
            np.count_nonzero(x[x < 2]),
        )

    check(f, numbers(5, 5, 3))


def test_masks_that_are_equal_only_in_this_call_are_refused():
    def f(x, low, high):
        x[x > low] = x[x > high]

    with pytest.raises(mgb.TraceError, match="back under the same mask"):
        mgb.jit(f)(numbers(4), 2.0, 2.0)


def test_masks_of_captured_arrays_that_are_equal_only_now_are_refused():
    low, high = np.full(4, 2.0), np.full(4, 2.0)

    def f(x):
        x[x > low] = x[x > high]

    def g(x):
        x[x > low] = -x[x > low]

    check(g, numbers(4))
    with pytest.raises(mgb.TraceError, match="back under the same mask"):
        mgb.jit(f)(numbers(4))


def relax(a, b, steps):
    for _ in range(steps):
        b[1:-1] = 0.5 * (a[2:] + a[:-2])
        a[1:-1] = 0.5 * (b[2:] + b[:-2])


def test_a_stencil_step_is_one_kernel_that_copies_nothing():
    a, b = numbers(102), numbers(102, seed=1)
    kernels = mgb.jit(relax).explain(a, b, 5).kernels
    assert [x.bytes_written for x in kernels] == [400] * 10
    check(relax, a, b, 5)


def test_a_swap_of_rows_costs_the_same_in_a_taller_matrix():
    def swap(x):
        x[[3, 70]] = x[[70, 3]]

    def bytes_written(rows):
        kernels = mgb.jit(swap).explain(numbers(rows, 10)).kernels
        return sum(x.bytes_written for x in kernels)

    assert bytes_written(100) == bytes_written(1000)
    check(swap, numbers(100, 10))


def test_slices_of_other_lengths_share_code():
    counted = Counted(relax)
    for size in range(10, 20):
        check(relax, numbers(size), numbers(size, seed=1), 2, compiled=counted)
    assert counted.kernels == 2


def test_a_loop_passes_each_scalar_once():
    def f(x, rate):
        for i in range(20):
            x[i] *= 1 - rate**2
            x[i] += rate

    assert mgb.jit(f).ir(numbers(20), 0.5).splitlines()[0].count("f32,") == 1


def test_a_loop_passes_each_captured_array_once():
    gains, turn = numbers(4), np.roll(np.eye(4, dtype=np.float32), 1, 0)

    def f(x):
        for _ in range(5):
            x = np.dot(turn.T, x) + gains
        return x

    check(f, numbers(4))
    parameters = mgb.jit(f).ir(numbers(4)).splitlines()[0].partition("->")[0]
    assert parameters.count("tensor<") == 3


def test_a_real_array_is_passed_again_once_it_has_changed():
    def f(x):
        signs = np.tri(4, dtype=np.float32)[0]
        for _ in range(3):
            x = np.copysign(x, signs) + 1
            signs *= -1
            signs[0] = 1
        return x, np.copysign(x, signs)

    check(f, numbers(4))


def test_a_long_trace_names_its_loop(monkeypatch):
    monkeypatch.setattr(loops, "_LONG_TRACE", 100)
    monkeypatch.setattr(loops, "_MAX_TRACE", 1000)
    compiled, a, b = mgb.jit(relax), numbers(5), numbers(5)
    loop = f"{__file__}:{relax.__code__.co_firstlineno + 1}: this loop unrolls"
    with pytest.warns(mgb.LongTraceWarning, match="Compile the loop's body") as caught:
        compiled.ir(a, b, 20)
    assert [str(x.message).startswith(loop) for x in caught] == [True]
    with pytest.warns(mgb.LongTraceWarning), pytest.raises(mgb.TraceError, match=loop):
        compiled(a, b, 200)
    assert_same(a, numbers(5))


@pytest.mark.parametrize("order", "CF")
def test_flat(order):
    def fill(x, y):
        z, known = np.zeros((3, 3), order=order), np.zeros((2, 3), order=order)
        z.flat[::4] = x.flat[1]
        z.flat[[1, 2, 3]] = y[:2]
        known.flat[1:] = 1, 2
        before = x.flat[2:5]
        x.flat = y
        return z, known, before, sum(x.flat), float(known.flat[2])

    check(fill, np.asarray(numbers(2, 3), order=order), numbers(7, seed=1))


def test_flat_as_an_operand():
    def use(x, y):
        y.flat = x.flat
        y += (np.ones(6) + x.flat).reshape(3, 2)
        is_one = np.eye(2, 3).flat == np.ones(6).flat
        orders = x.flat < 2, x.flat <= 2, x.flat > 2, x.flat >= 2
        return is_one, x.flat == y.flat, x.flat != 2, *orders, y.ravel() + x.flat

    check(use, np.arange(6.0).reshape(2, 3), numbers(2, 3).T)
