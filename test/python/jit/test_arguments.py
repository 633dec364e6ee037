"""What a compiled function takes and gives: containers, scalars and layouts."""

import gc
import math
import typing
import weakref

import numpy as np
import pytest

import mgb
from mgb.options import Options
from support.dtypes import bf16, f16, f32, i8
from support.jitting import Counted, assert_same, assert_same_order, check, numbers
from support.layouts import Layout


class Pair(typing.NamedTuple):
    first: np.ndarray
    second: float


def test_nested_arguments_results_and_keywords():
    def f(tree, pair, *, bias=1.0, name):
        total = tree["a"][0] + tree["a"][1] * tree[7] + bias
        return {
            name: [total, (pair.second * 2, None)],
            "pair": Pair(pair.first * 2, "text"),
        }

    compiled, x = mgb.jit(f), numbers(4)
    check(f, {"a": (x, x + 1), 7: 2.0}, Pair(x, 0.5), name="n", compiled=compiled)
    check(
        f, {7: 3.0, "a": [x, x - 1]}, Pair(x, 1.5), name="m", bias=x, compiled=compiled
    )


def test_results_are_fresh_but_keep_their_identities():
    def f(x):
        y = x + 1
        return x, y, y, x.copy(), np.ones(2)

    compiled, x = mgb.jit(f), numbers(4)
    same, y, again, duplicate, ones = compiled(x)
    assert same is x
    assert y is again
    assert not np.shares_memory(duplicate, x)
    ones[:] = 5
    assert compiled(x)[-1].tolist() == [1, 1]


def test_rank_zero_arrays_and_no_arrays():
    check(lambda x, k: (x * k, x[...], np.where(x, x, k)), np.array(2.0, f32), 3)
    check(lambda a, b: a / b, 1, 3)
    check(lambda: None)


def test_new_floats_and_ints_need_no_new_trace():
    def step(x, rate, t):
        return x - rate / (1 - 0.9**t) * np.sqrt(rate) * x + t

    counted = Counted(step)
    for t in range(1, 20):
        check(step, numbers(8), 0.1 / t, t, compiled=counted)
    assert (counted.traces, counted.kernels) == (1, 1)


def test_scalar_arithmetic_is_pythons_and_rounds_once():
    def f(x, big, small, n):
        return x * (big + small - big), x + n**30 // 10**28, x * (n / 7)

    check(f, numbers(4, dtype=f16), 1e10, 0.3, 11)


def test_scalar_arithmetic_may_change_type_or_raise():
    def f(x, n):
        return x * 2**n + 6 // n

    compiled, x = mgb.jit(f), numbers(4, dtype=i8)
    check(f, x, 2, compiled=compiled)
    check(f, x, -2, compiled=compiled)
    with pytest.raises(ZeroDivisionError):
        compiled(x, 0)


def test_a_branch_on_a_float_is_specialised_on_its_outcome():
    def f(x, rate):
        return x * rate if rate > 0 else -x

    counted = Counted(f)
    for rate in (0.5, -1.0, 0.25, -2.0, math.nan, 3.0):
        check(f, numbers(4), rate, compiled=counted)
    assert counted.traces == 2


CONSUMERS = {
    "range": (lambda x, n: sum(x * i for i in range(n)), [1, 3, 2, 3]),
    "axis": (lambda x, n: x.sum(n), [0, 1, 0]),
    "slice": (lambda x, n: x[:, n:], [0, 2, 1]),
    "lookup": (lambda x, n: x * {1: 5, 2: 7}[n] * [3, 4, 5][n], [1, 2]),
    "bool": (lambda x, flag: x + 1 if flag is True else x - 1, [True, False, 1]),
    "string": (lambda x, s: x * len(s), ["a", "bb", "a" * 9, "a" * 8 + "b", "é"]),
    "dtype": (lambda x, t: x.astype(t), [np.int8, f16, "f8"]),
    "math": (lambda x, r: x * math.copysign(2, r), [0.0, -0.0, 4.0]),
    "format": (lambda x, r: x * len(f"{r}"), [0.5, 0.125]),
    "type": (lambda x, r: x + 1 if type(r) is float else x, [0.5, 2]),
    "isinstance": (lambda x, r: x + r if isinstance(r, float) else x, [0.5, 2, 1.5]),
    "real array": (
        lambda x, r: x + np.where([True] * 3, r, np.ones(3, f32)) * r,
        [0.1, 0.2],
    ),
    "numpy scalar": (lambda x, k: x[: int(k)] * k.item(), [np.int8(1), np.int8(2)]),
    "exception": (lambda x, r: x * reciprocal_or_zero(r), [0.0, 2.0, 0.0]),
}


def reciprocal_or_zero(number):
    try:
        return 1 / number
    except ZeroDivisionError:
        return 0.0


@pytest.mark.parametrize("name", CONSUMERS)
def test_what_python_consumes_is_specialised_on(name):
    function, values = CONSUMERS[name]
    counted = Counted(function)
    for value in values * 2:
        check(function, numbers(2, 3), value, compiled=counted)
    assert counted.traces <= len(values)


def test_a_float_that_math_consumes_does_not_recompile():
    def f(x, r):
        return x * math.sqrt(r)

    counted = Counted(f)
    for r in (2.0, 3.0, 5.0):
        check(f, numbers(4), r, compiled=counted)
    assert counted.kernels == 1


def test_any_strides(rng):
    def f(x, y):
        return x * 2 + y, x.sum(1), x.T

    compiled = mgb.jit(f)
    for _ in range(12):
        arrays = []
        for shape in ((3, 4, 5), (4, 5)):
            layout = Layout.random(rng, len(shape))
            memory = np.zeros(layout.span(f32, shape), np.uint8)
            arrays.append(layout.view(memory, f32, shape))
            arrays[-1][...] = numbers(*shape)
        assert_same(compiled(*arrays), f(*arrays))
        assert_same_order(compiled(*arrays), f(*arrays))


ODD_ARRAYS = {
    "broadcast": lambda: np.broadcast_to(numbers(5), (3, 5)),
    "windows": lambda: np.lib.stride_tricks.sliding_window_view(numbers(9), 3),
    "byte-swapped": lambda: numbers(5, dtype=">f4"),
    "packed field": lambda: np.array([(1, 2.5), (2, 3.5)], "i1, f8")["f1"],
    "aligned field": lambda: np.array([(1, 2.5), (2, 3.5)], "f4, f4")["f1"],
    "bf16": lambda: numbers(3, 17, dtype=bf16)[:, ::-2],
    "long long": lambda: numbers(3, dtype=np.longlong),
}


@pytest.mark.parametrize("name", ODD_ARRAYS)
def test_odd_arrays(name):
    x = ODD_ARRAYS[name]()
    assert_same(mgb.jit(lambda x: x * 3 - 1)(x), x * 3 - 1)


def test_memory_maps_are_plain_arrays(tmp_path):
    x = np.memmap(tmp_path / "x", f32, "w+", shape=4)
    x[:] = numbers(4)
    assert_same(mgb.jit(lambda x: x + 1)(x), x + 1)


class Metres(np.ndarray):
    pass


@pytest.mark.parametrize(
    "x", [np.ma.array([1.0, 2.0], mask=[0, 1]), np.ones(2).view(Metres)], ids=type
)
def test_subclasses_are_refused(x):
    message = f"would drop what {type(x).__name__} adds"
    with pytest.raises(TypeError, match=message):
        mgb.jit(lambda a: a + 1)(x)
    with pytest.raises(mgb.TraceError, match=message):
        mgb.jit(lambda a: a + x)(np.ones(2))
    with pytest.raises(mgb.TraceError, match=message):
        mgb.jit(lambda a: x)(np.ones(2))


@pytest.mark.parametrize("dtype", [complex, object, "U1", "M8[s]", np.longdouble])
def test_other_element_types_are_refused(dtype):
    with pytest.raises(TypeError, match="real numbers and bools"):
        mgb.jit(lambda x: x)(np.zeros(2, dtype))


def test_a_container_that_holds_itself():
    endless = []
    endless.append(endless)
    with pytest.raises(RecursionError):
        mgb.jit(len)(endless)


def test_large_results_return_to_a_bounded_pool():
    compiled = mgb.jit(lambda x, y: x + y)
    row = np.ones(1 << 12, np.uint8)
    mgb.clear_cache()
    first = compiled(row, row[:, None])
    address = first.ctypes.data
    assert address % (2 << 20) == 0
    part = first[5]
    del first
    assert mgb.cache_info().pooled_bytes == 0
    del part
    assert mgb.cache_info().pooled_bytes == 1 << 24
    assert compiled(row, row[:, None]).ctypes.data == address

    many = [compiled(row, row[:, None]) for _ in range(40)]
    assert len({x.ctypes.data for x in many}) == 40
    del many
    assert mgb.cache_info().pooled_bytes == 512 << 20
    mgb.clear_cache()


def test_the_pool_keeps_all_that_a_training_step_frees():
    compiled, x = mgb.jit(lambda x: x + 1), np.ones(1 << 16, np.uint8)
    mgb.clear_cache()
    saved = [compiled(x) for _ in range(300)]
    del saved
    assert mgb.cache_info().pooled_bytes == 300 << 16
    mgb.clear_cache()


@pytest.mark.parametrize("size", [3, 300, 30_000, 600_000])
def test_results_own_their_memory(size):
    compiled, x = mgb.jit(lambda x: x + 1), numbers(size)
    y, kept = compiled(x), compiled(x)
    assert y.base is None
    assert y.flags.owndata
    y.resize(2 * size, refcheck=False)
    assert_same(y, np.concatenate([x + 1, np.zeros_like(x)]))
    y.resize(2, refcheck=False)
    assert_same(y, x[:2] + 1)
    y.__setstate__(x.astype(">f4").__reduce__()[2])
    assert y.tolist() == x.tolist()
    del y
    compiled(-x)
    assert_same(kept, x + 1)


def test_more_arguments_and_results_than_the_stack_holds():
    compiled = mgb.jit(lambda *xs: tuple(x * 2 for x in xs))
    xs = [numbers(2) + i for i in range(40)]
    for _ in range(2):
        assert_same(compiled(*xs), tuple(x * 2 for x in xs))


def test_a_subclass_may_override_the_call():
    class Negated(type(mgb.jit(abs))):
        def __call__(self, x):
            return -super().__call__(x)

    assert Negated(abs, Options(), pure=True)(np.ones(2)).tolist() == [-1, -1]
    with pytest.raises(TypeError):
        Negated.__new__(Negated)(np.ones(2))


def test_nothing_outlives_its_use():
    class Model:
        def __init__(self):
            self.weights = numbers(3)
            self.step = mgb.jit(self.forward)

        def forward(self, x):
            return x * self.weights

    model, x = Model(), numbers(3)
    references = [weakref.ref(value) for value in (x, model.step(x), model.step(x))]
    del x
    assert [reference() for reference in references] == [None] * 3
    owner = weakref.ref(model)
    del model
    gc.collect()
    assert owner() is None
