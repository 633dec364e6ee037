"""Every elementwise mode, in every type that it allows, against its reference."""

import functools

import ml_dtypes
import numpy as np
import pytest

from support import checks, dtypes, exact, formulas, maths, samples
from support.dtypes import FLOATS, compute_type, f64, i1, round_to, ulp, widen
from support.extents import Symbol
from support.graph import COMPARISONS, Graph, elemwise
from support.modes import MODES, decompose
from support.running import LOWERINGS, check, compile_graph

# Where PoCL's own functions break C99: the first gives +0, and the second 1 - 2^-24.
POCL_FAULTS = {
    "log1p": lambda x: x == -ml_dtypes.finfo(x.dtype).smallest_subnormal,
    "tanh": lambda x: np.isinf(x) & (x.itemsize == 4),
}


@functools.cache
def operands_for(dtype, arity):
    count = 400 if dtype == f64 else 4000  # The reference for f64 is slow.
    return samples.whole_range(np.random.default_rng(arity), dtype, arity, count)


class Batch:
    """One function that applies all the modes of one type and arity."""

    def __init__(self, dtype, arity, lowering):
        graph = Graph()
        arguments = [graph.argument(dtype, Symbol("n")) for _ in range(arity)]
        outputs = {}
        for name, mode in MODES.items():
            if dtype in mode.types and mode.arity == arity and name != "select":
                outputs[name] = elemwise(name, *arguments)
                if mode.decomposition:
                    outputs[name, "parts"] = decompose(name, *arguments)
        self._keys = list(outputs)
        self._executable = compile_graph(graph.returns(*outputs.values()), *lowering)
        self.operands = operands_for(dtype, arity)
        self.results = self(*self.operands)

    def __call__(self, *operands):
        return dict(zip(self._keys, self._executable(*operands), strict=True))


batch_for = functools.cache(Batch)


def each_mode(is_wanted):
    pairs = [
        (name, dtype)
        for name, mode in MODES.items()
        for dtype in mode.types
        if name != "select" and is_wanted(mode, dtype)
    ]
    return pytest.mark.parametrize(("name", "dtype"), pairs)


def each_batch():
    pairs = dict.fromkeys(
        (dtype, mode.arity)
        for mode in MODES.values()
        for dtype in mode.types
        if mode.name != "select"
    )
    return pytest.mark.parametrize(("dtype", "arity"), list(pairs))


def without_zero_sign(array):
    return array + np.zeros((), array.dtype)


@functools.cache
def maths_reference(name, dtype):
    return maths.reference(name, *operands_for(dtype, MODES[name].arity))


def test_every_mode_has_a_reference():
    def has_reference(mode, dtype):
        if mode.decomposition:
            return mode.name in formulas.FORMULAS
        is_maths = dtype in FLOATS and mode.name in maths.FUNCTIONS
        return is_maths or exact.covers(mode.name, dtype)

    assert len(MODES) >= 86
    assert not [
        (name, dtype)
        for name, mode in MODES.items()
        for dtype in mode.types
        if not has_reference(mode, dtype)
    ]


@each_mode(lambda mode, dtype: not mode.decomposition and mode.is_exact(dtype))
def test_exact_primitive(name, dtype, lowering):
    batch = batch_for(dtype, MODES[name].arity, lowering)
    actual, expected = batch.results[name], exact.apply(name, *batch.operands)
    if MODES[name].picks_a_zero:
        actual, expected = map(without_zero_sign, (actual, expected))
    checks.assert_identical(actual, expected, name, batch.operands)


@each_mode(lambda mode, dtype: not mode.decomposition and not mode.is_exact(dtype))
def test_maths_function(name, dtype, lowering):
    batch = batch_for(dtype, MODES[name].arity, lowering)
    on_gpu = lowering == LOWERINGS["gpu"]
    actual, expected = batch.results[name], maths_reference(name, dtype)
    operands = batch.operands
    if on_gpu and name in POCL_FAULTS:
        sound = ~POCL_FAULTS[name](*operands)
        actual, expected, *operands = (x[sound] for x in (actual, expected, *operands))
    limit = maths.allowed_ulps(name, dtype, on_gpu)
    checks.assert_ulps(actual, expected, limit, name, operands)


@each_mode(lambda mode, dtype: mode.decomposition)
def test_composite_equals_its_decomposition(name, dtype, lowering):
    batch = batch_for(dtype, MODES[name].arity, lowering)
    actual, expected = batch.results[name], batch.results[name, "parts"]
    checks.assert_identical(actual, expected, name, batch.operands)


def has_exact_formula(mode, dtype):
    return mode.decomposition and (
        dtype not in FLOATS or mode.name in formulas.SELECTIONS
    )


@each_mode(has_exact_formula)
def test_composite_equals_its_formula(name, dtype, lowering):
    batch = batch_for(dtype, MODES[name].arity, lowering)
    actual = batch.results[name]
    operands = [x.astype(compute_type(dtype)) for x in batch.operands]
    expected = formulas.FORMULAS[name](*operands).astype(actual.dtype)
    if MODES[name].picks_a_zero or name in ("fmax", "fmin"):
        actual, expected = map(without_zero_sign, (actual, expected))
    checks.assert_identical(actual, expected, name, batch.operands)


@each_mode(
    lambda mode, dtype: mode.decomposition and not has_exact_formula(mode, dtype)
)
def test_composite_is_near_its_formula(name, dtype, lowering, rng):
    """Nothing overflows or cancels on the way, wherever in its range x is."""
    mode, formula = MODES[name], formulas.FORMULAS[name]
    x = operands_for(dtype, 1)[0]
    x = np.append(samples.special_values(dtype), rng.choice(x, 2000))
    operands = [samples.scattered(rng, dtype, x.size, -6, 3) for _ in range(mode.arity)]
    # The others take a bounded x, or are by definition steps that may overflow.
    if name not in ("sigmoid_grad", "tanh_grad") and not mode.is_stepwise:
        operands[0] = x
    actual = batch_for(dtype, mode.arity, lowering)(*operands)[name]

    # The error allowed is a few ulps, and the effect of a few in each operand.
    working = dtype if mode.is_stepwise else compute_type(dtype)
    wide = list(map(widen, operands))
    expected = formula(*wide)
    error = 6 * ulp(expected, working)
    for i, operand in enumerate(wide):
        step = 6 * ulp(operand, working)
        above, below = (
            np.abs(formula(*wide[:i], moved, *wide[i + 1 :]) - expected)
            for moved in (operand + step, operand - step)
        )
        error += np.nan_to_num(np.fmin(above, below), posinf=0)
    underflow = widen(ml_dtypes.finfo(compute_type(dtype)).smallest_normal)
    limit = ulp(expected, dtype) / 2 + error + underflow

    right = checks.identical(actual, round_to(expected, dtype))
    right |= np.isfinite(expected) & (checks.distance(actual, expected) <= limit)
    right |= np.isinf(wide[0]) & np.isnan(expected)  # Such as inf * 0: undefined.
    columns = checks.name_operands(operands) | {"actual": actual, "expected": expected}
    checks.assert_all(right, name, **columns)


@each_batch()
def test_length_and_position_do_not_matter(dtype, arity, lowering, rng):
    batch = batch_for(dtype, arity, lowering)
    for length in samples.LENGTHS:
        chosen = rng.integers(batch.operands[0].size, size=length)
        operands = [operand[chosen] for operand in batch.operands]
        for key, actual in batch(*operands).items():
            checks.assert_identical(actual, batch.results[key][chosen], key, operands)


@each_batch()
def test_paths_agree(dtype, arity):
    affine = batch_for(dtype, arity, LOWERINGS["affine"])
    vector = batch_for(dtype, arity, LOWERINGS["vector"])
    for key, actual in vector.results.items():
        checks.assert_identical(actual, affine.results[key], key, vector.operands)


@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_select_and_comparisons_as_numbers(dtype, lowering, rng):
    graph, n = Graph(), Symbol("n")
    condition, x, y = (graph.argument(each, n) for each in (i1, dtype, dtype))
    graph.returns(elemwise("select", condition, x, y))
    graph.returns(*(elemwise(name, x, y, dtype=dtype) for name in COMPARISONS))

    operands = operands_for(dtype, 2)
    mask = samples.random_bits(rng, i1, operands[0].shape)
    check(graph, compile_graph(graph, *lowering), mask, *operands)
