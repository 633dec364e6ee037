"""What cannot be traced raises an error that names the line and the way out."""

import dataclasses
import math
import types

import numpy as np
import pytest
import scipy.ndimage

import mgb
from support.jitting import numbers

TABLE = np.arange(9.0)


def fill_real_array(x):
    np.hanning(4)[:] = x


def add_to_real_array(x):
    TABLE[:4] += x


def swallow(x):
    try:
        return x * float(x[0])
    except TypeError:
        return x


@pytest.mark.parametrize(
    ("function", "line", "message"),
    [
        (lambda x: x if x.sum() > 0 else -x, 0, "np.where in place of a branch"),
        (lambda x: math.exp(x[0]), 0, "NumPy's functions in place of math's"),
        (lambda x: x.tolist(), 0, "needs this array's values"),
        (lambda x: np.unique(x), 0, "cannot trace numpy.unique"),
        (lambda x: x.nonzero(), 0, "cannot trace ndarray.nonzero"),
        (lambda x: np.add.at(TABLE, [0], x[0]), 0, "Pass that array as an argument"),
        (lambda x: np.nan_to_num(x, copy=False), 0, "nan_to_num where it writes"),
        (lambda x: np.cumsum(x, 0, None, x), 0, "out= by keyword"),
        (lambda x: x.flags, 0, "cannot trace ndarray.flags"),
        (lambda x: np.add.reduceat(x, [0]), 0, "cannot trace add.reduceat"),
        (lambda x: np.frompyfunc(abs, 1, 1)(x), 0, "cannot trace the ufunc abs"),
        (lambda x: scipy.ndimage.sobel(x), 0, "Call other libraries outside"),
        (lambda x: np.pad(x, 1, print), 0, "numpy.pad with a builtin_function"),
        (lambda x: x[x > 2], 0, "cannot return `x.mask.`"),
        (lambda x: len(x[x > 2]), 0, "mask.sum.. for its length"),
        (lambda x: x[x > 2] + x, 0, "shape of `x.mask.` depends on values"),
        (lambda x: x[x > 2] + x[x > 3], 0, "back under the same mask"),
        (lambda x: x[x > 2].max(), 0, "fails if the mask selects nothing"),
        (lambda x: x[: x.argmax()], 0, "needs this array's values"),
        (lambda x: x.repeat(x.astype(int)), 0, "shape that depends on values"),
        (lambda x: np.where(x), 0, "shape that depends on values"),
        (lambda x: np.sqrt(x, out=None, where=x > 2), 0, "leaves elements undefined"),
        (lambda x: TABLE[x.argmax()], 0, "np.take to index a captured array"),
        (lambda x: f"{x.sum():.2f}", 0, "needs this array's values"),
        (lambda x: round(x.sum()), 0, "needs this array's values"),
        (lambda x: np.clip(x, 1, 2, dtype=float), 0, "numpy.clip with 'dtype'"),
        (lambda x: x * 1j, 0, "not on complex"),
        (lambda x: x.astype(complex), 0, "not on complex128"),
        (lambda x: types.SimpleNamespace(x=x), 0, "cannot return a SimpleNamespace"),
        (fill_real_array, 1, "Pass an array that is to be filled as an argument"),
        (add_to_real_array, 1, "Pass that array as an argument"),
        (swallow, 2, "needs this array's values"),
    ],
)
def test_refusal(function, line, message):
    with pytest.raises(mgb.TraceError, match=message) as error:
        mgb.jit(function)(numbers(4))
    place = f"{__file__}:{function.__code__.co_firstlineno + line}: "
    assert str(error.value).startswith(place)


def test_changing_a_container_is_refused():
    def step(state):
        state["w"] = state["w"] + 1

    for function in (step, lambda state: state.clear()):
        with pytest.raises(mgb.TraceError, match="changes a list or dict"):
            mgb.jit(function)({"w": numbers(4)})


def test_storing_a_traced_array_is_refused():
    @dataclasses.dataclass
    class Average:
        mean: float = 0.0

        @mgb.jit
        def add(self, x):
            self.mean = 0.9 * self.mean + x.sum()

    average = Average()
    with pytest.raises(mgb.TraceError, match=r"traced array in `Average\(...\)\.mean`"):
        average.add(numbers(4))
    assert average == Average()

    kept = []
    with pytest.raises(mgb.TraceError, match=r"traced array in `kept\[0\]`"):
        mgb.jit(lambda x: kept.append(x))(numbers(4))
    with pytest.raises(mgb.TraceError, match="left behind by the trace"):
        kept[0] + 1


def test_writing_an_argument_by_another_name_is_refused():
    scratch = numbers(4)
    with pytest.raises(mgb.TraceError, match="captured array that is also an argument"):
        mgb.jit(lambda x: (x + 0, scratch.fill(5)))(scratch[1:])


def test_a_write_that_a_copied_argument_would_miss_is_refused():
    records = np.zeros(3, "i1, f4, f4")
    compiled = mgb.jit(lambda x, y: (x.fill(1), y * 1))
    compiled(records["f1"], records["f2"])
    with pytest.raises(ValueError, match="unaligned or byte-swapped"):
        compiled(records["f1"], records["f1"])


def test_overlap_in_a_function_that_is_traced_each_time_is_refused():
    def f(x, y):
        x += np.random.default_rng().random()
        return x + y

    x = numbers(4)
    with pytest.raises(mgb.TraceError, match="Pass a copy"):
        mgb.jit(f)(x, x)
    assert x.tolist() == numbers(4).tolist()


def test_unknown_devices_and_backends_list_the_known():
    with pytest.raises(mgb.DeviceError, match="device 'tpu': choose from cpu, cuda"):
        mgb.jit(np.negative, device="tpu")(numbers(4))
    with pytest.raises(mgb.CompileError, match="MLIR"):
        mgb.jit(np.negative, backend="nonesuch")(numbers(4))
    assert mgb.jit(np.negative, device="cpu", backend="MLIR")(np.ones(1)) == -1
