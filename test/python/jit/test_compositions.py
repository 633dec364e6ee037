"""Creation, indexing by arrays, compositions and library calls, against NumPy."""

import numpy as np
import pytest
import scipy.special

import mgb
from support.dtypes import f32, f64, i32
from support.jitting import assert_same, numbers

# Each takes an array of shape (2, 3, 4) of small whole numbers.
EXACT = {
    "constants": lambda x: (
        np.zeros(x.shape) + x,
        np.ones((3, 4), x.dtype, "F"),
        np.full(4, x[0, 0, 0]),
        np.full((2, 4), x[0, 0], f32),
        np.full(3, 2.5, int),
        np.empty(x.shape).shape,
        np.ndarray((2, 3), f32).dtype,
        np.empty_like(x, bool).dtype,
        np.zeros_like(x.T),
        np.ones_like(x, shape=5),
        np.full_like(x, 7.5),
    ),
    "ramps": lambda x: (
        np.arange(4) * x,
        np.arange(9, -3, -2, dtype=np.int8),
        np.arange(0.1, 2, 0.3),
        np.arange(1, 2, 0.1, dtype=f32),
        np.arange(0.0),
        np.linspace(0.1, 7, 12),
        np.linspace(0, 9, 5, endpoint=False, retstep=True),
        np.linspace(-3, 9, 7, dtype=int),
        np.linspace(x[0, 0], 9, 5, axis=1),
        np.linspace(1, 1, 3),
        np.eye(3, 4, 1) * x,
        np.identity(2, bool),
    ),
    "conversions": lambda x: (
        np.asarray(x) is x,
        np.asanyarray(x, f64),
        np.array(x, ndmin=5),
        np.ascontiguousarray(x.T),
        np.array([x[0], x[1] * 2]),
        np.array([[x.max(), 1], [2.5, x[0, 0, 0]]]),
        np.asarray(x.max()),
        x[0, 0] + [x.min(), 1, 2, 3],
    ),
    "gathers": lambda x: (
        x[[1, 0, -1]],
        x[:, np.array([[0, 2], [1, 1]])],
        x[0, :, [1, 3]],
        x[:, 0, [1, 3]],
        x[[0, 1], ..., [1, 3]],
        x[:, [[0], [2]], [1, 3]],
        x[None, :, np.array([True, False, True])],
        x[..., x[0, 0].astype(np.uint8) % 4],
        x[1, x.argmax() % 3],
        x[[]],
        np.arange(9)[x.astype(int)],
        np.take(x, [7, 23]),
        x.take(x.astype(int), 1, mode="wrap"),
        x.take([-5, 9], 2, mode="clip"),
        np.take_along_axis(x, x.argmax(1, keepdims=True), 1),
    ),
    "masks": lambda x: (
        x[x > 3].sum(),
        (x[x > 3] * 2 + x[x > 3]).sum(),
        x[x > 3].max(initial=0),
        x[x[..., 0] > 3].sum(0),
        x[:, x[0, :, 0] > 3].sum(axis=1),
        np.arange(5)[x.astype(int)[x < 5]].sum(),
    ),
    "outer": lambda x: (
        np.outer(x, x[0, 0]),
        np.linalg.outer(x[0, 0], x[1, 1]),
        np.subtract.outer(x[0], x[1, 1]),
    ),
    "flips": lambda x: (np.flip(x), np.flip(x, (0, 2)), np.fliplr(x), np.flipud(x)),
    "roll": lambda x: (np.roll(x, 5), np.roll(x, (1, -9), (1, 2)), np.roll(x, 3, 1)),
    "repeats": lambda x: (
        np.tile(x, 2),
        np.tile(x[0, 0], (2, 1, 3)),
        np.repeat(x, 2),
        x.repeat(3, 1),
        x.repeat([2, 0, 1], 1),
    ),
    "pad": lambda x: (
        np.pad(x, 1),
        np.pad(x[0], ((0, 2), (1, 0)), constant_values=((1, 2), (3, 4))),
        *(
            np.pad(x[0], (1, 2), mode)
            for mode in ("edge", "wrap", "reflect", "symmetric")
        ),
        np.pad(x[0], 5, "wrap"),
        np.pad(x[0], 1, "maximum"),
    ),
    "diff": lambda x: (
        np.diff(x),
        np.diff(x, 2, 1),
        np.diff(x > 3),
        np.diff(x, prepend=0, append=x[..., :2]),
    ),
    "stacks": lambda x: (
        np.hstack([x, x]),
        np.hstack([x[0, 0], 1, x.max()]),
        np.vstack([x[0], x[1, 0]]),
        np.dstack([x[0], x[1]]),
        np.column_stack([x[0], x[1, :, 0]]),
        np.append(x, x[0]),
        np.atleast_1d(x.max(), x),
        np.atleast_2d(x[0, 0]),
        np.atleast_3d(x[0, 0]),
        np.meshgrid(x[0, 0], x[1, :, 0]),
        np.meshgrid(x[0, 0], x[1, :, 0], indexing="ij", sparse=True),
    ),
    "triangles": lambda x: (
        np.triu(x),
        np.tril(x, -1),
        np.triu(x[0, 0], 1),
        np.ptp(x, 1),
    ),
    "products": lambda x: (
        x @ x[0].T,
        x @ x.mT,
        x[0] @ x.mT,
        x @ x[0, 0],
        x[0, :, 0] @ x,
        x[0, 0] @ x[1, 1],
        x[..., :1] @ x[:, :1],
        x[..., :0] @ x[0, :0],
        (x > 3) @ (x > 4).mT,
        np.linalg.matmul(x[0, ::-1, ::2], x[1, :2].astype(f64)),
        np.dot(x, x.mT),
        x.dot(2),
        np.inner(x, x[0]),
        np.inner(x, x),
        np.vdot(x, x),
        np.vecdot(x, x[0]),
        np.linalg.vecdot(x, x, axis=1),
        np.tensordot(x, x[0]),
        np.tensordot(x, x, ([2, 0], [2, 0])),
    ),
    "orders": lambda x: (
        np.sort(x),
        np.sort(x, None),
        x.argsort(1, kind="stable"),
        np.partition(x, 1)[..., 1],
        np.take_along_axis(x, x.argpartition(1), -1)[..., 1],
        np.searchsorted(np.sort(x, None), x[0]),
        np.digitize(x, [2, 4]),
        np.isin(x, x[0, 0]),
        np.median(x, 1),
        np.percentile(x, [25, 50], axis=0),
        np.quantile(x, 0.5),
        np.histogram(x, 4),
    ),
    "scans": lambda x: (
        x.cumsum(),
        np.cumprod(x, 1),
        np.cumulative_sum(x, axis=0, include_initial=True),
        np.cumulative_prod(x, axis=0),
        np.maximum.accumulate(x, 2),
        np.subtract.reduce(x, 1),
        np.gcd(x.astype(int), 6),
        np.frexp(x),
        scipy.special.gamma(x),
    ),
    "unfused": lambda x: (
        np.einsum("ijk,ilk->jl", x, x),
        np.einsum("ijk->kji", x),
        np.diag(x[0, 0]),
        x.diagonal(1, 1, 2),
        x.trace(),
        np.kron(x[0], x[1]),
        np.cross(x[0].T, x[1].T),
        np.convolve(x[0, 0], [1, 2]),
        np.correlate(x[0, 0], x[1, 1], "full"),
        np.gradient(x, 2.0),
        np.trapezoid(x),
        np.interp(x, [0, 4, 8], x[0, :, 0]),
        np.polyval([1, 2], x),
        np.vander(x[0, 0]),
        np.isclose(x, 3),
        np.nan_to_num(x / 0),
    ),
}


def _square(x):
    return x[0, :, :3] + 20 * np.eye(3)


CLOSE = {
    "average": lambda x: (
        np.average(x),
        np.average(x, 1, returned=True),
        np.average(x, 2, x[0, 0], returned=True),
        np.average(x, (2, 0), x[:, 0].T, keepdims=True),
        np.average(x, weights=x),
        x[x > 3].mean(),
        x[x > 3].std(),
    ),
    "norm": lambda x: (
        np.linalg.norm(x),
        np.linalg.norm(x, "fro", (0, 2), True),
        np.linalg.norm(x[0], 2),
        *(np.linalg.norm(x, order, 1) for order in (None, 0, 1, 3, np.inf, -np.inf)),
    ),
    "softmax": lambda x: (
        scipy.special.softmax(x, -1),
        scipy.special.log_softmax(x),
        scipy.special.logsumexp(x),
        scipy.special.logsumexp(x * 200, (0, 2), keepdims=True),
        scipy.special.logsumexp(x, 1, x - 4, return_sign=True),
    ),
    "statistics": lambda x: (
        np.cov(x[0]),
        np.corrcoef(x[0], x[1]),
        np.sinc(x / 16),
        np.unwrap(x),
        np.nanpercentile(x, 30),
        np.nanquantile(x, 0.3, 1),
        *(
            getattr(np, f"nan{name}")(x, 1)
            for name in (
                *("argmax", "argmin", "cumprod", "cumsum", "max", "mean", "median"),
                *("min", "prod", "std", "sum", "var"),
            )
        ),
    ),
    "linalg": lambda x: (
        *(
            getattr(np.linalg, name)(_square(x))
            for name in (
                *("cholesky", "cond", "det", "eigh", "eigvalsh", "inv", "matrix_rank"),
                *("pinv", "qr", "slogdet", "svd", "svdvals"),
            )
        ),
        np.linalg.solve(_square(x), x[1]),
        np.linalg.matrix_power(_square(x), 3),
        np.linalg.multi_dot([x[0], x[1].T, x[0]]),
        np.linalg.tensorinv(_square(x), 1),
        np.linalg.tensorsolve(_square(x), x[0, :, 0]),
    ),
}

ARRAYS = {
    "f32": lambda seed: numbers(2, 3, 4, seed=seed),
    "i32 transposed": lambda seed: numbers(4, 3, 2, dtype=i32, seed=seed).T,
}


@pytest.mark.parametrize("array", ARRAYS)
@pytest.mark.parametrize("name", EXACT | CLOSE)
def test_function(name, array):
    function = (EXACT | CLOSE)[name]
    compiled = mgb.jit(function)
    for x in map(ARRAYS[array], (0, 1)):
        assert_same(compiled(x), function(x), ulps=16 if name in CLOSE else 0)


def test_logsumexp_of_special_values():
    x = np.array([[-np.inf] * 2, [np.inf, 1], [np.nan, 1], [0, -40], [np.inf] * 2])
    found = mgb.jit(scipy.special.logsumexp)(x, axis=1)
    assert_same(found, scipy.special.logsumexp(x, axis=1), ulps=2)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x[[2]],
        lambda x: x[x.astype(int)],
        lambda x: x[x.argmax() + 9],
        lambda x: x[[0, 1], [0, 1, 2]],
        lambda x: x[x[0] > 1].sum(),
        lambda x: x[x],
        lambda x: x[1.0],
        lambda x: x[..., ...],
        lambda x: x[:0][x.astype(int)],
        lambda x: np.take_along_axis(x[:0], x.astype(int), 0),
        lambda x: x.__setitem__(x.argmax() + 9, 0),
        lambda x: x.__setitem__(x.astype(int), 0),
        lambda x: x.__setitem__([5], 0),
        lambda x: x.__setitem__(slice(1), x),
        lambda x: x.__setitem__(x > 0, x[0]),
        lambda x: x @ x,
        lambda x: x @ 2,
        lambda x: np.dot(x, x),
        lambda x: np.linalg.inv(x),
        lambda x: np.linalg.inv(x[:, :2] * 0),
        lambda x: np.sort(x, 2),
        lambda x: np.zeros(-1),
        lambda x: np.pad(x, -1),
        lambda x: np.average(x, weights=x[0]),
        lambda x: np.broadcast_to(x[0], (2, 3)).__setitem__(0, 1),
    ],
)
def test_mistakes_raise_what_numpy_raises(function):
    with pytest.raises((ValueError, IndexError, TypeError)) as expected:
        function(numbers(2, 3))
    with pytest.raises(expected.type) as found:
        mgb.jit(function)(numbers(2, 3))
    assert not isinstance(found.value, mgb.TraceError)
