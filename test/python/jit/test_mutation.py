"""Functions that change their arguments, and `out=`."""

import numpy as np
import pytest

import mgb
from support.dtypes import f32, f64, i32
from support.jitting import Counted, assert_same, check, numbers


def add_in_place(x, y):
    x += y
    return x


def assign(x, y):
    x[...] = y[0] * 2
    y[:] = 7


def swap(x, y):
    old = x.copy()
    x[:, :] = y
    y[...] = old


def transpose_in_place(x, y):
    x[...] = x.T
    y[::-1] += x


def through_views(x, y):
    row, transposed = x[0], y.T
    transposed *= x
    x[None] += 1
    return row + 0, y[1] + 0


def through_reshape(x, y):
    """The reshape is a view of one layout, and a copy of another."""
    flat = x.reshape(-1)
    flat += 1
    x *= 2
    return flat + 0


def on_temporaries(x, y):
    t = x * 2
    alias, copy = t[:], t.copy()
    t += y
    total = x.sum()
    other = total
    total += 1
    x.conj().fill(3)
    boxed = total.reshape(1)
    boxed += 1
    return alias, copy, total, other, boxed


def on_real_arrays(x, y):
    scale = np.ones(3, f32)
    first = x * scale
    scale += 1
    return first, y * scale


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "function",
    [
        add_in_place,
        assign,
        swap,
        transpose_in_place,
        through_views,
        through_reshape,
        on_temporaries,
        on_real_arrays,
    ],
)
def test_mutation(function, order):
    counted = Counted(function)
    x, y = numbers(3, 3).copy(order), numbers(3, 3, seed=1)
    for _ in range(2):
        check(function, x, y, compiled=counted)
    assert counted.traces == 1


def test_a_view_of_the_callers_array_is_written_where_it_lies():
    ours, theirs = numbers(6, 8), numbers(6, 8)
    view = ours[4:0:-2, 1::3]
    assert mgb.jit(add_in_place)(view, 0.5) is view
    theirs[4:0:-2, 1::3] += 0.5
    assert_same(ours, theirs)


def test_a_byte_swapped_array_is_written_back():
    x = numbers(4, dtype=">f4")
    assert mgb.jit(add_in_place)(x, 1) is x
    assert x.tolist() == (numbers(4) + 1).tolist()


def test_arrays_in_containers_are_updated():
    def step(state, gradient):
        state["m"] *= 0.5
        state["m"] += gradient
        state["w"] -= 0.25 * state["m"]

    check(step, {"m": numbers(5), "w": numbers(5, seed=1)}, numbers(5, dtype=f64))


OVERLAPS = {
    "same": lambda a: (a, a),
    "shifted": lambda a: (a[1:], a[:-1]),
    "reversed": lambda a: (a, a[::-1]),
    "interleaved": lambda a: (a[::2], a[1::2]),
    "apart": lambda a: (a, a.copy()),
}


def read_after_write(x, y):
    x += 1
    return x * y


def write_both(x, y):
    x += 1
    y *= 2


@pytest.mark.parametrize("function", [add_in_place, read_after_write, write_both])
def test_overlapping_arguments(function):
    compiled = mgb.jit(function)
    for split in [*OVERLAPS.values()] * 2:
        ours, theirs = numbers(40), numbers(40)
        assert_same(compiled(*split(ours)), function(*split(theirs)))
        assert_same(ours, theirs)


def test_an_argument_that_is_also_captured():
    captured = numbers(4)

    def f(x):
        x += 1
        return x * captured

    assert_same(mgb.jit(f)(captured), (numbers(4) + 1) ** 2)


def test_read_only_arrays_stay_so():
    compiled, x = mgb.jit(add_in_place), numbers(4)
    compiled(x, 1)
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        compiled(x, 1)


def test_out():
    counted, x = Counted(lambda x: x * x + 1), numbers(3, 4)
    outs = [
        np.empty((3, 4), f32),
        np.empty((3, 4), f64, "F"),
        np.empty((6, 4), f32)[::-2],
    ]
    for out in outs * 2:
        assert counted(x, out=out) is out
        assert out.tolist() == (x * x + 1).tolist()
    assert counted.traces == len(outs)
    assert_same(counted(x, out=None), x * x + 1)


def test_out_may_overlap_the_arguments():
    x, y = numbers(4, 4), numbers(4, 4, seed=1)
    expected = (y.T.copy(), x + y)
    mgb.jit(lambda x, y: (y.T, x + y))(x, y, out=(x, y))
    assert_same((x, y), expected)


def test_outs_may_not_overlap_each_other():
    out = np.empty(4, f32)
    with pytest.raises(ValueError, match="overlap each other"):
        mgb.jit(lambda x: (x + 1, x + 2))(numbers(4), out=(out, out))


def test_out_follows_the_results_containers():
    x, out = numbers(4), {"total": np.empty((), f32), "twice": np.empty(4, f32)}
    results = mgb.jit(lambda x: {"twice": x * 2, "total": x.sum()})(x, out=out)
    assert results["total"] is out["total"]
    assert_same(results, {"twice": x * 2, "total": np.array(x.sum())})


def test_a_function_keeps_its_own_out():
    check(lambda x, out: np.add(x, out, out=out) * 2, numbers(3), out=numbers(3))


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.empty((2, 4), f32), ValueError, r"must have shape \(4,\)"),
        (np.empty(4, i32), TypeError, "cannot cast the result from float32 to int32"),
        ((np.empty(4, f32),) * 2, TypeError, "one array for each of the 1 results"),
        (0.5, TypeError, "one array for each"),
    ],
)
def test_unfit_out(out, error, message):
    with pytest.raises(error, match=message):
        mgb.jit(lambda x: x + 1)(numbers(4), out=out)
