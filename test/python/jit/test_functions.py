"""Every traced function that is not a ufunc against NumPy's own."""

import copy

import numpy as np
import pytest

import mgb
from support.dtypes import bf16, f16, f32, f64, i1, i8, i32, ui8
from support.jitting import assert_same, assert_same_order, numbers

# Each takes an array of shape (2, 3, 4).
EXACT = {
    "where": lambda x: (
        np.where(x > 3, x, -x),
        np.where(x, 1, 2.5),
        np.where(x[0] > 2, 0, x),
    ),
    "clip": lambda x: (
        np.clip(x, 2, 5),
        x.clip(max=x[0]),
        np.clip(x, 2.5, None),
        x.clip(-999, 999),
        np.clip(x, min=5, max=2),
    ),
    "round": lambda x: (
        np.round(x / 3, 2),
        (x / 2).round(),
        np.around(x * 9, -1),
        np.round(x),
    ),
    "astype": lambda x: (
        x.astype(f16),
        x.astype(bool),
        np.astype(x, ui8),
        x.astype(f64, order="F"),
        x.astype(x.dtype, copy=False) is x,
        x.sum().astype(f64),
    ),
    "copy": lambda x: (
        x.copy(),
        np.copy(x),
        x.copy("F"),
        copy.deepcopy(x),
        x.flatten(),
        np.copy(x.max()),
    ),
    "transpose": lambda x: (
        x.T,
        x.mT,
        x.transpose(),
        x.transpose(1, 0, 2),
        x.transpose((2, 0, 1)),
        np.permute_dims(x, (0, -1, 1)),
        x.swapaxes(0, 1),
        np.moveaxis(x, 0, -1),
    ),
    "reshape": lambda x: (
        x.reshape(6, 4),
        x.reshape((-1, 2)),
        np.reshape(x, 24),
        x.reshape(4, 6, order="F"),
        x.reshape(2, 3, 4, 1),
        x.reshape(3, 8, order="A"),
    ),
    "ravel": lambda x: (x.ravel(), np.ravel(x, "F"), x.ravel("K"), x.ravel("A")),
    "unit axes": lambda x: (
        np.expand_dims(x, (0, -1)),
        x[:1, :, 1:2].squeeze(),
        np.squeeze(x[:1, :1], axis=1),
    ),
    "broadcast": lambda x: (
        np.broadcast_to(x[:, :1], (5, 2, 3, 4)) + 1,
        [y + 1 for y in np.broadcast_arrays(x[0, 0], x[:, :, :1], 2)],
    ),
    "slices": lambda x: (
        x[1:],
        x[:, ::-1],
        x[..., 3:0:-2],
        x[:, 5:],
        x[-9:9, :-1, 1::2],
        x[()],
    ),
    "integers": lambda x: (
        x[0],
        x[-1, 1],
        x[1, 2, 3],
        x[1, 2, 3, ...],
        x[:, np.int64(1)],
        x[None, ..., None, 0],
        list(x),
    ),
    "concatenate": lambda x: (
        np.concatenate([x, x[:1]]),
        np.concat((x, x.astype(f64)), axis=-1),
        np.concatenate([x, x[0]], axis=None),
        np.concatenate([x[0, 0], [1, 2]]),
        np.concatenate([x, x], 1, dtype=f64),
    ),
    "stack": lambda x: (
        np.stack([x, -x]),
        np.stack((x[0], x[1]), axis=-1),
        np.unstack(x, axis=1),
        np.stack([x.max(), x.min()]),
    ),
    "split": lambda x: (
        np.split(x, 2, axis=-1),
        np.split(x, [1, 7], 1),
        np.array_split(x, 3, axis=2),
    ),
    "sum": lambda x: (
        x.sum(),
        np.sum(x, 1),
        x.sum((0, -1), keepdims=True),
        x.sum(0, f64),
        x.sum(()),
        x.sum(2, initial=3, where=x > 2),
        np.add.reduce(x),
        np.sum(x, keepdims=np._NoValue),
    ),
    "prod": lambda x: (
        x.prod(0),
        np.prod(x, axis=1, dtype=f64, keepdims=True),
        np.multiply.reduce(x, 0, where=x > 4),
    ),
    "extremes": lambda x: (
        x.max(),
        np.min(x, -1),
        np.amax(x, (0, 1), keepdims=True),
        np.amin(x, 0, initial=3),
        x.max(1, where=x < 4, initial=0),
        np.maximum.reduce(x, 1),
    ),
    "positions": lambda x: (
        x.argmax(),
        np.argmin(x, 1),
        x.argmin(-1, keepdims=True),
        np.argmax(x, keepdims=True),
        x[0, 0, 0].argmax(),
    ),
    "truth": lambda x: (
        (x > 6).any(),
        np.all(x > 1, axis=1),
        np.any(x - 1, (0, 2), keepdims=True),
        np.count_nonzero(x > 3, axis=0),
    ),
    "no elements": lambda x: (
        x[:0].sum(0),
        x[:0].prod(),
        x[:0].any(0),
        x[:0].all(),
        x[:0].max(0, initial=2),
        x[:0].max(1),
        x[:0] + 1,
    ),
    "questions": lambda x: (
        np.shape(x),
        np.ndim(x),
        np.size(x, 1),
        np.result_type(x, 1.0),
        np.can_cast(x.dtype, f64),
        np.isrealobj(x),
        np.iscomplexobj(x),
        len(x),
        x.nbytes,
        isinstance(x, np.ndarray),
        np.isscalar(x.sum()),
    ),
    "real arrays": lambda x: (
        x + np.arange(4),
        x * [1, 2, 3, 4],
        np.ones((3, 1), i8) - x,
        np.zeros(2),
    ),
}

STATISTICS = {
    "mean": lambda x: (
        x.mean(),
        np.mean(x, 1, keepdims=True),
        x.mean((0, 2), f64),
        x.mean(-1, where=x > 0),
    ),
    "var": lambda x: (
        x.var(),
        np.var(x, (1, 2), ddof=1),
        x.var(axis=(0, 2), where=x > 1),
        np.var(x, mean=x.mean(keepdims=True)),
    ),
    "std": lambda x: (
        x.std(),
        np.std(x, (0, 1), correction=1, keepdims=True),
        x.std(dtype=f64),
    ),
}

LAYOUTS = {
    "C": lambda x: x,
    "F": np.asfortranarray,
    "permuted": lambda x: x.transpose(1, 0, 2).copy().transpose(1, 0, 2),
    "strided": lambda x: np.repeat(x[::-1], 2, axis=2)[::-1, :, ::2],
}


@pytest.mark.parametrize(
    ("layout", "dtype"), [("C", f32), ("F", f32), ("permuted", i8), ("strided", i32)]
)
@pytest.mark.parametrize("name", EXACT)
def test_function(name, layout, dtype):
    x = LAYOUTS[layout](numbers(2, 3, 4, dtype=dtype))
    actual, expected = mgb.jit(EXACT[name])(x), EXACT[name](x)
    assert_same(actual, expected)
    assert_same_order(actual, expected)


@pytest.mark.parametrize("dtype", [f16, f32, f64, ui8])
@pytest.mark.parametrize("name", STATISTICS)
def test_statistic(name, dtype):
    x = numbers(2, 3, 4, dtype=dtype)
    assert_same(mgb.jit(STATISTICS[name])(x), STATISTICS[name](x), ulps=4)


@pytest.mark.parametrize("dtype", [i1, ui8, f16, bf16])
def test_types_of_reductions(dtype):
    def f(x):
        return (
            x.sum(0),
            x.prod(0),
            x.max(0),
            x.mean(0),
            x.argmin(0),
            x.all(0),
            x.sum(0, bool),
        )

    x = (numbers(2, 5) % 3).astype(dtype)
    assert_same(mgb.jit(f)(x), f(x))


def test_out_of_functions():
    def f(x, rows, columns, joined):
        np.sum(x, axis=1, out=rows)
        np.clip(x.mean(0), 2, 4, out=columns)
        np.copyto(joined, 1)
        return np.concatenate([rows, columns], out=joined)

    ours, theirs = (
        [numbers(2, 4), np.zeros(2), np.zeros(4), np.zeros(6)] for _ in "ab"
    )
    assert mgb.jit(f)(*ours) is ours[-1]
    f(*theirs)
    assert_same(ours, theirs)


def test_array_api_namespace():
    def softmax(x):
        xp = x.__array_namespace__()
        x = xp.asarray(x, dtype=xp.float64)
        e = xp.exp(x - xp.max(x, axis=-1, keepdims=True)) * xp.asarray([1, 2, 3])
        return e / xp.sum(e, axis=-1, keepdims=True)

    compiled, x = mgb.jit(softmax), numbers(4, 3)
    assert_same(compiled(x), softmax(x), ulps=4)
    assert not compiled.explain(x).retraces


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x[2],
        lambda x: x[0, 0, 0],
        lambda x: x.sum(2),
        lambda x: x.reshape(4),
        lambda x: x.transpose(0, 0),
        lambda x: x.squeeze(0),
        lambda x: x[:0].max(),
        lambda x: x[:0].argmax(),
        lambda x: np.split(x, 2, 1),
        lambda x: np.stack([x, x.T]),
        lambda x: x.T.reshape(-1, copy=False),
        lambda x: x.astype(int, casting="safe"),
        lambda x: len(x.sum()),
        lambda x: x.astype(int) ** np.int64(-1),
        lambda x: x.no_such_thing,
    ],
)
def test_mistakes_raise_what_numpy_raises(function):
    x = numbers(2, 3)
    with pytest.raises((ValueError, IndexError, TypeError, AttributeError)) as expected:
        function(x)
    with pytest.raises(expected.type) as found:
        mgb.jit(function)(x)
    assert not isinstance(found.value, mgb.TraceError)


def test_broadcast_of_a_real_array_sees_later_writes():
    def f(x):
        ones = np.ones(3)
        stretched, x = np.broadcast_arrays(ones, x)
        ones += 1
        return stretched * x

    x = np.arange(6.0).reshape(2, 3)
    np.testing.assert_array_equal(mgb.jit(f)(x), x * 2)
