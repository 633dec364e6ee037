"""Functions that run in NumPy, between kernels."""

import numpy as np
import pytest

import mgb
from support.jitting import Counted, assert_same, check, numbers


def layer(x, w):
    return np.sort(np.maximum((x - 3) @ w, 0)) + 1


def test_explain_shows_them():
    explanation = mgb.jit(layer).explain(numbers(4, 5), numbers(5, 6))
    line = layer.__code__.co_firstlineno + 1
    calls = [(x.function, x.location.line) for x in explanation.calls]
    assert calls == [("numpy.matmul", line), ("numpy.sort", line)]
    assert len(explanation.kernels) == 3
    assert "library call: numpy.matmul\n" in str(explanation)


def test_other_shapes_share_code():
    counted = Counted(layer)
    for rows in range(7, 15):
        check(layer, numbers(rows, 5), numbers(5, 6), compiled=counted)
    assert counted.kernels == 2


def test_a_product_with_a_vector_fuses():
    def f(a, x):
        return np.maximum(2 * a @ x, 50)

    explanation = mgb.jit(f).explain(numbers(40, 50), numbers(50))
    assert (len(explanation.kernels), explanation.calls) == (1, ())


def test_a_large_stored_matrix_goes_to_blas():
    a, x = np.zeros((1500, 1500), np.float32), numbers(1500)
    assert len(mgb.jit(lambda a, x: x @ a.T).explain(a, x).calls) == 1
    assert not mgb.jit(lambda a, x: (a + 1) @ x).explain(a, x).calls
    assert "mgb.call" not in mgb.export(np.matmul, (a, x)).ir


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.cumsum(x, 1),
        lambda x: np.cumsum(x),
        lambda x: np.einsum("ij,kj->ki", x, x[:60]),
        lambda x: np.convolve(x.ravel(), x[0, :9], "valid"),
        lambda x: np.diagonal(x, 50),
        lambda x: np.partition(x, 40)[:, 40],
        lambda x: np.percentile(x, [10, 20, 30, 40, 50], 0),
        lambda x: np.linalg.qr(x),
    ],
)
def test_shapes_of_large_results(function):
    check(function, numbers(70, 90))


def test_a_new_float_needs_no_trace():
    counted, x = Counted(lambda x, q: np.quantile(x, q, 0)), numbers(5, 3)
    for q in (0.25, 0.5, 1.0):
        assert_same(counted(x, q), np.quantile(x, q, 0))
    assert counted.traces == 1


def test_a_view_from_the_library_sees_later_writes():
    def f(x):
        diagonal = np.diagonal(x)
        before = diagonal + 0
        x[1] = 0
        return before, diagonal

    check(f, numbers(3, 3))


def test_a_shape_that_follows_from_values_is_an_error():
    with pytest.raises(ValueError, match=r"numpy.histogram gave .* when it was traced"):
        mgb.jit(lambda x: np.histogram(x, "auto"))(numbers(50))


def test_an_export_has_no_library():
    with pytest.raises(mgb.TraceError, match=r"numpy.matmul is not compiled"):
        mgb.export(layer, (numbers(4, 5), numbers(5, 6)))


def test_views_are_not_copied():
    def f(x, w):
        return x[1:, ::-1] @ w.T[:, ::2], np.cumsum(np.broadcast_to(w[2], (3, 5)))

    compiled = mgb.jit(f)
    text = compiled.ir(numbers(4, 5), numbers(6, 5))
    assert "vector." not in mgb.compile(text).ir(stage="loops")
    for rows in (4, 5, 9):
        check(f, numbers(rows, 5), numbers(rows + 2, 10)[:, ::2], compiled=compiled)


def test_a_view_keeps_the_values_that_it_had():
    def f(x):
        before = x.T.copy()
        first = np.sort(before)
        x[0] = 0
        x[1:] = x[1:] @ x.T
        return first, np.cumsum(before, 0)

    check(f, numbers(4, 4))


def test_an_argument_that_comes_back_is_the_same_array():
    def f(x, edges):
        np.linalg.matrix_power(x, 1)[0] = 2
        return np.histogram(x, edges), np.histogram(x, np.linspace(0, 8, 3))

    check(f, numbers(3, 3), np.array([0.0, 2.5, 9.0]))
