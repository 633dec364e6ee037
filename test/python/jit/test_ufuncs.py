"""Every ufunc and operator against NumPy's own, in values and in result types."""

import itertools
import operator
import re

import numpy as np
import pytest
import scipy.special

import mgb
from mgb.tracing.kernels import NUMPY_KERNELS, SCIPY_KERNELS
from mgb.tracing.scalar import IN_PLACE_OPERATORS
from support import dtypes
from support.dtypes import bf16, f16, f32, f64, i1, i8, i32, i64, ui8, ui64
from support.jitting import assert_same, check, numbers

UFUNCS = [*NUMPY_KERNELS, *(getattr(scipy.special, name) for name in SCIPY_KERNELS)]
# The libraries' own errors count here too. test_modes.py holds ours to their bounds.
APPROXIMATE = re.compile(
    r"(arc)?(sin|cos|tan)|exp|log(?!ical)|erf|ndtr|cbrt|hypot|.*power"
)


def samples(dtype, position):
    """The second operand is never negative, since NumPy refuses such integer powers."""
    if dtype == i1:
        return np.array([[0, 0, 1, 1], [0, 1, 0, 1]][position] * 3, dtype)
    if dtype in dtypes.FLOATS:
        first = [-2.5, -0.75, -0.0, 0.0, 0.25, 0.5, 1.5, 3, np.inf, -np.inf, np.nan, 1]
        second = [2, -1.25, 3, 1, 0.25, np.nan, np.inf, 0, 2, -3, 1, -np.inf]
        return np.array([first, second][position], dtype)
    first = [-3, -2, -1, 1, 1, 2, 3, 4, 3, 2, 1, 4]
    second = [2, 3, 1, 0, 5, 2, 2, 1, 0, 3, 1, 4]
    chosen = np.array([first, second][position])
    return (np.abs(chosen) if dtype.kind == "u" else chosen).astype(dtype)


def is_defined(function, *operands):
    try:
        function(*operands)
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("ufunc", UFUNCS, ids=lambda ufunc: ufunc.__name__)
def test_ufunc(ufunc):
    cases = [
        [samples(dtype, position) for position in range(ufunc.nin)]
        for dtype in (f16, bf16, f32, f64, i8, i64, ui8, i1)
    ]
    cases = [operands for operands in cases if is_defined(ufunc, *operands)]
    assert cases
    check(
        lambda cases: [ufunc(*operands) for operands in cases],
        cases,
        ulps=8 if APPROXIMATE.match(ufunc.__name__) else 0,
    )


@pytest.mark.parametrize("function", [np.add, np.true_divide, np.less, np.equal])
def test_promotion(function):
    types = (f16, f32, i8, i64, ui8, ui64, i1)
    pairs = [
        (samples(x, 0), samples(y, 1)) for x, y in itertools.permutations(types, 2)
    ]
    check(lambda pairs: [function(*pair) for pair in pairs], pairs)


def test_signed_and_unsigned_compare_exactly():
    signed = np.array([-1, 2**63 - 1, 2**63 - 2, -(2**63)], i64)
    unsigned = np.array([2**64 - 1, 2**63 - 1, 2**63 - 1, 2**63], ui64)
    check(lambda a, b: (a < b, a == b, b <= a, b != a), signed, unsigned)


@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_python_scalars_are_weak(dtype):
    def f(x, real, whole):
        return x * 0.1, x + 3, real * x, whole + x, x * True, np.where(x > 1, x, real)

    check(f, samples(dtype, 0), 0.1, 3)


def test_numpy_scalars_are_not_weak():
    check(lambda x, k: (x * k, x * np.float64(0.1)), numbers(5), np.float64(0.3))


@pytest.mark.parametrize("name", IN_PLACE_OPERATORS)
def test_operator(name):
    plain, in_place = (
        getattr(operator, f"__{name}__"),
        getattr(operator, f"__i{name}__"),
    )

    def f(x, y):
        return plain(x, y), plain(3, y), plain(x, 2), in_place(x, y)

    dtype = f32 if name == "truediv" else i32
    check(f, samples(dtype, 0), samples(dtype, 1))


def test_other_operators():
    check(lambda x: (-x, +x, ~x, abs(x), divmod(x, 2), x > 2, x / 2), samples(i8, 0))


@pytest.mark.parametrize("dtype", [f16, f32, f64])
def test_scalar_powers(dtype):
    x = samples(dtype, 0)
    check(lambda x: (x**2, x**2.0, x**-1, x**1, x**0), x)
    check(lambda x: (x**3, x**8, x**2.5, x**-2, 2**x), x, ulps=2)


def test_square_root_by_power_keeps_numpys_special_values():
    check(lambda x: x**0.5, samples(f32, 0))


def test_integer_and_bool_powers():
    check(lambda x, b: (x**5, x**11, b**2, b**3), samples(i8, 0), samples(i1, 0))
    with pytest.raises(ValueError, match="negative integer powers"):
        mgb.jit(lambda x: x**-1)(samples(i8, 0))


def test_an_int_beyond_the_type_compares_but_does_not_add():
    def f(x, n):
        return x < n, n <= x, x == -1, x != 1000

    compiled, x = mgb.jit(f), samples(ui8, 0)
    for n in (2, 300, -5, 3, 2**70):
        check(f, x, n, compiled=compiled)

    add = mgb.jit(lambda x, n: x + n)
    assert_same(add(x, 2), x + 2)
    with pytest.raises(OverflowError):
        add(x, 300)


def test_ufunc_keywords():
    def f(x, y, z):
        np.multiply(x, 2, out=y, where=x > 3)
        np.add(x, 0.5, z, casting="unsafe")
        return np.add(z, z, dtype=np.float64), np.divmod(x, 2, out=(None, x))

    check(f, numbers(9), numbers(9, seed=1), numbers(9, dtype=i32))


def test_numpy_refuses_what_it_would_refuse():
    def halve(x):
        x /= 2

    with pytest.raises(TypeError, match="Cannot cast ufunc 'divide' output"):
        mgb.jit(halve)(numbers(3, dtype=i32))
    with pytest.raises(TypeError, match="boolean subtract"):
        mgb.jit(lambda x: x - x)(samples(i1, 0))
    with pytest.raises(ValueError, match="cannot broadcast 3 with 4"):
        mgb.jit(np.add)(numbers(3), numbers(4))


def test_only_fastmath_may_divide_by_multiplying():
    def f(x):
        return x / 3

    x = np.arange(64, dtype=f32)
    check(f, x)
    assert (x * np.float32(1 / 3) != f(x)).any()
    assert_same(mgb.jit(f, fastmath=True)(x), x * np.float32(1 / 3))
