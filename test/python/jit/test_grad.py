"""`mgb.grad` and `mgb.value_and_grad`, against finite differences of NumPy."""

import pickle
from collections import namedtuple

import numpy as np
import pytest

import mgb
from support import differences
from support.differences import assert_agrees
from support.jitting import Counted

LABELS = np.array([2, 0, 2, 3, 1])


def layer_norm(x, weight, bias):
    centered = x - x.mean(-1, keepdims=True)
    return centered / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * weight + bias


def cross_entropy(logits):
    shifted = logits - logits.max(-1, keepdims=True)
    logs = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return -logs[np.arange(len(LABELS)), LABELS]


def recurrence(x):
    y = x.copy()
    for i in range(1, len(y)):
        y[i] += np.tanh(y[i - 1])
    return y


def attention(q, k, v):
    scores = np.exp(q @ k.mT / 2)
    return scores / scores.sum(-1, keepdims=True) @ v


PROGRAMS = {
    "layer norm": (layer_norm, [(2, 3, 5), (5,), (5,)]),
    "cross entropy": (cross_entropy, [(5, 4)]),
    "broadcasts": (lambda x, y, z: x * y / (2 + z * z), [(3, 1, 2), (4, 1), ()]),
    "stencil": (lambda x: x[1:-1] * (x[2:] - x[:-2])[::-1], [(7, 2)]),
    "views": (lambda x, y: np.stack([x.T.reshape(2, 6), y]) ** 3, [(3, 4), (2, 6)]),
    "statistics": (lambda x: x.std(0, ddof=1) * x.prod(0) + x.min(0), [(4, 3)]),
    "embedding": (lambda table, x: table[LABELS] * x, [(4, 3), (5, 3)]),
    "recurrence": (recurrence, [(12, 2)]),
    "vectors": (lambda a, x, y: y * np.dot(y, a @ x), [(3, 4), (4,), (3,)]),
    "layers": (lambda x, a, b: np.tanh(x @ a) @ b.T, [(2, 3, 4), (4, 5), (2, 5)]),
    "attention": (attention, [(2, 2, 3, 4), (2, 1, 5, 4), (2, 5, 2)]),
    "cumsum": (lambda x: np.cumsum(a=x * x, axis=0) * x.cumsum()[-4:], [(3, 4)]),
    "sort": (lambda x: np.sort(x, 0) * np.sort(x, None)[:4], [(3, 4)]),
    "diagonals": (
        lambda x, v: np.diag(v, -1) * x.trace(1) + np.diag(x),
        [(3, 4), (2,)],
    ),
    **{
        f"einsum {text}": (lambda *xs, text=text: np.einsum(text, *xs), shapes)
        for text, shapes in {
            "bij,bkj->kbi": [(2, 3, 4), (2, 5, 4)],
            "...i,i...": [(2, 1, 3), (3, 4)],
            "iji->j": [(3, 2, 3)],
            "ij,jk,kl,,m->": [(2, 3), (3, 4), (1, 2), (), (2,)],
            "i,j,i->ji": [(2,), (3,), (2,)],
        }.items()
    },
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, rng):
    function, shapes = PROGRAMS[name]
    args = [rng.standard_normal(shape) for shape in shapes]
    weights = rng.standard_normal(np.shape(function(*args)))

    def loss(*args):
        return np.sum(function(*args) * weights)

    value, gradients = mgb.value_and_grad(loss, range(len(args)))(*args)
    assert_agrees(value, loss(*args))
    for i, found in enumerate(gradients):

        def vary(x, i=i):
            return loss(*args[:i], x, *args[i + 1 :])

        assert_agrees(found, differences.gradient(vary, args[i]))


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("shape", [(512, 1024), (8, 64, 768)])
def test_layer_norm_takes_two_kernels(shape, dtype):
    def loss(x, weight, bias, dy):
        return np.sum(layer_norm(x, weight, bias) * dy)

    x, row = np.ones(shape, dtype), np.ones(shape[-1], dtype)
    rows, columns = mgb.grad(loss, (0, 1, 2)).explain(x, row, row, x).kernels
    if dtype == np.float32:
        assert rows.bytes_written + columns.bytes_written < 1.01 * x.nbytes
    assert len(mgb.grad(loss).explain(x, row, row, x).kernels) == 1


def test_lookups_are_scattered(rng):
    """Comparing each index with each row would take hours here."""
    table, tokens = np.ones((1_000_000, 2)), rng.integers(0, 1_000_000, 1_000_000)
    found = mgb.grad(lambda table, tokens: table[tokens].sum())(table, tokens)
    assert (np.bincount(tokens, minlength=len(table)) == found.T).all()


def test_a_table_of_gradients_is_not_copied():
    table, tokens = np.ones((1000, 8)), np.arange(5)
    gradient = mgb.grad(lambda table, tokens: np.sin(table[tokens]).sum())
    kernels = gradient.explain(table, tokens).kernels
    assert sum(kernel.bytes_written for kernel in kernels) < table.nbytes / 10


def test_assignments_stay_in_place():
    x = np.ones((50, 1000))
    kernels = mgb.grad(lambda x: recurrence(x).sum()).explain(x).kernels
    assert sum(kernel.bytes_written for kernel in kernels) < 12 * x.nbytes


def test_changing_shapes_share_code(rng):
    """An extent of 1 stretches, and so needs code of its own."""
    gradient = Counted(mgb.grad(lambda x, y: np.mean(x * y), (0, 1)))
    for rows, others in [(3, 3), (4, 4), (5, 5), (9, 9), (6, 1), (1, 7), (0, 0)]:
        x, y = rng.random((rows, 4)), rng.random((others, 4))
        dx, dy = gradient(x, y)
        assert_agrees(dx, differences.gradient(lambda x, y=y: np.mean(x * y), x))
        assert_agrees(dy, differences.gradient(lambda y, x=x: np.mean(x * y), y))
        assert rows != 9 or gradient.kernels == 2


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (lambda x: np.where(x > 0, np.sqrt(x), 0), [-1, 0, 4], [0, 0, 0.25]),
        (lambda x: np.where(x > 0, x * np.log(x), x), [-1, 0, 1], [1, 1, 1]),
        (lambda x: np.where(x != 0, np.sin(x) / x, 1), [0, 0], [0, 0]),
        (lambda x: np.where(x > 20, x, np.log1p(np.exp(x))), [200, 0], [1, 0.5]),
        (lambda x: np.minimum(1 / x, 2), [0, 1], [0, -1]),
        (lambda x: np.log(x)[1:], [0, 2], [0, 0.5]),
        (lambda x: 1 / (1 + np.exp(-x)), [-100, 0, 100], [0, 0.25, 0]),
        (lambda x: x * np.tanh(np.log1p(np.exp(x))), [200, -200], [1, 0]),
        (lambda x: x**2 + x**0, [-3, 0], [-6, 0]),
        (np.max, [3, 1, 3], [0.5, 0, 0.5]),
        (np.sqrt, [-1, 0], [np.nan, np.inf]),
    ],
)
def test_what_has_no_effect_has_no_gradient(function, x, expected):
    found = mgb.grad(lambda x: np.sum(function(x)))(np.float32(x))
    np.testing.assert_allclose(found, expected, 1e-6, atol=1e-40)


def test_structures_and_types():
    Layer = namedtuple("Layer", "weight gain")
    params = {"layer": Layer(np.ones((2, 3), np.float16).T, 2.0), "idle": [np.ones(2)]}

    def loss(x, params, *, offset):
        y = params["layer"].weight * params["layer"].gain * x
        return y.sum() + offset, {"peak": y.max()}

    x = np.float32([1, 2])
    (value, aux), found = mgb.value_and_grad(loss, -1, has_aux=True)(
        x, params, offset=1
    )
    assert (value, aux) == (19, {"peak": 4})
    assert found["layer"].weight.dtype == np.float16
    assert found["layer"].weight.tolist() == [[2, 4]] * 3
    assert found["layer"].weight.flags.f_contiguous
    assert found["layer"].gain == 9
    assert found["idle"][0].tolist() == [0, 0]
    assert mgb.grad(loss, has_aux=True)(x, params, offset=1)[1] == aux


def test_training_step_in_place(rng):
    x = rng.standard_normal((64, 3))
    y = x @ [[1, 0], [-2, 1], [3, 0.5]]

    def loss(w, x, y):
        return np.mean((x @ w - y) ** 2)

    @mgb.jit
    def step(w, x, y, rate):
        value, gradient = mgb.value_and_grad(loss)(w, x, y)
        w -= rate * gradient
        return value

    w = np.zeros((3, 2))
    losses = [step(w, x, y, 0.5 - i / 1000) for i in range(100)]
    assert losses[0] == pytest.approx(np.mean(y**2))
    assert_agrees(x @ w, y)


def test_only_the_argument_counts():
    """One array may also be another argument, or be captured."""
    x = np.array([1.0, 2.0])
    same = mgb.jit(lambda x: mgb.grad(lambda a, b: np.sum(a * b * x))(x, x))
    assert same(x).tolist() == [1, 4]
    nested = mgb.grad(lambda x: x * mgb.grad(lambda y: x + y)(1.0))
    assert nested(3.0) == 1


def test_higher_derivatives(rng):
    assert mgb.grad(mgb.grad(mgb.grad(np.sin)))(0.5) == pytest.approx(-np.cos(0.5))
    # The gradient that reaches exp is 0 here, but its slope is not.
    assert mgb.grad(mgb.grad(lambda x: np.sinh(np.exp(x) - 1) ** 2))(0.0) == 2

    first = mgb.grad(lambda w: np.sum(np.tanh(w[LABELS] @ w.T)))
    w, direction = rng.standard_normal((2, 4, 3))
    found = mgb.grad(lambda w: np.sum(first(w) * direction))(w)
    assert_agrees(found, differences.slope(lambda h: first(w + h * direction)))


def test_second_derivative_through_library_functions(rng):
    def loss(x):
        return np.einsum(np.sin(np.sort(x).cumsum(0)), [0, 1], x, [0, 1])

    first = mgb.grad(loss)
    x, direction = rng.standard_normal((2, 3, 3))
    found = mgb.grad(lambda x: np.sum(first(x) * direction))(x)
    assert_agrees(found, differences.slope(lambda h: first(x + h * direction)))


def test_a_library_function_is_named():
    with pytest.raises(
        mgb.TraceError, match=r"cannot differentiate numpy.linalg.det\n"
    ):
        mgb.grad(lambda x: np.linalg.det(x))(np.eye(2))


def test_stop_gradient():
    assert mgb.grad(lambda x: x * mgb.stop_gradient([x])[0])(3.0) == 3
    assert mgb.stop_gradient(3.0) == 3


def test_captured_state_is_current():
    settings = {"scale": 2.0}
    gradient = mgb.grad(lambda x: x * settings["scale"])
    assert gradient(1.0) == 2
    settings["scale"] = 5.0
    assert gradient(1.0) == 5
    assert not gradient.explain(1.0).retraces


def test_pickles():
    assert pickle.loads(pickle.dumps(mgb.grad(np.exp)))(0.0) == 1


def test_on_a_gpu(opencl, rng):
    def loss(x, weight):
        return np.sum(np.sin(layer_norm(x, weight, 0))[1:])

    args = rng.standard_normal((5, 40)), rng.standard_normal(40)
    found = mgb.grad(mgb.jit(loss, device=opencl), (0, 1))(*args)
    for pair in zip(found, mgb.grad(loss, (0, 1))(*args), strict=True):
        assert_agrees(*pair)


def test_external_function_is_located():
    bessel = mgb.Extern("j0", "(f64) -> f64")

    def loss(x):
        y = bessel(x)
        return y.sum()

    line = loss.__code__.co_firstlineno + 1
    message = rf"test_grad.py:{line}: cannot differentiate the external function @j0"
    with pytest.raises(mgb.TraceError, match=message):
        mgb.grad(loss)(np.ones(3))


def scale_in_place(x):
    x *= 2
    return x.sum()


@pytest.mark.parametrize(
    ("gradient", "x", "error", "message"),
    [
        (mgb.grad(np.sum), np.ones(3, int), TypeError, "argument 0 holds int64"),
        (mgb.grad(np.sin), np.ones(3), TypeError, r"one float, not .* shape \(3,\)"),
        (mgb.grad(np.argmax), np.ones(3), TypeError, "one float, not int64"),
        (mgb.grad(lambda x: (x, x)), 1.0, TypeError, "not tuple; with has_aux"),
        (mgb.grad(np.sum, has_aux=True), 1.0, TypeError, "must return a pair"),
        (mgb.grad(np.sum, 1), 1.0, TypeError, "has 1 positional"),
        (mgb.grad(scale_in_place), np.ones(3), ValueError, "read-only"),
    ],
)
def test_refusals(gradient, x, error, message):
    with pytest.raises(error, match=message):
        gradient(x)
