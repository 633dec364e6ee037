"""Arrays that the function makes: who sees the substitutes, and known elements."""

import functools
import threading
import types

import numpy as np
import pytest
import scipy.ndimage
from numpy import asarray, zeros
from scipy.special import softmax

import mgb
from support.jitting import Counted, assert_same, check, numbers

TABLE = np.ones(1)


def shifted(x):
    result = np.zeros(x.shape)
    result[1:] = x[:-1]
    return result


def shifted_by_imports(x):
    result = zeros(x.shape)
    result[1:] = asarray(x)[:-1]
    return softmax(result)


def shifted_by_local_imports(x):
    from numpy import empty

    result = empty(x.shape)
    result[:] = x
    return result


class Solver:
    def step(self, x):
        return self.shift(x) + 1

    def shift(self, x):
        result = np.ndarray(x.shape, x.dtype)
        result[0], result[1:] = 0, x[:-1]
        return result * (isinstance(result, np.ndarray) and type(TABLE) is np.ndarray)


helpers = types.ModuleType("helpers")
helpers.shifted = shifted_by_imports


@pytest.mark.parametrize(
    "function",
    [
        lambda x: shifted(x) * 2,
        lambda x: Solver().step(x),
        lambda x: list(map(shifted, [x, -x])),
        lambda x: shifted_by_imports(x) * 2,
        lambda x: helpers.shifted(x),
        lambda x, inner=mgb.jit(shifted_by_imports): inner(x),  # noqa: B008
        functools.partial(shifted_by_imports),
        shifted_by_local_imports,
    ],
)
def test_helpers_make_arrays_too(function):
    counted = Counted(function)
    for seed in range(2):
        check(function, numbers(5, dtype=float, seed=seed), ulps=4, compiled=counted)
    assert counted.traces == 1


def test_other_threads_have_numpy_as_it_is():
    seen = []

    def look():
        seen.append((np.zeros, np.ndarray, zeros, type(np.arange(3))))

    def f(x):
        thread = threading.Thread(target=look)
        thread.start()
        thread.join()
        return shifted(x) + shifted_by_imports(x)

    look()
    mgb.jit(f, pure=True)(numbers(4))
    assert seen[1] == seen[0]
    assert type(np) is types.ModuleType


def test_libraries_and_compiled_code_make_real_arrays():
    def f(x):
        noise = np.random.default_rng(0).normal(size=4)
        assert type(noise) is np.ndarray
        return x + noise + scipy.ndimage.uniform_filter(np.arange(4.0))

    check(f, numbers(4))


def test_ramps_and_constants_take_no_memory():
    def f(x):
        causal = np.arange(len(x))[:, None] >= np.arange(len(x))
        return np.where(causal, x, np.eye(len(x))) + np.ones(x.shape)

    x = numbers(64, 64, dtype=float)
    check(f, x)
    (kernel,) = mgb.jit(f).explain(x).kernels
    assert kernel.bytes_read == x.nbytes


def test_python_can_use_what_no_argument_went_into():
    def f(x):
        taps = np.zeros(3)
        for i in np.arange(3):
            taps[i] = 2**i
        taps /= taps.max()
        if taps[1:].sum() > 1 and np.linspace(0, 1, 5).tolist()[1] == 0.25:
            x = x * float(taps[0])
        grid = np.zeros(9)
        grid.shape = 3, 3
        np.fill_diagonal(grid, np.unique(taps))
        grid[grid == 0] = abs(np.fft.fft(taps))[0]
        grid[0] += x
        return grid, f"{taps[0]:.2f}"

    check(f, numbers(3))


def test_a_scalar_is_pinned_only_if_python_needs_what_it_went_into():
    def f(x, end, is_needed):
        times = np.linspace(0, end, 4) * end
        return x * (float(times[1]) if is_needed else times)

    for is_needed, traces in (False, 1), (True, 3):
        counted = Counted(f)
        for end in (1.0, 2.5, 7.0):
            check(f, numbers(4), end, is_needed, compiled=counted)
        assert counted.traces == traces


def test_a_captured_array_that_went_into_one_is_watched():
    gains = np.ones(3)
    compiled, x = mgb.jit(lambda x: x * float((np.ones(3) * gains).sum())), numbers(3)
    compiled(x)
    gains[0] = 5
    assert_same(compiled(x), x * 7)


def test_an_untraced_view_must_not_miss_traced_values():
    def f(x):
        result = np.zeros(4)
        windows = np.lib.stride_tricks.sliding_window_view(result.view(), 2)[1:]
        result[:] = x
        return windows

    with pytest.raises(mgb.TraceError, match="has made a view of this array"):
        mgb.jit(f)(numbers(4))


def test_a_cache_may_keep_one():
    kept = {}

    @functools.cache
    def ramp(n):
        return np.arange(n) * 2.0

    def f(x):
        return x * ramp(len(x)) + kept.setdefault("ones", np.ones(4))

    compiled, x = mgb.jit(f), numbers(4)
    for _ in range(3):
        assert_same(compiled(x), x * [0.0, 2, 4, 6] + 1)
    assert_same(x * ramp(4), x * [0.0, 2, 4, 6])
    assert_same(compiled(ramp(4)), np.array([1.0, 5, 17, 37]))
    kept["ones"][0] = 9
    assert compiled(x)[0] == 9
