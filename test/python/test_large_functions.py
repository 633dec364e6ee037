"""Functions so wide that their tables, checks and launches take other forms."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support import capi
from support.capi import CallError
from support.dtypes import f32

COUNT = 400

NAMES = {kind: ", ".join(f"%{kind}{i}" for i in range(COUNT)) for kind in "xy"}
TYPES = ", ".join(["!t"] * COUNT)
SOURCE = "\n".join(
    [
        "!t = tensor<?xf32>",
        f"func.func @f({NAMES['x'].replace(',', ': !t,')}: !t) -> ({TYPES}, !t) {{",
        *(f"%y{i} = mgb.Elemwise negate %x{i} : (!t) -> !t" for i in range(COUNT)),
        f"%z = mgb.Concat {NAMES['y']} axis 0 : ({TYPES}) -> !t",
        f"return {NAMES['y']}, %z : {TYPES}, !t }}",
    ]
)


@pytest.fixture(scope="module")
def run():
    return capi.Executable(SOURCE)


@pytest.fixture
def inputs(rng):
    return [rng.random(2 + i % 5, f32) for i in range(COUNT)]


def check(results, inputs):
    for actual, x in zip(results, [*inputs, np.concatenate(inputs)], strict=True):
        assert_array_equal(actual, -x)


def test_results(run, inputs):
    check(run(*inputs), inputs)


@pytest.mark.parametrize("shift", [0, 5])
def test_outputs_that_are_inputs(run, inputs, shift):
    arguments = [x.copy() for x in inputs]
    out = [*arguments[shift:], *arguments[:shift], np.concatenate(inputs)]
    run(*arguments, out=out)
    check(out, inputs)


def test_outputs_that_overlap(run, inputs):
    out = [x.copy() for x in [*inputs, np.concatenate(inputs)]]
    out[7] = out[-1][1 : 1 + len(out[7])]
    with pytest.raises(CallError, match="both are written"):
        run(*inputs, out=out)


def test_the_launches_are_not_optimised():
    assert "optnone" in capi.print_stage(SOURCE, capi.Stage.LLVM)
